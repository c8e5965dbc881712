/* Finds the JPEGs in an HTTP answer by their own markers. Cameras misplace the multipart boundary,
 * misname it, and leave out or misstate the lengths, so none of that is read. */
#pragma once

#include <libavformat/avformat.h>

/* Fills the packet as soon as a picture's last byte has come. Returns as av_read_frame does. */
int jpeg_stream_read(AVIOContext *body, AVPacket *packet);
