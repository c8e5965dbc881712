/* The versions that a camera can be rolled back to. There is room for few, so the further back,
 * the further apart they lie; the oldest always stays. They are kept encoded, which takes a fifth
 * of the memory, or else in files (checkpoint.h). */
#pragma once

#include "learner/online/scene_model.h"

enum { HISTORY_CAPACITY = 12 };

typedef struct {
    OwnedBytes encoded; /* empty while it is only in its file */
    int version;
} HistoryEntry;

/* Starts zeroed, but for the model, which it borrows. */
typedef struct {
    const Model *model;
    HistoryEntry entries[HISTORY_CAPACITY]; /* oldest first */
    int count;
} History;

void history_clear(History *history);

/* Keeps it as the newest. Versions only rise. */
void history_add(History *history, const SceneModel *scene, int version);

/* The same, and takes over its bytes. */
void history_add_entry(History *history, HistoryEntry entry);

bool history_has(const History *history, int version);

/* Hands over the newest, which must be in memory. False if there is none, or no memory for it. */
bool history_take(History *history, SceneModel *scene);
