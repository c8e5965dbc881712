#include "tracker/follow/templates.h"

#include "base/numbers.h"

enum {
    VIEWS_PER_PAGE = 10, /* so that the ring spans a few seconds */
    SHIFTED = 5,         /* background lessons in an update, whose time they mostly set */
    FIRST_SHIFTED = 16,  /* for each page, in the first training */
    LEAST_SHIFT = 5,     /* squared cells; a window any nearer still holds the object */
};

_Static_assert((1 + FIRST_SHIFTED) * TEMPLATES_PAGES <= MAX_LESSONS, "the first lessons fit");

/* Of the object's weight, for each of the first view and one later page. */
static const float PAST_WEIGHT = 1.0F / 3;

/* Windows of the wrong size count as background, which is what gives the score a peak in scale. */
static const float MISSIZE = 1.25F, MISSIZED_WEIGHT = 0.075F;

/* The first view is multiplied by moving it this many cells, and resizing it by this share. */
static const float JITTER = 0.6F, SIZE_JITTER = 0.03F;

bool templates_init(Templates *templates, const Window *window)
{
    *templates = (Templates){0};
    bool ready = search_region_init(&templates->newest, window, REACH);
    for (int i = 0; i < COUNT_OF(templates->missized); i++)
        ready = ready && search_region_init(&templates->missized[i], window, 0);
    for (int i = 0; i < TEMPLATES_PAGES; i++)
        ready = ready && search_region_init(&templates->pages[i], window, 0);
    return ready;
}

void templates_clear(Templates *templates)
{
    for (int i = 0; i < TEMPLATES_PAGES; i++)
        search_region_clear(&templates->pages[i]);
    for (int i = 0; i < COUNT_OF(templates->missized); i++)
        search_region_clear(&templates->missized[i]);
    search_region_clear(&templates->newest);
}

void templates_add(Templates *templates, PyramidView frame, Pose pose)
{
    search_region_render(&templates->newest, frame, pose);
    search_region_render(&templates->missized[0], frame,
                         (Pose){pose.x, pose.y, pose.cell / MISSIZE});
    search_region_render(&templates->missized[1], frame,
                         (Pose){pose.x, pose.y, pose.cell * MISSIZE});
    if (templates->views % VIEWS_PER_PAGE == 0) {
        int64_t turn = templates->views / VIEWS_PER_PAGE;
        int64_t page = turn == 0 ? 0 : 1 + (turn - 1) % (TEMPLATES_PAGES - 1);
        search_region_render(&templates->pages[page], frame, pose);
    }
    templates->views++;
}

static TrainingPatch shifted_lesson(Templates *templates, float weight, Random *random)
{
    Shift shift;
    do {
        shift.x = random_below(random, SHIFTS) - REACH;
        shift.y = random_below(random, SHIFTS) - REACH;
    } while (shift.x * shift.x + shift.y * shift.y < LEAST_SHIFT);
    return (TrainingPatch){&templates->newest, shift, BACKGROUND, weight};
}

int templates_lessons(Templates *templates, Random *random, TrainingPatch lessons[MAX_LESSONS])
{
    int64_t turns = 1 + (templates->views - 1) / VIEWS_PER_PAGE;
    int page = random_below(random, turns < TEMPLATES_PAGES ? (int)turns : TEMPLATES_PAGES);
    int count = 0;
    lessons[count++] = (TrainingPatch){&templates->newest, {0}, OBJECT, 1 - 2 * PAST_WEIGHT};
    lessons[count++] = (TrainingPatch){&templates->pages[0], {0}, OBJECT, PAST_WEIGHT};
    lessons[count++] = (TrainingPatch){&templates->pages[page], {0}, OBJECT, PAST_WEIGHT};
    for (int i = 0; i < COUNT_OF(templates->missized); i++)
        lessons[count++] =
            (TrainingPatch){&templates->missized[i], {0}, BACKGROUND, MISSIZED_WEIGHT};
    for (int i = 0; i < SHIFTED; i++)
        lessons[count++] = shifted_lesson(templates, (1 - 2 * MISSIZED_WEIGHT) / SHIFTED, random);
    return count;
}

static Pose jittered(Pose pose, Random *random)
{
    pose.x += pose.cell * random_within(random, JITTER);
    pose.y += pose.cell * random_within(random, JITTER);
    pose.cell *= 1 + random_within(random, SIZE_JITTER);
    return pose;
}

int templates_first_lessons(Templates *templates, PyramidView frame, Pose pose, Random *random,
                            TrainingPatch lessons[MAX_LESSONS])
{
    templates->views = 0;
    templates_add(templates, frame, pose);
    for (int page = 1; page < TEMPLATES_PAGES; page++)
        search_region_render(&templates->pages[page], frame, jittered(pose, random));

    int count = 0;
    for (int page = 0; page < TEMPLATES_PAGES; page++) {
        lessons[count++] =
            (TrainingPatch){&templates->pages[page], {0}, OBJECT, 1.0F / TEMPLATES_PAGES};
        for (int i = 0; i < FIRST_SHIFTED; i++)
            lessons[count++] =
                shifted_lesson(templates, 1.0F / TEMPLATES_PAGES / FIRST_SHIFTED, random);
    }
    return count;
}
