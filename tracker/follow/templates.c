#include "tracker/follow/templates.h"

#include "base/numbers.h"

enum {
    STORE_INTERVAL = 10, /* so that the ring spans a few seconds */
    SHIFTED = 5,         /* background patches in an update, whose time they mostly set */
    FIRST_SHIFTED = 16,  /* for each template, in the first training */
    MIN_SHIFT = 5,       /* squared cells; a window any nearer still holds the object */
};

_Static_assert((1 + FIRST_SHIFTED) * STORED_TEMPLATES <= MAX_PATCHES, "the first patches fit");
_Static_assert((int)STORED_TEMPLATES <= (int)MAX_PLAIN_REGIONS, "and so do their integrals");

/* Of the object's weight, for each of the first view and one later template. */
static const float PAST_WEIGHT = 1.0F / 3;

/* Windows of the wrong size count as background, which is what gives the score a peak in scale. */
static const float OFF_SCALE = 1.25F, OFF_SCALE_WEIGHT = 0.075F;

/* The first view is multiplied by moving it this many cells, and resizing it by this share. */
static const float JITTER = 0.6F, SIZE_JITTER = 0.03F;

bool templates_init(Templates *templates, const Window *window)
{
    *templates = (Templates){0};
    bool ready = search_region_init(&templates->newest, window, REACH);
    for (int i = 0; i < COUNT_OF(templates->off_scale); i++)
        ready = ready && search_region_init(&templates->off_scale[i], window, 0);
    for (int i = 0; i < STORED_TEMPLATES; i++)
        ready = ready && search_region_init(&templates->stored[i], window, 0);
    return ready;
}

void templates_clear(Templates *templates)
{
    for (int i = 0; i < STORED_TEMPLATES; i++)
        search_region_clear(&templates->stored[i]);
    for (int i = 0; i < COUNT_OF(templates->off_scale); i++)
        search_region_clear(&templates->off_scale[i]);
    search_region_clear(&templates->newest);
}

void templates_add(Templates *templates, PyramidView view, Pose pose)
{
    search_region_render(&templates->newest, view, pose);
    search_region_render(&templates->off_scale[0], view,
                         (Pose){pose.x, pose.y, pose.cell / OFF_SCALE});
    search_region_render(&templates->off_scale[1], view,
                         (Pose){pose.x, pose.y, pose.cell * OFF_SCALE});
    if (templates->views % STORE_INTERVAL == 0) {
        int64_t turn = templates->views / STORE_INTERVAL;
        int64_t slot = turn == 0 ? 0 : 1 + (turn - 1) % (STORED_TEMPLATES - 1);
        search_region_render(&templates->stored[slot], view, pose);
    }
    templates->views++;
}

static TrainingPatch shifted_patch(Templates *templates, float weight, Random *random)
{
    Shift shift;
    do {
        shift.x = random_below(random, SHIFTS) - REACH;
        shift.y = random_below(random, SHIFTS) - REACH;
    } while (shift.x * shift.x + shift.y * shift.y < MIN_SHIFT);
    return (TrainingPatch){&templates->newest, shift, BACKGROUND, weight};
}

int templates_patches(Templates *templates, Random *random, TrainingPatch patches[MAX_PATCHES])
{
    int64_t turns = 1 + (templates->views - 1) / STORE_INTERVAL;
    int slot = random_below(random, turns < STORED_TEMPLATES ? (int)turns : STORED_TEMPLATES);
    int count = 0;
    patches[count++] = (TrainingPatch){&templates->newest, {0}, OBJECT, 1 - 2 * PAST_WEIGHT};
    patches[count++] = (TrainingPatch){&templates->stored[0], {0}, OBJECT, PAST_WEIGHT};
    patches[count++] = (TrainingPatch){&templates->stored[slot], {0}, OBJECT, PAST_WEIGHT};
    for (int i = 0; i < COUNT_OF(templates->off_scale); i++)
        patches[count++] =
            (TrainingPatch){&templates->off_scale[i], {0}, BACKGROUND, OFF_SCALE_WEIGHT};
    for (int i = 0; i < SHIFTED; i++)
        patches[count++] = shifted_patch(templates, (1 - 2 * OFF_SCALE_WEIGHT) / SHIFTED, random);
    return count;
}

static Pose jittered(Pose pose, Random *random)
{
    pose.x += pose.cell * random_within(random, JITTER);
    pose.y += pose.cell * random_within(random, JITTER);
    pose.cell *= 1 + random_within(random, SIZE_JITTER);
    return pose;
}

int templates_first_patches(Templates *templates, PyramidView view, Pose pose, Random *random,
                            TrainingPatch patches[MAX_PATCHES])
{
    templates->views = 0;
    templates_add(templates, view, pose);
    for (int slot = 1; slot < STORED_TEMPLATES; slot++)
        search_region_render(&templates->stored[slot], view, jittered(pose, random));

    int count = 0;
    for (int slot = 0; slot < STORED_TEMPLATES; slot++) {
        patches[count++] =
            (TrainingPatch){&templates->stored[slot], {0}, OBJECT, 1.0F / STORED_TEMPLATES};
        for (int i = 0; i < FIRST_SHIFTED; i++)
            patches[count++] =
                shifted_patch(templates, 1.0F / STORED_TEMPLATES / FIRST_SHIFTED, random);
    }
    return count;
}
