/* Image files as frames. Every function may be called from any thread. */
#pragma once

#include <glib.h>

#include "base/error.h"
#include "base/frame.h"

typedef struct Image Image;

/* Decodes any format that gdk-pixbuf knows, turned upright as its EXIF tag says, to full-range
 * BT.601. Transparency is ignored. A side over FRAME_MAX_SIDE is refused from the header alone,
 * and an image that is cut short is an error. */
Image *image_load(const char *path, Error *error);

/* The same for untrusted bytes, which must be JPEG, PNG or BMP. An image of over `max_pixels` is
 * refused from its header alone. */
Image *image_decode(GBytes *bytes, int64_t max_pixels, Error *error);

/* The size that image_load would give. Reading stops once the header is past. */
bool image_size(const char *path, int *width, int *height, Error *error);

/* From pixels of `step` bytes that start with red, green and blue. NULL when out of memory. */
Image *image_from_rgb(const Plane *rgb, int step);

/* An image of the frame's own pixels and range, which takes about image_bytes of memory. */
Image *image_copy(const Frame *frame, Error *error);
size_t image_bytes(int width, int height);

/* Valid until the image is freed. */
const Frame *image_frame(const Image *image);

/* Accepts NULL. */
void image_free(Image *image);

/* Whether the name is that of an image, in a format that can be decoded or not. */
bool image_is_named(const char *path);

/* The paths of a folder's images, in byte order and ended by NULL; g_strfreev them. Hidden files
 * and subfolders are left out. A folder with no images is an error. */
char **image_list(const char *folder, Error *error);
