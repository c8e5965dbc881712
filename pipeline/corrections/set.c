#include "pipeline/corrections/set.h"

#include <stdlib.h>
#include <string.h>

static Corrections *allocate(const Window *window, int last_id, int count)
{
    size_t edge_features = (size_t)count * (size_t)(window->width * window->height);
    Corrections *set =
        malloc(sizeof *set + (size_t)count * sizeof(Correction) +
               edge_features * sizeof(EdgeFeature) + (size_t)count * (size_t)window_size(window));
    if (!set)
        return NULL;
    *set = (Corrections){.references = 1, .window = *window, .last_id = last_id};
    set->items = (Correction *)(set + 1);
    set->edge_features = (EdgeFeature *)(set->items + count);
    set->samples = (uint8_t *)(set->edge_features + edge_features);
    return set;
}

static uint8_t *sample_at(const Corrections *set, int index)
{
    return set->samples + index * window_size(&set->window);
}

static void append(Corrections *set, Correction item, const uint8_t *sample)
{
    memcpy(sample_at(set, set->count), sample, (size_t)window_size(&set->window));
    edge_features_of_sample(&set->window, sample,
                            (EdgeFeature *)corrections_edge_features(set, set->count));
    set->items[set->count++] = item;
}

Corrections *corrections_new(const Window *window, int last_id, const Correction *items,
                             const uint8_t *samples, int count)
{
    Corrections *set = allocate(window, last_id, count);
    for (int i = 0; set && i < count; i++)
        append(set, items[i], samples + i * window_size(window));
    return set;
}

Corrections *corrections_with(const Corrections *old, Correction item, const uint8_t *sample)
{
    item.id = old->last_id + 1;
    Corrections *set = allocate(&old->window, item.id, old->count + 1);
    if (!set)
        return NULL;
    for (int i = 0; i < old->count; i++)
        append(set, old->items[i], sample_at(old, i));
    append(set, item, sample);
    return set;
}

Corrections *corrections_without(const Corrections *old, int index)
{
    Corrections *set = allocate(&old->window, old->last_id, old->count - 1);
    for (int i = 0; set && i < old->count; i++) {
        if (i != index)
            append(set, old->items[i], sample_at(old, i));
    }
    return set;
}

Corrections *corrections_keep(Corrections *corrections)
{
    if (corrections)
        atomic_fetch_add(&corrections->references, 1);
    return corrections;
}

void corrections_release(Corrections *corrections)
{
    if (corrections && atomic_fetch_sub(&corrections->references, 1) == 1)
        free(corrections);
}

int corrections_find(const Corrections *corrections, int64_t id)
{
    for (int i = 0; i < corrections->count; i++) {
        if (corrections->items[i].id == id)
            return i;
    }
    return -1;
}

bool corrections_have(const Corrections *corrections, Class label)
{
    for (int i = 0; corrections && i < corrections->count; i++) {
        if (corrections->items[i].label == (int32_t)label)
            return true;
    }
    return false;
}
