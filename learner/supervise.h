/* Teaches the committee the samples that the scene itself has labelled. Tri-training alone only
 * repeats the detector's opinions; these it did not make up. */
#pragma once

#include "learner/committee.h"
#include "learner/evidence.h"
#include "learner/trial.h"

/* Some samples go to the trial instead. `front` gives the priors. Counts the labels in the report.
 * False when out of memory. */
bool supervise(Committee *committee, const Cascade *front, const Evidence *evidence, Trial *trial,
               Random *random, const atomic_bool *cancel, UpdateReport *report);

/* Teaches the stumps some of the operator's corrections, so that they reach beyond their own
 * places. It is done at every update that trains, or the scene would outweigh them in time. */
bool supervise_corrected(Committee *committee, const Cascade *front, const Evidence *evidence,
                         Random *random, UpdateReport *report);
