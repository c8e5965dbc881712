/* Turns one camera's results into events and history. For the loop's thread.
 *
 * An event starts when a confirmed track first reaches the threshold outside every mask. It goes on
 * while the track is more likely real than not, and ends once the tracker would have forgotten it.
 */
#pragma once

#include "daemon/events/herald.h"
#include "daemon/events/zoning.h"

typedef struct Chronicle Chronicle;

typedef struct {
    const Zoning *zoning;
    double threshold;
    bool snapshots;
} ChronicleRules;

Chronicle *chronicle_new(Herald *herald);

/* Every event must have ended. */
void chronicle_free(Chronicle *chronicle);

/* Fills `reported` with the detections at or above the threshold and outside every mask, and
 * returns their number. Snapshots come from the result's picture, when it has one. */
int chronicle_step(Chronicle *chronicle, const FrameResult *result, const ChronicleRules *rules,
                   Detection *reported);

/* For when no more frames are coming. */
void chronicle_end_all(Chronicle *chronicle);
