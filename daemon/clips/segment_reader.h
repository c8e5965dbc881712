/* Reads a segment, which may still be growing, or have been cut short by a kill. */
#pragma once

#include "daemon/clips/libav.h"

typedef struct {
    int64_t time; /* of presentation, in microseconds from the first frame's */
    int size;
    bool key;
} SegmentFrame;

typedef struct {
    int64_t file_size; /* for the caller to set */
    AVCodecParameters *codec;
    int quarter_turns;
    bool in_band;   /* it needs no extradata */
    GArray *frames; /* of SegmentFrame, in the order of decoding; never empty */
} SegmentIndex;

/* NULL if the file is gone, or has no whole frame. */
SegmentIndex *segment_read_index(const char *path);
void segment_index_free(SegmentIndex *index);

/* A range of the frames' bytes, taken end to end as MP4 holds them. NULL if they are not there. */
GBytes *segment_read_bytes(const char *path, int64_t offset, int64_t size);
