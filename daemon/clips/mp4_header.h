/* The beginning of an MP4 file, which its frames' bytes then follow end to end. */
#pragma once

#include "daemon/clips/segment_reader.h"

/* `frames` are SegmentFrame with times from 0, and `format` is a segment that has some of them. The
 * header has spare room, so that as a clip grows its frames seldom move, and a player that has an
 * earlier header can go on asking for ranges. */
GBytes *mp4_header_new(const SegmentIndex *format, const GArray *frames, Error *error);
