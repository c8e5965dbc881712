/* What waits to be written: the latest state of each event, and detections. Its size is bounded.
 * For one thread at a time. */
#pragma once

#include "daemon/store/database.h"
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
} WriteBatch;

WriteBatch *write_batch_new(void);

/* Accepts NULL. */
void write_batch_free(WriteBatch *backlog);

void write_batch_add_event(WriteBatch *backlog, const EventMessage *event_message);

/* The stamp's strings are interned. The event may be NULL. */
void write_batch_add_detection(WriteBatch *backlog, const FrameStamp *stamp,
                               const Detection *detection, const Event *event);

/* Writes events and detections. Each of these is for use inside a transaction. */

/* `tenure` is that of retention.h. Events that were deleted while open stay deleted. */
void record_backlog(Database *database, const WriteBatch *backlog, int64_t tenure);

/* While an event is marked its snapshot is not replaced, since the mark is about that picture. */
void record_mark(Database *database, const char *id, bool false_positive);

/* Ends every open event at its last sighting. Returns them, with their pictures. */
GPtrArray *record_end_all(Database *database);
