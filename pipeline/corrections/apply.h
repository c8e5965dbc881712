/* Applies a camera's corrections to a scanned frame. Each one applies only at its own position, and
 * only while that looks as it did. Serves one thread at a time; only corrector_new allocates. */
#pragma once

#include "detector/scanner.h"
#include "pipeline/corrections/set.h"
#include "tracker/track.h"

typedef struct Corrector Corrector;

/* Borrows the window. NULL when out of memory. */
Corrector *corrector_new(const Window *window);
void corrector_free(Corrector *corrector);

/* Begins a frame of this size. Borrows the corrections, which may be NULL, until the next. */
void corrector_begin(Corrector *corrector, const Corrections *corrections, PyramidView view,
                     int width, int height);

/* Removes the hits that show what was marked false, and returns how many are left. It comes before
 * suppression, so that a false detection cannot suppress someone who passes in front of it. */
int corrector_drop(Corrector *corrector, Hit *hits, int count);

/* Makes a strong observation of whatever shows what was marked missed, unless a later correction
 * calls it false. Returns the new number of observations. */
int corrector_raise(Corrector *corrector, Observation observations[MAX_DETECTIONS], int count);
