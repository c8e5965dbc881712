/* All that a camera has learned. Appearance is learned apart for day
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
