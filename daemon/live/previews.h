/* Shows the cameras' newest frames to whoever waits for one. A frame is encoded only when it is
 * asked for, off the loop, and once for all who want it in the same style. For the loop's thread.
 */
#pragma once

#include "daemon/camera/frame_worker.h"
#include "daemon/daemon.h"

/* One frame of a camera as a viewer gets it. */

typedef struct {
    int halvings;
    bool boxes;
} PrintStyle;

typedef struct {
    FrameResult result; /* has its `still` only until it is developed */
    PrintStyle style;
    GBytes *jpeg;  /* NULL until then, and if that failed */
    char *caption; /* likewise: the detections and the frame's size, as JSON in ASCII */
} Print;

/* Halves the frame while it stays `width` wide; not at all for 0. */
PrintStyle print_style(const FrameResult *result, int width, bool boxes);

/* Keeps the result's still, which it must have. */
Print *print_new(const FrameResult *result, PrintStyle style);
void print_free(Print *print);

/* Slow, so for a thread other than the loop's. */
void print_develop(Print *print);

bool print_is_of(const Print *print, const FrameResult *result);

enum { NO_FRAME = -1 };

typedef struct Previews Previews;

/* A wish for one picture. Times are those of g_get_monotonic_time. */
typedef struct {
    const char *camera; /* interned */
    int width;          /* as print_style takes it */
    bool boxes;
    int64_t after; /* the frame that it has seen, or NO_FRAME */
    int64_t not_before;
    int64_t deadline; /* from when it takes the same frame again, or none */

    /* Ends the wish. The print is lent; NULL if the camera has no picture or has gone. May not call
     * the previews. */
    void (*show)(void *data, const Print *print);
    void *data;

    const Print *awaited; /* the previews's */
} Viewer;

/* Sends `wake` when previews_poll has something to do. */
Previews *previews_new(Daemon *daemon, uv_async_t *wake);

/* Those still waiting are shown NULL. The loop's next turn frees the rest. */
void previews_free(Previews *previews);

void previews_poll(Previews *previews);

/* Borrows the viewer until it is shown something, which is never before this returns, or leaves.
 * Entering twice, or leaving twice, does nothing. */
void previews_enter(Previews *previews, Viewer *viewer);
void previews_leave(Previews *previews, Viewer *viewer);
