/* Stores what the cameras publish, and passes it on to subscribers. For the loop's thread. */
#pragma once

#include <uv.h>

#include "config/config.h"
#include "daemon/events/frame_result.h"
#include "daemon/store/crossing_totals.h"
#include "daemon/store/store.h"
#include "proto/event.h"

typedef struct EventBus EventBus;

/* Any of the calls may be NULL. None may block, publish, subscribe or unsubscribe. */
typedef struct {
    void (*message)(void *data, const EventMessage *message);
    void (*frame)(void *data, const FrameResult *result); /* now its camera's newest */
    void (*change)(void *data, const char *camera);       /* see event_bus_publish_change */
    void (*undelivered)(void *data, const Undelivered *undelivered); /* of any one receiver */
    void (*counted)(void *data); /* the totals of crossings may have changed */
    void *data;
} Subscriber;

/* Touches no file. Sends `wake` when event_bus_poll has something to do. */
EventBus *event_bus_new(uv_async_t *wake);

/* Takes the storage settings and the receivers, before anything is published and after each reload.
 */
void event_bus_apply(EventBus *bus, const Config *config);

void event_bus_poll(EventBus *bus);

/* Delivers what is pending, after a short wait for the disk. Nothing more may be published. */
void event_bus_finish(EventBus *bus);

/* After event_bus_finish. Waits for the disk; the loop's next turn frees the rest. */
void event_bus_free(EventBus *bus);

/* Borrows the subscriber until it is unsubscribed. */
void event_bus_subscribe(EventBus *bus, const Subscriber *subscriber);
void event_bus_unsubscribe(EventBus *bus, const Subscriber *subscriber);

/* Subscribers get event messages in this order. They get a start or an end once it would outlast a
 * kill, or marked as unstored after 250 ms if the disk is slow. */
void event_bus_publish(EventBus *bus, const EventMessage *message);

/* With an event, which may be NULL, the detection is also a point of its path. */
void event_bus_record(EventBus *bus, const FrameStamp *stamp, const Detection *detection,
                      const Event *event);

void event_bus_publish_frame(EventBus *bus, const FrameResult *result);

/* A camera's state, settings, zones or model have changed. NULL after a reload, which may have
 * changed all of them and the set of cameras. */
void event_bus_publish_change(EventBus *bus, const char *camera);

/* The event messages still to come of this event, if it is open, will bear the operator's mark or
 * not. */
void event_bus_mark(EventBus *bus, const char *id, bool false_positive);

Store *event_bus_store(EventBus *bus);
CrossingTotals *event_bus_crossings(EventBus *bus);

/* Why events are not being stored, or NULL while storage is well. Lasts until the loop goes on. */
const char *event_bus_error(const EventBus *bus);
