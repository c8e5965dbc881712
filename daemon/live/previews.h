/* Each camera's newest frame as JPEG, for the clients that wait for one. A frame is encoded only
 * when it is asked for, off the loop, and once for all who want it in the same style. For the
 * loop's thread. */
#pragma once

#include "daemon/camera/camera_set.h"

typedef struct {
    int halvings;
    bool boxes;
} PreviewStyle;

typedef struct {
    FrameResult result; /* has its `frame_ref` only until it is encoded */
    PreviewStyle style;
    GBytes *jpeg;   /* NULL until then, and if that failed */
    char *metadata; /* likewise: the detections and the frame's size, as JSON in ASCII */
} Preview;

enum { NO_FRAME = -1 };

typedef struct Previews Previews;

/* A request for one preview. Times are those of g_get_monotonic_time. */
typedef struct {
    const char *camera; /* interned */
    int width;          /* the frame is halved while it stays this wide; 0 for full size */
    bool boxes;
    int64_t after; /* the frame that it has seen, or NO_FRAME */
    int64_t not_before;
    int64_t deadline; /* from when it takes the same frame again, or none unless one is coming */

    /* Ends the request. The preview is lent; NULL if the camera has no picture or has gone. May not
     * call this module. */
    void (*show)(void *data, const Preview *preview);
    void *data;

    const Preview *awaited; /* set by this module */
} PreviewRequest;

/* Borrows the arguments. Frames are encoded on the work queue. */
Previews *previews_new(EventBus *bus, CameraSet *camera_set, WorkQueue *work_queue,
                       uv_loop_t *loop);

/* Those still waiting are shown NULL. The loop's next turn frees the rest. */
void previews_free(Previews *previews);

/* Borrows the request until it is cancelled or shown something, which is never before this returns.
 * Repeating either call does nothing. */
void previews_request(Previews *previews, PreviewRequest *wanted);
void previews_cancel(Previews *previews, PreviewRequest *wanted);
