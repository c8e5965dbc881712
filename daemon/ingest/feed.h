/* Keeps one camera's frames flowing into a lane: connects, reconnects with back-off, and loops a
 * file. It has a thread of its own, because GStreamer can block for as long as the network does.
 *
 * Frame numbers and stream time run on across connections. All of these are for the thread of
 * `wake`'s loop, and only feed_free waits. */
#pragma once

#include <uv.h>

#include "config/config.h"
#include "daemon/camera/hot_pool.h"
#include "daemon/camera/reel.h"

typedef struct Feed Feed;

typedef enum {
    FEED_CONNECTING, /* for the first time */
    FEED_ONLINE,
    FEED_OFFLINE, /* and trying again */
    FEED_ENDED,   /* a file that does not loop */
} FeedState;

typedef struct {
    FeedState state;
    Error error; /* why it is offline or ended early; otherwise empty */
    int64_t dropped;
    double cpu_seconds; /* of its own thread and the decoding one */
    bool finished;      /* the lane is closed, and feed_free will not wait */
} FeedStatus;

/* Borrows the settings and the reel, which is offered every frame, and takes the lane over even on
 * failure. It first connects after `delay` microseconds. Sends `wake` when the state changes and
 * when it has finished. */
Feed *feed_start(const CameraConfig *config, Lane *lane, Reel *reel, int64_t delay,
                 uv_async_t *wake, Error *error);

/* Asks the feed to finish. */
void feed_stop(Feed *feed);

/* Stops it and waits. Accepts NULL. */
void feed_free(Feed *feed);

/* A feed whose frames have stopped is offline, even if its thread is too stuck to say so. */
FeedStatus feed_status(Feed *feed);

/* The word that the API uses. */
const char *feed_state_name(FeedState state);
