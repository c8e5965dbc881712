/* All of one camera's online learning: a learner for each light, the perspective, the scene model
 * that is live, and the versions before it. Serves one thread at a time. */
#pragma once

#include "learner/online/committee.h"
#include "learner/online/scene_model.h"

typedef struct SceneLearner SceneLearner;

typedef struct {
    Method method;
    CommitteeKind committee_kind;
    bool without[PARTS];      /* these never go live, so that what each adds can be measured */
    bool without_tritraining; /* of the camera's own cascades; likewise */
    int seed;                 /* of their random choices */
    const char *folder; /* where learning is kept, and read from at the start; NULL for nowhere */
} LearnerSettings;

/* Borrows the model, and starts from the folder or else from what the model has learned. */
SceneLearner *scene_learner_new(const Model *model, const LearnerSettings *settings, Error *error);
void scene_learner_free(SceneLearner *scene);

/* Valid until the next call of another of these. */
const SceneModel *scene_learner_model(const SceneLearner *scene);
int scene_learner_version(const SceneLearner *scene);

/* Numbers the scene model as a new version, and writes it and the versions before it. */
void scene_learner_commit(SceneLearner *scene);

/* Fills all of the report but the version. `cancel` may be NULL. False when out of memory. */
bool scene_learner_update(SceneLearner *scene, Light light, const TrainingBatch *batch,
                          const Samples *heights, const atomic_bool *cancel, UpdateReport *report);

/* Keeps a change to the scene model that was made elsewhere, as a part of the same update. */
void scene_learner_adopt(SceneLearner *scene, const SceneModel *scene_model);

/* These two say whether they changed the scene model. */
bool scene_learner_roll_back(SceneLearner *scene);
bool scene_learner_reset(SceneLearner *scene);

enum { PERSPECTIVE_LEARNER_HELD = 32 };

/* Learns the perspective, an update at a time. Starts zeroed, or with a candidate to go on from. */
typedef struct {
    Perspective candidate;                       /* of the height samples so far, live or not */
    HeightSample held[PERSPECTIVE_LEARNER_HELD]; /* the newest that were kept out of it */
    int64_t offered;
} PerspectiveLearner;

/* Adds most of the height samples to the candidate and fits it again. It replaces the live
 * perspective if it does better on those held out. */
UpdateOutcome perspective_learner_update(PerspectiveLearner *learner, const Samples *heights,
                                         Perspective *live);
