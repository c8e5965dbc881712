/* One open event, and what it takes to tell when it changes: stays in zones, and standing still. */
#pragma once

#include "daemon/camera/outbox.h"
#include "daemon/events/zoning.h"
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
} Visit;

/* visit_see must follow, for the same frame. */
Visit *visit_new(const FrameResult *result, int track);
void visit_free(Visit *visit);

/* Takes in a sighting. Returns whether that changed its zones, or whether it stands still. */
bool visit_see(Visit *visit, const FrameResult *result, const Detection *detection,
               const Zoning *zoning);

/* How good a snapshot the latest sighting would make. */
float visit_merit(const Visit *visit);

/* Makes the latest sighting the snapshot. Takes the pictures over, which are both NULL or neither.
 */
void visit_portray(Visit *visit, GBytes *picture, GBytes *thumbnail);

void visit_end(Visit *visit);
