#pragma once

/* A camera that sends no video for this long has failed. */
enum { SOURCE_SILENCE_SECONDS = 10 };
