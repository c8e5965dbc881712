/* What one camera has learned, and the update that teaches it more: train the committee on the
 * finds that the scene has labelled, tri-train it on the rest, assemble a candidate cascade from
 * its best member, and check that against the anchors and the trial. Serves one thread at a time.
 */
#pragma once

#include <stdatomic.h>

#include "detector/model.h"
#include "learner/committee.h"
#include "learner/evidence.h"
#include "learner/update.h"

enum { EARLIER_CASCADES = 8 };

typedef struct Learner Learner;

/* Borrows the model. METHOD_PAPER seats only stumps, whatever is asked. NULL when out of memory. */
Learner *learner_new(const Model *model, Method method, Seating seating);
void learner_free(Learner *learner);

/* The newest cascade that was kept, valid until the next update. Before any, that is the offline
 * trees or, for METHOD_PAPER, the stumps of the first member. */
const Cascade *learner_cascade(const Learner *learner);

/* These two are for saving what was learned, and restoring it. The learner takes the cascade. */
Committee *learner_committee(Learner *learner);
void learner_adopt(Learner *learner, Cascade *cascade);

/* Goes back to the cascade before the newest, as far as EARLIER_CASCADES. False if there is none.
 */
bool learner_roll_back(Learner *learner);

/* Fills all of the report but the model version. An update that loses recall or is cancelled leaves
 * the committee as it was. `cancel` may be NULL. False when out of memory. */
bool learner_update(Learner *learner, const Evidence *evidence, const atomic_bool *cancel,
                    UpdateReport *report);
