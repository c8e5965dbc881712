/* Turns one camera's results into events and history. For the loop's thread.
 *
 * An event starts when a confirmed track first reaches the threshold outside every mask. It goes on
 * while the track is more likely real than not, and ends once the tracker would have forgotten it.
 */
#pragma once

#include "daemon/events/event_bus.h"
#include "daemon/events/zone_set.h"

typedef struct EventBuilder EventBuilder;

typedef struct {
    const ZoneSet *zone_set;
    double threshold;
    bool snapshots;
} EventBuilderRules;

EventBuilder *event_builder_new(EventBus *bus);

/* Every event must have ended. */
void event_builder_free(EventBuilder *builder);

/* Fills `reported` with the detections at or above the threshold and outside every mask, and
 * returns their number. Snapshots come from the result's picture, when it has one. */
int event_builder_step(EventBuilder *builder, const FrameResult *result,
                       const EventBuilderRules *rules, Detection *reported);

/* For when no more frames are coming. */
void event_builder_end_all(EventBuilder *builder);
