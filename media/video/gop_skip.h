/* Leaves out the rest of a group of pictures before the decoder, which is the only way to spare the
 * decoding of frames that depend on each other. */
#pragma once

#include <libavcodec/packet.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { GOP_SKIP_MAX_SECONDS = 4 }; /* of a longer group, only the end is left out */

/* Starts zeroed. Stamps are in nanoseconds. */
typedef struct {
    atomic_bool wanted; /* any thread sets it, and the next packet clears it */

    /* Private. */
    _Atomic int64_t resumed_stamp; /* of the key frame that ended the last skip */
    atomic_int uncounted;          /* packets left out before that */
    int skipped;                   /* since the last key frame */
    bool keyed;
    int64_t key_stamp, longest_group;
} GopSkip;

/* Call it for each packet, in order. Returns whether to leave it out. */
bool gop_skip_drops(GopSkip *skip, const AVPacket *packet);

/* For whoever reads the decoded frames: how many were left out just before the one of this stamp.
 */
int gop_skip_count(GopSkip *skip, int64_t stamp);
