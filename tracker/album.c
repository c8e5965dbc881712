#include "tracker/album.h"

#include "detector/numbers.h"

enum {
    VIEWS_PER_PAGE = 10, /* so that the ring spans a few seconds */
    SHIFTED = 5,         /* background lessons in an update, whose time they mostly set */
    FIRST_SHIFTED = 16,  /* for each page, in the first training */
    LEAST_SHIFT = 5,     /* squared cells; a window any nearer still holds the object */
};

_Static_assert((1 + FIRST_SHIFTED) * ALBUM_PAGES <= MAX_LESSONS, "the first lessons fit");

/* Of the object's weight, for each of the first view and one later page. */
static const float PAST_WEIGHT = 1.0F / 3;

/* Windows of the wrong size count as background, which is what gives the score a peak in scale. */
static const float MISSIZE = 1.25F, MISSIZED_WEIGHT = 0.075F;

/* The first view is multiplied by moving it this many cells, and resizing it by this share. */
static const float JITTER = 0.6F, SIZE_JITTER = 0.03F;

bool album_init(Album *album, const Window *window)
{
    *album = (Album){0};
    bool ready = neighbourhood_init(&album->newest, window, REACH);
    for (int i = 0; i < COUNT_OF(album->missized); i++)
        ready = ready && neighbourhood_init(&album->missized[i], window, 0);
    for (int i = 0; i < ALBUM_PAGES; i++)
        ready = ready && neighbourhood_init(&album->pages[i], window, 0);
    return ready;
}

void album_clear(Album *album)
{
    for (int i = 0; i < ALBUM_PAGES; i++)
        neighbourhood_clear(&album->pages[i]);
    for (int i = 0; i < COUNT_OF(album->missized); i++)
        neighbourhood_clear(&album->missized[i]);
    neighbourhood_clear(&album->newest);
}

void album_add(Album *album, Scanned frame, Pose pose)
{
    neighbourhood_render(&album->newest, frame, pose);
    neighbourhood_render(&album->missized[0], frame, (Pose){pose.x, pose.y, pose.cell / MISSIZE});
    neighbourhood_render(&album->missized[1], frame, (Pose){pose.x, pose.y, pose.cell * MISSIZE});
    if (album->views % VIEWS_PER_PAGE == 0) {
        int64_t turn = album->views / VIEWS_PER_PAGE;
        int64_t page = turn == 0 ? 0 : 1 + (turn - 1) % (ALBUM_PAGES - 1);
        neighbourhood_render(&album->pages[page], frame, pose);
    }
    album->views++;
}

static Lesson shifted_lesson(Album *album, float weight, Random *random)
{
    Shift shift;
    do {
        shift.x = random_below(random, SHIFTS) - REACH;
        shift.y = random_below(random, SHIFTS) - REACH;
    } while (shift.x * shift.x + shift.y * shift.y < LEAST_SHIFT);
    return (Lesson){&album->newest, shift, BACKGROUND, weight};
}

int album_lessons(Album *album, Random *random, Lesson lessons[MAX_LESSONS])
{
    int64_t turns = 1 + (album->views - 1) / VIEWS_PER_PAGE;
    int page = random_below(random, turns < ALBUM_PAGES ? (int)turns : ALBUM_PAGES);
    int count = 0;
    lessons[count++] = (Lesson){&album->newest, {0}, OBJECT, 1 - 2 * PAST_WEIGHT};
    lessons[count++] = (Lesson){&album->pages[0], {0}, OBJECT, PAST_WEIGHT};
    lessons[count++] = (Lesson){&album->pages[page], {0}, OBJECT, PAST_WEIGHT};
    for (int i = 0; i < COUNT_OF(album->missized); i++)
        lessons[count++] = (Lesson){&album->missized[i], {0}, BACKGROUND, MISSIZED_WEIGHT};
    for (int i = 0; i < SHIFTED; i++)
        lessons[count++] = shifted_lesson(album, (1 - 2 * MISSIZED_WEIGHT) / SHIFTED, random);
    return count;
}

static Pose jittered(Pose pose, Random *random)
{
    pose.x += pose.cell * random_within(random, JITTER);
    pose.y += pose.cell * random_within(random, JITTER);
    pose.cell *= 1 + random_within(random, SIZE_JITTER);
    return pose;
}

int album_first_lessons(Album *album, Scanned frame, Pose pose, Random *random,
                        Lesson lessons[MAX_LESSONS])
{
    album->views = 0;
    album_add(album, frame, pose);
    for (int page = 1; page < ALBUM_PAGES; page++)
        neighbourhood_render(&album->pages[page], frame, jittered(pose, random));

    int count = 0;
    for (int page = 0; page < ALBUM_PAGES; page++) {
        lessons[count++] = (Lesson){&album->pages[page], {0}, OBJECT, 1.0F / ALBUM_PAGES};
        for (int i = 0; i < FIRST_SHIFTED; i++)
            lessons[count++] = shifted_lesson(album, 1.0F / ALBUM_PAGES / FIRST_SHIFTED, random);
    }
    return count;
}
