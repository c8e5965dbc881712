/* What waits to be written: the latest state of each event, detections, crossings, and the
 * progress of deliveries. Its size is bounded. For one thread at a time. */
#pragma once

#include "daemon/store/deliveries.h"
#include "proto/crossings.h"
#include "proto/event.h"

/* Past these it gives up pictures, events and detections, each on their own. Events that are open
 * or were begun in an earlier batch still get in, so that each stored start has its end. */
enum { BATCH_MAX_PICTURE_BYTES = 16 << 20, BATCH_MAX_EVENTS = 4096, BATCH_MAX_DETECTIONS = 16384 };

/* Past this, the next start may repeat or lack some event messages. */
enum { BATCH_MAX_DELIVERIES = 65536 };

typedef struct {
    FrameStamp stamp;
    Detection detection;
    char event[EVENT_ID_SIZE]; /* empty if it is part of none */
} WaitingDetection;

typedef struct {
    Event *event;
    bool begins; /* it is in no earlier batch */
} WaitingEvent;

typedef struct {
    GArray *entries, *detections, *deliveries; /* in the order that they came */
    GArray *crossings;                         /* one for each row of their table */
    size_t picture_bytes;
    struct {
        int64_t pictures, events, detections;
    } lost;
} WriteBatch;

WriteBatch *write_batch_new(void);

/* Accepts NULL. */
void write_batch_free(WriteBatch *batch);

void write_batch_add_event(WriteBatch *batch, const EventMessage *message);

void write_batch_add_crossings(WriteBatch *batch, const Crossings *crossings);

void write_batch_add_progress(WriteBatch *batch, const DeliveryProgress *progress);

/* The stamp's strings are interned. The event may be NULL. */
void write_batch_add_detection(WriteBatch *batch, const FrameStamp *stamp,
                               const Detection *detection, const Event *event);
