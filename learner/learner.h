/* What one camera has learned, and the update that teaches it more: train the committee on the
 * finds that the scene has labelled, tri-train it on the rest, assemble a candidate cascade from
 * its best member, and check that against the anchors and the trial. Serves one thread at a time.
 */
#pragma once

#include <stdatomic.h>

#include "detector/model.h"
#include "learner/evidence.h"
#include "learner/update.h"

typedef struct Learner Learner;

/* Borrows the model. METHOD_PAPER seats only stumps, whatever is asked. NULL when out of memory. */
Learner *learner_new(const Model *model, Method method, Seating seating);
void learner_free(Learner *learner);

/* A copy, for the caller to free, of the newest cascade that was kept. Before any update that is
 * the offline trees or, for METHOD_PAPER, the stumps of the first member. NULL when out of memory.
 */
Cascade *learner_copy_cascade(const Learner *learner);

/* Fills all of the report but the model version. An update that loses recall or is cancelled leaves
 * the committee as it was. `cancel` may be NULL. False when out of memory. */
bool learner_update(Learner *learner, const Evidence *evidence, const atomic_bool *cancel,
                    UpdateReport *report);
