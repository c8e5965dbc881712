/* One open event, and what it takes to tell when it changes: stays in zones, and standing still. */
#pragma once

#include "daemon/camera/frame_worker.h"
#include "daemon/events/zone_set.h"
#include "proto/event.h"

typedef struct {
    Event draft; /* the present state, which owns its pictures and borrows the lists below */
    Event *told; /* the last one announced; NULL before the first */
    GPtrArray *entered, *inside; /* interned names of zones, ended by NULL */
    GArray *stays;
    int64_t began; /* monotonic microseconds */
    float merit;   /* of the snapshot */
    Box resting_place;

    /* Stream time. */
    double seen_at, resting_since, told_at;
} OpenEvent;

/* open_event_update must follow, for the same frame. */
OpenEvent *open_event_new(const FrameResult *result, int track);
void open_event_free(OpenEvent *visit);

/* Takes in a sighting. Returns whether that changed its zones, or whether it stands still. */
bool open_event_update(OpenEvent *visit, const FrameResult *result, const Detection *detection,
                       const ZoneSet *zone_set);

/* How good a snapshot the latest sighting would make. */
float open_event_snapshot_score(const OpenEvent *visit);

/* Makes the latest sighting the snapshot. Takes the pictures over, which are both NULL or neither.
 */
void open_event_set_snapshot(OpenEvent *visit, GBytes *picture, GBytes *thumbnail);

void open_event_end(OpenEvent *visit);
