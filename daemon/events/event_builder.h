/* Turns one camera's results into events, history and crossings. For the loop's thread.
 *
 * An event starts when a confirmed track first reaches the threshold outside every mask. It goes on
 * while the track is more likely real than not, and ends once the tracker would have forgotten it.
 * That of a car or another thing also ends once it is parked. */
#pragma once

#include "daemon/events/event_bus.h"
#include "daemon/events/snapshots.h"
#include "daemon/events/zone_set.h"

typedef struct EventBuilder EventBuilder;

typedef struct {
    const ZoneSet *zone_set;
    double threshold;
    bool snapshots;
    const char *own_label; /* the model's, whose objects are never taken as parked */
    bool disarmed;
} EventBuilderRules;

EventBuilder *event_builder_new(EventBus *bus);

/* Every event must have ended. */
void event_builder_free(EventBuilder *builder);

/* Marks the detections that are to be their events' snapshots, in `snapshots` that are clear.
 * Returns whether those need snapshots_encode before the step. */
bool event_builder_choose_snapshots(const EventBuilder *builder, const FrameResult *result,
                                    const EventBuilderRules *rules, Snapshots *snapshots);

/* Fills `reported` with the detections at or above the threshold and outside every mask, and
 * returns their number. */
int event_builder_step(EventBuilder *builder, const FrameResult *result,
                       const EventBuilderRules *rules, const Snapshots *snapshots,
                       Detection *reported);

/* For when no more frames are coming. */
void event_builder_end_all(EventBuilder *builder);
