#include "pipeline/model_swap.h"

#include <stdlib.h>

static void edition_free(ModelVersion *version_in_use)
{
    if (!version_in_use)
        return;
    scene_model_release(&version_in_use->scene_model);
    corrections_release(version_in_use->corrections);
    free(version_in_use);
}

bool model_swap_publish(ModelSwap *swap, const SceneModel *scene_model, Corrections *corrections,
                        int version)
{
    ModelVersion *version_in_use = malloc(sizeof *version_in_use);
    if (!version_in_use)
        return false;
    *version_in_use =
        (ModelVersion){scene_model_keep(scene_model), corrections_keep(corrections), version};
    edition_free(atomic_exchange(&swap->retired, NULL));
    edition_free(atomic_exchange(&swap->published, version_in_use));
    return true;
}

const ModelVersion *model_swap_newest(ModelSwap *swap)
{
    ModelVersion *fresh = atomic_exchange(&swap->published, NULL);
    if (fresh) {
        /* The slot is empty, unless this side was stalled here for the length of a whole update. */
        edition_free(atomic_exchange(&swap->retired, swap->live));
        swap->live = fresh;
    }
    return swap->live;
}

void model_swap_clear(ModelSwap *swap)
{
    edition_free(swap->retired);
    edition_free(swap->published);
    edition_free(swap->live);
}
