/* The versions that a camera can be rolled back to. There is room for few, so the further back,
 * the further apart they lie; the oldest always stays. They are kept encoded, which takes a fifth
 * of the memory. */
#pragma once

#include "learner/online/scene_model.h"

enum { HISTORY_CAPACITY = 12 };

/* Starts zeroed, but for the model, which it borrows. */
typedef struct {
    const Model *model;
    struct {
        OwnedBytes encoded;
        int version;
    } entries[HISTORY_CAPACITY]; /* oldest first */
    int count;
} History;

void history_clear(History *history);

/* Keeps it as the newest. Versions only rise. */
void history_add(History *history, const SceneModel *scene, int version);

/* The same of what scene_model_encode gave, which it takes over. */
void history_add_encoded(History *history, OwnedBytes encoded, int version);

bool history_has(const History *history, int version);

/* Hands the newest over to the caller. False if there is none, or no memory for it. */
bool history_take(History *history, SceneModel *scene);
