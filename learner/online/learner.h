/* One camera's learning, by day or night. An update trains the committee on the auto-labelled
 * samples, tri-trains it on the rest, assembles a candidate cascade from its best stumps, and
 * validates that on the anchors and the holdout. Serves one thread at a time. */
#pragma once

#include <stdatomic.h>

#include "learner/online/committee.h"
#include "learner/online/report.h"
#include "learner/online/scene_model.h"

typedef struct Learner Learner;

/* Borrows the model. METHOD_PAPER uses only stumps, whatever is asked. NULL when out of memory. */
Learner *learner_new(const Model *model, Method method, CommitteeKind committee_kind);
void learner_free(Learner *learner);

/* What scans before anything is learned: the offline trees or, for METHOD_PAPER, the stumps of the
 * first member. The caller releases it. NULL when out of memory. */
Cascade *learner_first_cascade(const Model *model, Method method);

/* For saving what was learned, and restoring it. */
Committee *learner_committee(Learner *learner);

/* Replaces the parts of `light_model` that pass their checks, and adds to a report that has begun.
 * An update that loses recall or is cancelled leaves the stumps as they were. `cancel` may be NULL.
 * False when out of memory. */
bool learner_update(Learner *learner, const TrainingBatch *batch, LightModel *light_model,
                    const atomic_bool *cancel, UpdateReport *report);
