/* One open event, and what it takes to tell when it changes: stays in zones, and standing still. */
#pragma once

#include "daemon/events/frame_result.h"
#include "daemon/events/zone_set.h"
#include "proto/event.h"

typedef struct {
    Event draft;      /* the present state, which owns its pictures and borrows the lists below */
    Event *published; /* the last one published; NULL before the first */
    GPtrArray *entered, *inside; /* interned names of zones, ended by NULL */
    GArray *stays;
    int64_t began;        /* monotonic microseconds */
    float snapshot_score; /* of the snapshot */
    Box stationary_box;

    /* Almost every track is sure in some frame, so only the mean tells the doubtful ones. */
    double confidence_sum;
    int64_t detections;

    /* Stream time. */
    double seen_at, stationary_since, published_at;
} OpenEvent;

/* open_event_update must follow, for the same frame. */
OpenEvent *open_event_new(const FrameResult *result, const Detection *detection);
void open_event_free(OpenEvent *open_event);

/* Takes in a detection. Returns whether that changed its zones, or whether it stands still. */
bool open_event_update(OpenEvent *open_event, const FrameResult *result, const Detection *detection,
                       const ZoneSet *zone_set);

/* Whether being at this place at this stream time would take it into a zone for the first time. */
bool open_event_would_enter(const OpenEvent *open_event, const ZoneSet *zone_set, Point foot,
                            double seconds);

/* Whether the place is outside the last zone that it entered. False if there is none. */
bool open_event_would_be_outside(const OpenEvent *open_event, const ZoneSet *zone_set, Point foot);

/* How good a snapshot a detection would make, in a frame of this size. */
float snapshot_score(Box box, float confidence, int width, int height);

/* Makes the latest detection the snapshot. Takes the pictures over, which are both NULL or
 * neither. */
void open_event_set_snapshot(OpenEvent *open_event, GBytes *picture, GBytes *thumbnail);

void open_event_end(OpenEvent *open_event);
