/* The release that the program says it is. File formats have versions of their own. */
#pragma once

#define EGRET_VERSION "0.1.0"
