/* Which Debian package has what GStreamer lacks. */
#pragma once

#include <gst/gst.h>

/* The package that would answer a missing-plugin message. NULL if it is not about video, or if all
 * that is known to help is installed. */
const char *package_for(GstMessage *missing);
