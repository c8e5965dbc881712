/* A video file being written through GStreamer, which must have been started. */
#pragma once

#include <gst/gst.h>

#include "base/error.h"

typedef struct VideoWriter VideoWriter;

/* The name's ending chooses the format. The path is borrowed, and the file is left alone until the
 * first frame. From here on a closed pipe fails a write rather than kill the process, since a
 * video that is never finished does not play. */
VideoWriter *video_writer_new(const char *path, Error *error);

/* Stamps the frame with its stream time. It is fitted to the size of the first. Waits while the
 * encoder is behind. */
bool video_writer_add(VideoWriter *writer, GstSample *frame, double seconds, Error *error);

/* Completes the file, and frees the writer even on failure. */
bool video_writer_finish(VideoWriter *writer, Error *error);
