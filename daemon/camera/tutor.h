/* The learner side of a pipeline: a learner for each light, the perspective, the knowledge that is
 * live, and the versions before it. Serves one thread at a time. */
#pragma once

#include "learner/evidence.h"
#include "learner/knowledge.h"
#include "learner/update.h"

typedef struct Tutor Tutor;

typedef struct {
    Method method;
    Seating seating;
    bool without[PARTS]; /* these never go live, so that what each adds can be measured */
    const char *folder;  /* where learning is kept, and read from at the start; NULL for nowhere */
} TutorSettings;

/* Borrows the model, and starts from the folder or else from what the model has learned. */
Tutor *tutor_new(const Model *model, const TutorSettings *settings, Error *error);
void tutor_free(Tutor *tutor);

/* Valid until the next call of another of these. */
const Knowledge *tutor_knowledge(const Tutor *tutor);
int tutor_version(const Tutor *tutor);

/* Numbers the knowledge as a new version, and writes it down. */
void tutor_commit(Tutor *tutor);

/* Fills all of the report but the version. `cancel` may be NULL. False when out of memory. */
bool tutor_update(Tutor *tutor, Light light, const Evidence *evidence, const Samples *footprints,
                  const atomic_bool *cancel, UpdateReport *report);

/* These two say whether they changed the knowledge. No version from before a restart is left to
 * roll back to. */
bool tutor_roll_back(Tutor *tutor);
bool tutor_reset(Tutor *tutor);
