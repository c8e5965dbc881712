/* One camera's recent frames, in bounded memory, so that a correction can refer to one that has
 * passed. It takes two a second while they are marked as worth keeping, and none on a quiet camera.
 *
 * They are kept as the camera encoded them, and nothing is encoded here. Of those that cannot be,
 * as from a device, the pixels of one a second are copied, and halved for as long as that takes
 * nothing from what the camera's scan sees. */
#pragma once

#include <glib.h>

#include "base/error.h"
#include "detector/window.h"
#include "media/image/image.h"
#include "media/video/source.h"

enum {
    RECENT_FRAMES_BYTES_PER_PIXEL = 16,
    RECENT_FRAMES_MAX_BYTES = 32 << 20,

    /* Instead, for a camera that has only copies: a minute, at up to a device's usual 1280x720. */
    RECENT_FRAMES_COPIES = 60,
    RECENT_FRAMES_MAX_COPIED_BYTES = 80 << 20,
};

typedef struct RecentFrames RecentFrames;

/* In one of four forms, or none if all zeros. */
typedef struct {
    FrameRef *decoded;
    EncodedFrame encoded;
    GBytes *copy; /* 4:2:0 planes with no padding */
    GBytes *jpeg; /* an event's snapshot, in 4:2:0 */

    int64_t time;      /* microseconds since 1970 */
    int width, height; /* of the frame, less an odd row or column */

    /* Of a copy or a JPEG. */
    int halvings;
    bool full_range;
    float pixel_aspect;
} RecentFrame;

static inline bool recent_frame_exists(const RecentFrame *frame)
{
    return frame->decoded || frame->encoded.gop || frame->copy || frame->jpeg;
}

/* Keeps the decoded frame. */
RecentFrame recent_frame_of(FrameRef *decoded, int64_t time);

void recent_frame_clear(RecentFrame *frame);

/* Any thread. At the size of the original frame; NULL on failure. */
Image *recent_frame_decode(const RecentFrame *frame, Error *error);

/* For a camera that scans with this window, for objects of `min_height` pixels and more. */
RecentFrames *recent_frames_new(const Window *window, int min_height);
void recent_frames_free(RecentFrames *recent);

/* Any thread, without waiting. Says that the next picture is worth keeping. */
void recent_frames_mark(RecentFrames *recent);

/* One thread at a time. Keeps the frame if one is due. */
void recent_frames_offer(RecentFrames *recent, const SourceFrame *frame, int64_t time);

/* Any thread. Gives the frame nearest to the time, for the caller to clear, and the time of the
 * oldest. False if there are none. */
bool recent_frames_nearest(RecentFrames *recent, int64_t time, RecentFrame *frame, int64_t *oldest);
