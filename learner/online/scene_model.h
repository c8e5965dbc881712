/* All that a camera has learned, and its history for rollback. Appearance is learned apart for day
 * and night, so that neither unlearns the other; the perspective serves both. */
#pragma once

#include "detector/model.h"
#include "learner/scene/foreground_prior.h"
#include "learner/scene/learned_cascades.h"
#include "learner/scene/perspective.h"
#include "learner/scene/static_objects.h"

typedef enum { LIGHT_DAY, LIGHT_NIGHT, LIGHTS } Light;

/* What is learned by day, or by night. */
typedef struct {
    Cascade *cascade;
    ForegroundPrior foreground_prior;
    const HogBlock *blocks;  /* the verifier's, as GOB has adapted them; NULL for the model's own */
    LearnedCascades learned; /* the camera's own, which scan beside `cascade` */
    StaticObjects static_objects;
} LightModel;

/* Gives it its own immutable copy of the blocks, which may be NULL. */
void light_model_set_blocks(LightModel *light_model, const HogBlock *blocks);

/* A value that keeps its cascades and blocks. All zeros may be released. */
typedef struct {
    LightModel in[LIGHTS];
    Perspective perspective;
} SceneModel;

/* Nothing learned: keeps this cascade for each light. */
SceneModel scene_model_of(Cascade *cascade);

SceneModel scene_model_keep(const SceneModel *scene);
void scene_model_release(SceneModel *scene);

/* Whether it is just scene_model_of this cascade. */
bool scene_model_is_blank(const SceneModel *scene, const Cascade *cascade);

bool scene_model_equal(const SceneModel *a, const SceneModel *b);

enum { HISTORY_CAPACITY = 12 };

/* The versions that a camera can be rolled back to. There is room for few, so the further back,
 * the further apart they lie; the oldest always stays. Starts zeroed. */
typedef struct {
    struct {
        SceneModel scene;
        int version;
    } entries[HISTORY_CAPACITY]; /* oldest first */
    int count;
} History;

void history_clear(History *history);

/* Keeps it as the newest. Versions only rise. */
void history_add(History *history, const SceneModel *scene, int version);

bool history_has(const History *history, int version);

/* Hands the newest over to the caller. False if there is none. */
bool history_take(History *history, SceneModel *scene);
