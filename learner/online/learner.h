/* One camera's learning in one light. An update trains the committee on the finds that the scene
 * has labelled, tri-trains it on the rest, assembles a candidate cascade from its best stumps, and
 * checks that against the anchors and the trial. Serves one thread at a time. */
#pragma once

#include <stdatomic.h>

#include "learner/online/committee.h"
#include "learner/online/report.h"
#include "learner/online/scene_model.h"
#include "learner/online/validation.h"

/* Teaches the committee the samples that the scene itself has labelled. Tri-training alone only
 * repeats the detector's opinions; these it did not make up. */

/* Some samples go to the trial instead. `front` gives the priors. Counts the labels in the report.
 * False when out of memory. */
bool supervise(Committee *committee, const Cascade *front, const TrainingBatch *batch,
               Holdout *holdout, Random *random, const atomic_bool *cancel, UpdateReport *report);

/* Teaches the stumps some of the operator's corrections, so that they reach beyond their own
 * places. It is done at every update that trains, or the scene would outweigh them in time. */
bool supervise_corrected(Committee *committee, const Cascade *front, const TrainingBatch *batch,
                         Random *random, UpdateReport *report);

typedef struct Learner Learner;

/* Borrows the model. METHOD_PAPER seats only stumps, whatever is asked. NULL when out of memory. */
Learner *learner_new(const Model *model, Method method, CommitteeKind committee_kind);
void learner_free(Learner *learner);

/* What scans before anything is learned: the offline trees or, for METHOD_PAPER, the stumps of the
 * first member. The caller releases it. NULL when out of memory. */
Cascade *learner_first_cascade(const Model *model, Method method);

/* For saving what was learned, and restoring it. */
Committee *learner_committee(Learner *learner);

/* Replaces the parts of `lore` that pass their checks, and adds its account to a report that has
 * begun. An update that loses recall or is cancelled leaves the stumps as they were. `cancel` may
 * be NULL. False when out of memory. */
bool learner_update(Learner *learner, const TrainingBatch *batch, LightModel *light_model,
                    const atomic_bool *cancel, UpdateReport *report);
