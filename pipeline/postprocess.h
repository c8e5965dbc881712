/* Turns a frame's scan into observations: suppresses, has the verifier revise each find, takes
 * its look, and applies corrections. Serves one thread at a time, and allocates only what the
 * scanner does. */
#pragma once

#include "detector/model.h"
#include "detector/scanner.h"
#include "pipeline/corrections/set.h"
#include "tracker/track.h"

typedef struct Postprocessor Postprocessor;

typedef struct {
    bool verify;
    const Cascade *front; /* if not NULL, what learned stumps behind these trees take from a find is
                           * only disfavour, so that they cannot stop it being tracked */
    const Corrections *corrections; /* may be NULL */
} PostprocessorSettings;

/* Borrows the model. NULL when out of memory. */
Postprocessor *postprocessor_new(const Model *model);
void postprocessor_free(Postprocessor *postprocessor);

/* Ends the scan that was begun with this cascade and frame. Returns the number of observations, or
 * -1 when out of memory. */
int postprocessor_run(Postprocessor *postprocessor, Scanner *scanner, const Cascade *cascade,
                      const Frame *frame, const PostprocessorSettings *settings,
                      Observation observations[MAX_DETECTIONS]);
