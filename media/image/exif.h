/* The EXIF orientation of PNG and WebP files, which gdk-pixbuf does not read. */
#pragma once

#include <glib.h>

/* From 1 to 8, as EXIF numbers them. 0 if the file has none, or is of another format. */
int exif_orientation(GBytes *file);
