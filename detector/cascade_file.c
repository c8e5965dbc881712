#include "detector/cascade_file.h"

#include <stdlib.h>
#include <string.h>

#include "detector/soundness.h"

_Static_assert(sizeof(CascadeOutline) == 60 && sizeof(Tree) == 26 && sizeof(Layer) == 8,
               "a new layout needs new formats");

CascadeOutline cascade_outline(const Cascade *cascade)
{
    return (CascadeOutline){cascade->window, cascade->calibration, cascade->tree_count,
                            cascade->layer_count};
}

Section cascade_trees(const Cascade *cascade, const Cascade *front)
{
    int first = front ? front->tree_count : 0;
    return (Section){cascade->trees + first, (size_t)(cascade->tree_count - first) * sizeof(Tree)};
}

Section cascade_layers(const Cascade *cascade)
{
    return (Section){cascade->layers, (size_t)cascade->layer_count * sizeof(Layer)};
}

static bool outline_is_sound(const CascadeOutline *outline)
{
    return window_is_sound(&outline->window) && outline->layer_count > 0 &&
           outline->layer_count <= outline->tree_count && outline->tree_count <= CASCADE_MAX_TREES;
}

static bool take_trees(Archive *archive, Cascade *stored, const Cascade *front)
{
    if (front)
        memcpy(stored->trees, front->trees, cascade_trees(front, NULL).size);
    Section own = cascade_trees(stored, front);
    return archive_take(archive, (void *)own.data, own.size);
}

Cascade *cascade_take(Archive *archive, const CascadeOutline *outline, const Cascade *front,
                      Error *error)
{
    if (!outline_is_sound(outline) || (front && outline->tree_count < front->tree_count)) {
        archive_damaged(archive, "its outline makes no sense", error);
        return NULL;
    }
    Cascade stored = {.window = outline->window,
                      .calibration = outline->calibration,
                      .trees = calloc((size_t)outline->tree_count, sizeof(Tree)),
                      .tree_count = outline->tree_count,
                      .layers = calloc((size_t)outline->layer_count, sizeof(Layer)),
                      .layer_count = outline->layer_count};
    bool ready = stored.trees && stored.layers;
    bool sound = ready && take_trees(archive, &stored, front) &&
                 archive_take(archive, stored.layers, cascade_layers(&stored).size) &&
                 cascade_is_sound(&stored);
    Cascade *cascade = sound ? cascade_new(&stored.window, stored.calibration, stored.trees,
                                           stored.layers, stored.layer_count)
                             : NULL;
    if (ready && !sound)
        archive_damaged(archive, "its trees make no sense", error);
    else if (!cascade)
        error_no_memory(error);
    free(stored.layers);
    free(stored.trees);
    return cascade;
}
