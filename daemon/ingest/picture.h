/* Still images as frames. Every function may be called from any thread. */
#pragma once

#include <glib.h>

#include "detector/error.h"
#include "detector/frame.h"

typedef struct Picture Picture;

/* Decodes any format that gdk-pixbuf knows, turned upright as its EXIF tag says, to full-range
 * BT.601. Transparency is ignored. A side over FRAME_MAX_SIDE is refused from the header alone,
 * and a picture that is cut short is an error. */
Picture *picture_load(const char *path, Error *error);

/* The same for bytes from anyone, which must be JPEG, PNG or BMP. A picture of over `max_pixels` is
 * refused from its header alone. */
Picture *picture_decode(GBytes *bytes, int64_t max_pixels, Error *error);

/* The size that picture_load would give. Reading stops once the header is past. */
bool picture_size(const char *path, int *width, int *height, Error *error);

/* From pixels of `step` bytes that start with red, green and blue. NULL when out of memory. */
Picture *picture_from_rgb(const Plane *rgb, int step);

/* A picture of the frame's own pixels and range, which takes about picture_bytes of memory. */
Picture *picture_copy(const Frame *frame, Error *error);
size_t picture_bytes(int width, int height);

/* Valid until the picture is freed. */
const Frame *picture_frame(const Picture *picture);

/* Accepts NULL. */
void picture_free(Picture *picture);

/* Whether the name is that of an image, in a format that can be decoded or not. */
bool picture_is_named(const char *path);

/* The paths of a folder's pictures, in byte order and ended by NULL; g_strfreev them. Hidden files
 * and subfolders are left out. A folder with no pictures is an error. */
char **picture_list(const char *folder, Error *error);
