#include "learner/scene/static_objects.h"

#include <math.h>

/* The overlap at which a detection is of a known thing, and at which a place is known already. */
static const float SAME_THING = 0.4F;
static const float SAME_PLACE = 0.6F;

static int find(const StaticObjects *objects, Box box, float least_iou)
{
    for (int i = 0; i < objects->count; i++) {
        if (box_iou(objects->boxes[i], box) >= least_iou)
            return i;
    }
    return -1;
}

bool static_objects_include(const StaticObjects *objects, Box box)
{
    return find(objects, box, SAME_THING) >= 0;
}

static void remove_at(StaticObjects *objects, int index)
{
    for (objects->count--; index < objects->count; index++)
        objects->boxes[index] = objects->boxes[index + 1];
    objects->boxes[objects->count] = (Box){0};
}

bool static_objects_learn(StaticObjects *objects, StaticEvidence evidence)
{
    int known = find(objects, evidence.box, evidence.is_static ? SAME_PLACE : SAME_THING);
    if (evidence.is_static == (known >= 0))
        return false;
    if (!evidence.is_static) {
        remove_at(objects, known);
        return true;
    }
    if (objects->count == MAX_STATIC_OBJECTS)
        remove_at(objects, 0);
    objects->boxes[objects->count++] = evidence.box;
    return true;
}

bool static_objects_are_valid(const StaticObjects *objects)
{
    bool valid = objects->count >= 0 && objects->count <= MAX_STATIC_OBJECTS;
    for (int i = 0; valid && i < objects->count; i++) {
        Box box = objects->boxes[i];
        valid =
            isfinite(box.x) && isfinite(box.y) && box.w > 0 && box.h > 0 && isfinite(box_area(box));
    }
    return valid;
}
