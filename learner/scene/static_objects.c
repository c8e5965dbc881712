#include "learner/scene/static_objects.h"

#include <math.h>

/* The overlap at which a detection is of a known thing, and at which a place is known already. */
static const float SAME_THING = 0.4F;
static const float SAME_PLACE = 0.6F;

/* The appearance_distance up to which it looks the same. */
static const float SAME_LOOKS = 5;

/* `seen` may be of any appearance, if `any_looks`. */
static int find(const StaticObjects *objects, const StaticObject *seen, float least_iou,
                bool any_looks)
{
    for (int i = 0; i < objects->count; i++) {
        const StaticObject *known = &objects->items[i];
        if (box_iou(known->box, seen->box) >= least_iou &&
            (any_looks || appearance_distance(&known->appearance, &seen->appearance) <= SAME_LOOKS))
            return i;
    }
    return -1;
}

bool static_objects_include(const StaticObjects *objects, const StaticObject *seen, bool foreground)
{
    return find(objects, seen, SAME_THING, !foreground) >= 0;
}

static void remove_at(StaticObjects *objects, int index)
{
    for (objects->count--; index < objects->count; index++)
        objects->items[index] = objects->items[index + 1];
    objects->items[objects->count] = (StaticObject){0};
}

bool static_objects_learn(StaticObjects *objects, StaticEvidence evidence)
{
    int known = find(objects, &evidence.object, evidence.is_static ? SAME_PLACE : SAME_THING, true);
    if (evidence.is_static == (known >= 0))
        return false;
    if (!evidence.is_static) {
        remove_at(objects, known);
        return true;
    }
    if (objects->count == MAX_STATIC_OBJECTS)
        remove_at(objects, 0);
    objects->items[objects->count++] = evidence.object;
    return true;
}

bool static_objects_are_valid(const StaticObjects *objects)
{
    bool valid = objects->count >= 0 && objects->count <= MAX_STATIC_OBJECTS;
    for (int i = 0; valid && i < objects->count; i++) {
        Box box = objects->items[i].box;
        valid =
            isfinite(box.x) && isfinite(box.y) && box.w > 0 && box.h > 0 && isfinite(box_area(box));
    }
    return valid;
}
