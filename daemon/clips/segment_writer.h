/* Writes a segment: a few seconds of video that begin with a key frame, in a Matroska file. That
 * format needs no times of decoding, which cameras do not send, and plays wherever it is cut. */
#pragma once

#include "base/error.h"
#include "media/video/packet_ring.h"

/* The file's tags: the quarter turns that set the picture upright, and one that is there if the key
 * frame has its parameter sets within it. */
#define SEGMENT_TURNS_TAG "QUARTER_TURNS"
#define SEGMENT_IN_BAND_TAG "IN_BAND"

typedef struct SegmentWriter SegmentWriter;

/* Makes a private file for video like this key frame, which has yet to be added. Borrows the
 * encoder, which is NULL unless the video is raw. */
SegmentWriter *segment_writer_open(const char *path, Packet *key, AVCodecContext *encoder,
                                   Error *error);

/* Whether the packet is of the same connection and format. */
bool segment_writer_accepts(const SegmentWriter *writer, const Packet *packet);

/* Encodes it if it is raw. */
bool segment_writer_add(SegmentWriter *writer, const Packet *packet, Error *error);

/* What was added then outlasts a kill. Adds the file's growth to `bytes`, even on failure. */
bool segment_writer_flush(SegmentWriter *writer, int64_t *bytes, Error *error);

/* Does not flush. */
void segment_writer_free(SegmentWriter *writer);
