/* Labels a frame's finds by evidence that the detector did not make up. What belongs to a track
 * that has walked somewhere is an object, however faintly it was found. What looks just like the
 * empty scene, and has no such track, is background. The rest stays ambiguous.
 *
 * Serves one thread at a time. */
#pragma once

#include "learner/evidence.h"
#include "tracker/background.h"
#include "tracker/tracker.h"

/* The tracker has just stepped through the scene. Writes a verdict for each of its observations
 * and returns their number, which is 0 while the background is not steady: nothing should be
 * learned then. Returns -1 when out of memory. */
int witness_judge(Background *background, const Tracker *tracker, const Scene *scene,
                  Verdict verdicts[SCANNER_MAX_FINDS]);
