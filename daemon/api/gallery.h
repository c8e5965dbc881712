/* Shows the cameras' newest frames to whoever waits for one. A frame is encoded only when it is
 * asked for, off the loop, and once for all who want it in the same style. For the loop's thread.
 */
#pragma once

#include "daemon/api/print.h"
#include "daemon/daemon.h"

enum { NO_FRAME = -1 };

typedef struct Gallery Gallery;

/* A wish for one picture. Times are those of g_get_monotonic_time. */
typedef struct {
    const char *camera; /* interned */
    int width;          /* as print_style takes it */
    bool boxes;
    int64_t after; /* the frame that it has seen, or NO_FRAME */
    int64_t not_before;
    int64_t deadline; /* from when it takes the same frame again, or none */

    /* Ends the wish. The print is lent; NULL if the camera has no picture or has gone. May not call
     * the gallery. */
    void (*show)(void *data, const Print *print);
    void *data;

    const Print *awaited; /* the gallery's */
} Viewer;

/* Sends `wake` when gallery_poll has something to do. */
Gallery *gallery_new(Daemon *daemon, uv_async_t *wake);

/* Those still waiting are shown NULL. The loop's next turn frees the rest. */
void gallery_free(Gallery *gallery);

void gallery_poll(Gallery *gallery);

/* Borrows the viewer until it is shown something, which is never before this returns, or leaves.
 * Entering twice, or leaving twice, does nothing. */
void gallery_enter(Gallery *gallery, Viewer *viewer);
void gallery_leave(Gallery *gallery, Viewer *viewer);
