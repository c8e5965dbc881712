/* One camera's recent pictures, as JPEG in bounded memory, so that a correction can refer to a
 * frame that has passed.
 *
 * It takes two a second while they are marked as worth keeping, and none on a quiet camera.
 * Pictures are halved for as long as that takes nothing from what the camera's scan sees. */
#pragma once

#include <glib.h>

#include "base/error.h"
#include "base/frame.h"
#include "detector/window.h"

enum { RECENT_FRAMES_BYTES_PER_PIXEL = 16 }; /* of the pictures as they are kept */

typedef struct RecentFrames RecentFrames;

typedef struct {
    GBytes *jpeg;
    int64_t time;      /* microseconds since 1970 */
    int width, height; /* of the frame, less an odd row or column */
    int halvings;      /* from there to the JPEG */
    bool full_range;
    float pixel_aspect;
} JpegFrame;

/* For a camera that scans with this window, for objects of `min_height` pixels and more. */
RecentFrames *recent_frames_new(const Window *window, int min_height);
void recent_frames_free(RecentFrames *recent);

/* Any thread, without waiting. Says that the next picture is worth keeping. */
void recent_frames_mark(RecentFrames *recent);

/* One thread at a time. Encodes the frame if one is due at these `seconds` of stream time. */
void recent_frames_offer(RecentFrames *recent, const Frame *frame, double seconds, int64_t time);

/* Any thread. Encodes a frame as those that are kept are, for the caller alone. On failure it has
 * no `jpeg`. */
JpegFrame recent_frames_encode(const RecentFrames *recent, const Frame *frame, int64_t time);

/* Any thread. Gives the frame nearest to the time, whose `jpeg` the caller must unref, and the time
 * of the oldest. False if there are none. */
bool recent_frames_nearest(RecentFrames *recent, int64_t time, JpegFrame *jpeg_frame,
                           int64_t *oldest);

/* Any thread. Decodes to the size of the original frame. Returns the memory that it views, to
 * g_free; NULL on failure. */
void *recent_frames_decode(const JpegFrame *jpeg_frame, Frame *frame, Error *error);
