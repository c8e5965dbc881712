/* Which cameras decode little more than their key frames while the machine is overloaded. Without
 * that, their many threads would leave analysis no time at all. Quiet cameras give way first, and
 * not while something happens. They are shed quickly and restored slowly. Times are monotonic
 * microseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Of the machine. Starts zeroed, as does the next. */
typedef struct {
    int64_t kept_up_at, shed_at, restored_at;
} LoadShedding;

/* Of a camera. */
typedef struct {
    int activity; /* frames for which it still counts as busy */
    int lost;     /* frames since the last that was analysed */
    bool shed;
} CameraLoad;

/* A frame that a camera offers. */
typedef struct {
    int64_t time;
    bool behind;    /* analysis is, on the whole */
    bool late;      /* the camera's last frame still waits */
    bool displaces; /* one that was never analysed */
    bool after_gap; /* frames before it were skipped or dropped */
} FrameOffer;

/* Returns whether the camera should skip to its next key frame. */
bool load_shedding_offer(LoadShedding *shedding, CameraLoad *camera, FrameOffer offer);

void load_shedding_analysed(CameraLoad *camera, bool eventful);
