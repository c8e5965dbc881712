/* A video file being written through GStreamer, which must have been started. */
#pragma once

#include <gst/gst.h>

#include "detector/error.h"

typedef struct Film Film;

/* The name's ending chooses the format. The path is borrowed, and the file is left alone until the
 * first picture. From here on a closed pipe fails a write rather than kill the process, since a
 * film that is never finished does not play. */
Film *film_new(const char *path, Error *error);

/* Stamps the picture with its stream time. It is fitted to the size of the first. Waits while the
 * encoder is behind. */
bool film_add(Film *film, GstSample *picture, double seconds, Error *error);

/* Completes the file, and frees the film even on failure. */
bool film_finish(Film *film, Error *error);
