/* What waits to be written: the latest state of each event, and detections. Its size is bounded.
 * For one thread at a time. */
#pragma once

#include "proto/event.h"

/* Past these it gives up pictures, events and detections, each on their own. Events that are open
 * or were begun in an earlier backlog still get in, so that each stored start has its end. */
enum { BACKLOG_PICTURE_BYTES = 16 << 20, BACKLOG_EVENTS = 4096, BACKLOG_DETECTIONS = 16384 };

typedef struct {
    FrameStamp stamp;
    Detection detection;
    char event[EVENT_ID_SIZE]; /* empty if it is part of none */
} WaitingDetection;

typedef struct {
    Event *event;
    bool begins; /* it is in no earlier backlog */
} Entry;

typedef struct {
    GArray *entries, *sightings; /* in the order that they came */
    size_t picture_bytes;
    struct {
        int64_t pictures, events, detections;
    } lost;
} Backlog;

Backlog *backlog_new(void);

/* Accepts NULL. */
void backlog_free(Backlog *backlog);

void backlog_add_event(Backlog *backlog, const Notice *notice);

/* The stamp's strings are interned. The event may be NULL. */
void backlog_add_detection(Backlog *backlog, const FrameStamp *stamp, const Detection *detection,
                           const Event *event);
