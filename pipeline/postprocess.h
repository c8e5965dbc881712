/* Turns a frame's hits into observations: applies corrections, non-maximum suppression and the
 * verifier, and measures appearance. Serves one thread at a time, and allocates only what the
 * scanner does. */
#pragma once

#include "detector/model.h"
#include "detector/scanner.h"
#include "pipeline/corrections/apply.h"
#include "teacher/answer.h"
#include "tracker/track.h"

typedef struct Postprocessor Postprocessor;

typedef struct {
    bool verify;
    /* If not NULL, what the stumps learned after these trees subtract from a score goes into the
     * prior, so that they cannot stop an object being tracked. */
    const Cascade *offline;
    const Corrections *corrections; /* may be NULL */
    const HogBlock *blocks; /* adapted ones, or NULL; what they subtract goes into the prior too */
} PostprocessorSettings;

/* Borrows the model. NULL when out of memory. */
Postprocessor *postprocessor_new(const Model *model);
void postprocessor_free(Postprocessor *postprocessor);

/* Ends the scan that was begun with this cascade and frame. Returns the number of observations, or
 * -1 when out of memory. */
int postprocessor_run(Postprocessor *postprocessor, Scanner *scanner, const Cascade *cascade,
                      const Frame *frame, const PostprocessorSettings *settings,
                      Observation observations[MAX_DETECTIONS]);

/* After that, what applies the frame's corrections. */
Corrector *postprocessor_corrector(Postprocessor *postprocessor);

/* After that, takes all confidence from the teacher's detections that show what was marked false.
 */
void postprocessor_correct(Postprocessor *postprocessor, Answer *answer);
