#include "pipeline/model_swap.h"

#include <stdlib.h>

static void version_free(ModelVersion *entry)
{
    if (!entry)
        return;
    scene_model_release(&entry->scene_model);
    corrections_release(entry->corrections);
    free(entry);
}

bool model_swap_publish(ModelSwap *swap, const SceneModel *scene_model, Corrections *corrections,
                        int version)
{
    ModelVersion *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    *entry = (ModelVersion){scene_model_keep(scene_model), corrections_keep(corrections), version};
    version_free(atomic_exchange(&swap->retired, NULL));
    version_free(atomic_exchange(&swap->published, entry));
    return true;
}

const ModelVersion *model_swap_newest(ModelSwap *swap)
{
    ModelVersion *fresh = atomic_exchange(&swap->published, NULL);
    if (fresh) {
        /* The slot is empty, unless this side was stalled here for the length of a whole update. */
        version_free(atomic_exchange(&swap->retired, swap->live));
        swap->live = fresh;
    }
    return swap->live;
}

void model_swap_clear(ModelSwap *swap)
{
    version_free(swap->retired);
    version_free(swap->published);
    version_free(swap->live);
}
