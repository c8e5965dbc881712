/* Labels a frame's finds by evidence that the detector did not make up. What belongs to a track
 * that has walked somewhere is an object, however faintly it was found. What looks just like the
 * empty scene, and has no such track, is background. The rest stays ambiguous. */
#pragma once

#include "learner/evidence.h"
#include "tracker/scenery.h"

/* A window worth learning from. */
typedef struct {
    Place place;
    Silhouette silhouette;
    Verdict verdict;
} Exhibit;

typedef struct {
    Exhibit exhibits[SCANNER_MAX_FINDS];
    int exhibit_count;
    Footprint footprints[SCANNER_MAX_FINDS]; /* of walkers seen clearly and whole */
    int footprint_count;
} Testimony;

/* The tracker has just stepped through the scene. Nothing is said while the scenery is not steady:
 * nothing should be learned then. */
void witness_testify(const Scenery *scenery, const Tracker *tracker, const Scene *scene,
                     Testimony *testimony);

/* For a camera that hears no witness: every find is ambiguous. */
void witness_abstain(const Scene *scene, Testimony *testimony);
