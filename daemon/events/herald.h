/* Where the cameras' news goes: into the store, and to whoever listens. For the loop's thread. */
#pragma once

#include <uv.h>

#include "config/config.h"
#include "daemon/camera/outbox.h"
#include "daemon/store/store.h"
#include "proto/event.h"

typedef struct Herald Herald;

/* Any of the calls may be NULL. None may block, announce, or add or remove a listener. */
typedef struct {
    void (*notice)(void *data, const Notice *notice);
    void (*frame)(void *data, const FrameResult *result); /* now its camera's newest */
    void (*change)(void *data, const char *camera);       /* see herald_tell_change */
    void *data;
} Listener;

/* Touches no file. Sends `wake` when herald_poll has something to do. */
Herald *herald_new(uv_async_t *wake);

/* Takes the storage settings, before the first news and after each reload. */
void herald_apply(Herald *herald, const Config *config);

void herald_poll(Herald *herald);

/* Tells all that waits, after a short wait for the disk. Listeners stay, but no more news may come.
 */
void herald_finish(Herald *herald);

/* After herald_finish. Waits for the disk; the loop's next turn frees the rest. */
void herald_free(Herald *herald);

/* Borrows the listener until it is removed. */
void herald_listen(Herald *herald, const Listener *listener);
void herald_forget(Herald *herald, const Listener *listener);

/* Listeners hear of notices in this order. They hear of a start or an end once it would outlast a
 * kill, or after 250 ms if the disk is slow. */
void herald_announce(Herald *herald, const Notice *notice);

/* With an event, which may be NULL, the detection is also a point of its path. */
void herald_record(Herald *herald, const FrameStamp *stamp, const Detection *detection,
                   const Event *event);

void herald_tell_frame(Herald *herald, const FrameResult *result);

/* A camera's state, settings, zones or model have changed. NULL after a reload, which may have
 * changed all of them and the set of cameras. */
void herald_tell_change(Herald *herald, const char *camera);

/* The notices still to come of this event, if it is open, will bear the operator's mark or not. */
void herald_mark(Herald *herald, const char *id, bool false_positive);

Store *herald_store(Herald *herald);

/* Why events are not being stored, or NULL while storage is well. Lasts until the loop goes on. */
const char *herald_fault(const Herald *herald);
