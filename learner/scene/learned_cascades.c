#include "learner/scene/learned_cascades.h"

#include <string.h>

#include "base/numbers.h"

static const float GOOD_MODEL_RECALL = 0.6F;

void learned_cascades_keep(const LearnedCascades *learned)
{
    for (int i = 0; i < learned->count; i++)
        cascade_keep(learned->items[i].cascade);
}

void learned_cascades_release(LearnedCascades *learned)
{
    for (int i = 0; i < learned->count; i++)
        cascade_release(learned->items[i].cascade);
    *learned = (LearnedCascades){0};
}

bool learned_cascades_equal(const LearnedCascades *a, const LearnedCascades *b)
{
    bool equal = a->count == b->count;
    for (int i = 0; equal && i < a->count; i++)
        equal = a->items[i].label == b->items[i].label &&
                cascade_equal(a->items[i].cascade, b->items[i].cascade);
    return equal;
}

void learned_cascades_replace(LearnedCascades *learned, const char *label,
                              const LearnedCascades *others)
{
    int kept = 0;
    for (int i = 0; i < learned->count; i++) {
        if (learned->items[i].label == label)
            cascade_release(learned->items[i].cascade);
        else
            learned->items[kept++] = learned->items[i];
    }
    for (int i = 0; i < others->count && kept < MAX_LEARNED_CASCADES; i++) {
        cascade_keep(others->items[i].cascade);
        learned->items[kept++] = others->items[i];
    }
    learned->count = kept;
}

bool learned_cascades_follow_model(const LearnedCascades *learned)
{
    for (int i = 0; i < learned->count; i++) {
        if (learned->items[i].model_recall >= GOOD_MODEL_RECALL)
            return true;
    }
    return false;
}

Levels learned_cascade_levels(const LearnedCascade *learned, float height)
{
    return (Levels){level_nearest(learned->smallest * height),
                    level_nearest(learned->largest * height)};
}

/* ---- In a file: a ListHeader, and for each cascade an ItemHeader, trees and layers ---- */

typedef struct {
    int64_t count, newest;
} ListHeader;

typedef struct {
    char label[LABEL_MAX + 1];
    float smallest, largest, recall, model_recall;
    int32_t taught;
    CascadeHeader cascade;
} ItemHeader;

_Static_assert(sizeof(ListHeader) == 16 && sizeof(ItemHeader) == 144,
               "a new layout needs a new kind of part");

void learned_cascades_append(const LearnedCascades *learned, GByteArray *bytes)
{
    ListHeader list = {learned->count, learned->newest};
    g_byte_array_append(bytes, (const uint8_t *)&list, sizeof list);
    for (const LearnedCascade *item = learned->items; item < learned->items + learned->count;
         item++) {
        ItemHeader header = {{0},
                             item->smallest,
                             item->largest,
                             item->recall,
                             item->model_recall,
                             item->taught,
                             cascade_header(item->cascade)};
        g_strlcpy(header.label, item->label, sizeof header.label);
        Bytes sections[] = {{&header, sizeof header},
                            cascade_trees(item->cascade, NULL),
                            cascade_layers(item->cascade)};
        for (int s = 0; s < COUNT_OF(sections); s++)
            g_byte_array_append(bytes, sections[s].data, (guint)sections[s].size);
    }
}

static bool item_is_valid(const ItemHeader *item)
{
    return memchr(item->label, 0, sizeof item->label) && g_utf8_validate(item->label, -1, NULL) &&
           item->smallest >= 1.0F / FRAME_MAX_SIDE && item->smallest <= item->largest &&
           item->largest <= FRAME_MAX_SIDE && item->recall >= 0 && item->recall <= 1 &&
           item->model_recall >= 0 && item->model_recall <= 1;
}

bool learned_cascades_take(BinaryReader *reader, LearnedCascades *learned, Error *error)
{
    learned_cascades_release(learned);
    ListHeader list;
    if (!binary_file_take(reader, &list, sizeof list) || list.count < 0 ||
        list.count > MAX_LEARNED_CASCADES || list.newest < 0 || list.newest > INT64_MAX / 2)
        return binary_file_damaged(reader, "its learned cascades make no sense", error);
    learned->newest = list.newest;
    while (learned->count < list.count) {
        ItemHeader item;
        if (!binary_file_take(reader, &item, sizeof item) || !item_is_valid(&item))
            return binary_file_damaged(reader, "a learned cascade makes no sense", error);
        Cascade *cascade = cascade_take(reader, &item.cascade, NULL, error);
        if (!cascade)
            return false;
        learned->items[learned->count++] = (LearnedCascade){
            g_intern_string(item.label), cascade,    item.smallest, item.largest, item.recall,
            item.model_recall,           item.taught};
    }
    return true;
}
