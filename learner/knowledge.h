/* All that one version of a camera's model has learned. Appearance is learned apart for day and
 * night, so that neither unlearns the other; the perspective serves both. */
#pragma once

#include "learner/perspective.h"
#include "learner/silhouette.h"

typedef enum { LIGHT_DAY, LIGHT_NIGHT, LIGHTS } Light;

/* What holds in one light. */
typedef struct {
    Cascade *cascade;
    Silhouettes silhouettes;
} Lore;

/* A value that keeps its cascades. All zeros may be released. */
typedef struct {
    Lore in[LIGHTS];
    Perspective perspective;
} Knowledge;

/* Nothing learned: keeps this cascade for each light. */
Knowledge knowledge_of(Cascade *cascade);

Knowledge knowledge_keep(const Knowledge *knowledge);
void knowledge_release(Knowledge *knowledge);

/* Whether it is just knowledge_of this cascade. */
bool knowledge_is_blank(const Knowledge *knowledge, const Cascade *cascade);

bool knowledge_equal(const Knowledge *a, const Knowledge *b);
