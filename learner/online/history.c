#include "learner/online/history.h"

#include <math.h>
#include <stdlib.h>

#include "learner/online/scene_model_format.h"

void history_clear(History *history)
{
    while (history->count > 0)
        free(history->entries[--history->count].encoded.bytes);
}

/* The one whose loss leaves the smallest gap for its age. */
static int entry_to_drop(const History *history, int now)
{
    int choice = 1;
    double smallest = INFINITY;
    for (int i = 1; i < history->count - 1; i++) {
        int before = history->entries[i - 1].version, after = history->entries[i + 1].version;
        double gap = (double)(after - before) / (now + 1 - after);
        if (gap < smallest) {
            smallest = gap;
            choice = i;
        }
    }
    return choice;
}

void history_add_entry(History *history, HistoryEntry entry)
{
    if (history->count == HISTORY_CAPACITY) {
        int gone = entry_to_drop(history, entry.version);
        free(history->entries[gone].encoded.bytes);
        for (history->count--; gone < history->count; gone++)
            history->entries[gone] = history->entries[gone + 1];
    }
    history->entries[history->count++] = entry;
}

void history_add(History *history, const SceneModel *scene, int version)
{
    history_add_entry(history, (HistoryEntry){scene_model_encode(history->model, scene), version});
}

bool history_has(const History *history, int version)
{
    for (int i = 0; i < history->count; i++) {
        if (history->entries[i].version == version)
            return true;
    }
    return false;
}

bool history_take(History *history, SceneModel *scene)
{
    if (history->count == 0 || !scene_model_decode(history->entries[history->count - 1].encoded,
                                                   history->model, scene, &(Error){0}))
        return false;
    free(history->entries[--history->count].encoded.bytes);
    return true;
}
