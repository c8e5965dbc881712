#include "pipeline/stillness.h"

#include <math.h>
#include <string.h>

#include "detector/background.h"

/* Three rolling scans. They are repeated now and then, in case small changes have added up. */
static const double STILL_SECONDS = 3;
static const double REPEAT_SECONDS = 60;

/* A change covers this much of a square as tall as the smallest object: a quarter of a person. In a
 * small picture the teacher finds objects that are this share of its height. */
static const float CHANGED_AREA = 0.08F;
static const float SMALLEST_SHARE = 0.1F;

/* A change of less of the picture, this many seconds after the last, is like the tick of a camera's
 * clock, and does not end stillness. */
static const float TICK_SHARE = 0.005F;
static const double TICK_GAP = 0.7;

/* Between frames further apart, no track may last to say that someone is standing there. */
static const double LONGEST_GAP = 1.5;

void stillness_clear(Stillness *stillness)
{
    buffer_release(&stillness->reference);
}

static uint8_t *reference_row(const Stillness *stillness, int y)
{
    return (uint8_t *)stillness->reference.data + (ptrdiff_t)y * stillness->width;
}

/* Stops counting once there are more than `most`. */
static float count_changed(const Stillness *stillness, const Plane *now, int tolerance, float most)
{
    if (now->width != stillness->width || now->height != stillness->height)
        return INFINITY;
    int changed = 0;
    for (int y = 0; y < now->height && (float)changed <= most; y++)
        changed +=
            count_differing(plane_row(now, y), reference_row(stillness, y), now->width, tolerance);
    return (float)changed;
}

bool stillness_update(Stillness *stillness, const Brightness *brightness, int tolerance,
                      int min_height, double seconds)
{
    if (seconds - stillness->updated_at > LONGEST_GAP)
        stillness_disturb(stillness, seconds);
    stillness->updated_at = seconds;

    const Plane *now = &brightness->plane;
    float side = fminf((float)min_height / brightness->cell, SMALLEST_SHARE * (float)now->height);
    float least = CHANGED_AREA * side * side, tick = least;
    if (!stillness->changed && seconds - stillness->changed_at >= TICK_GAP)
        tick = fmaxf(TICK_SHARE * (float)(now->width * now->height), least);
    float cells = count_changed(stillness, now, tolerance, tick);
    stillness->changed = cells > least;
    if (!stillness->changed)
        return true;
    if (cells > tick)
        stillness_disturb(stillness, seconds);
    if (!buffer_reserve(&stillness->reference, (size_t)now->width * (size_t)now->height))
        return false;
    stillness->width = now->width;
    stillness->height = now->height;
    stillness->changed_at = seconds;
    for (int y = 0; y < now->height; y++)
        memcpy(reference_row(stillness, y), plane_row(now, y), (size_t)now->width);
    return true;
}

void stillness_disturb(Stillness *stillness, double seconds)
{
    stillness->since = seconds;
}

bool stillness_holds(const Stillness *stillness, double seconds)
{
    return fmod(seconds - stillness->since, REPEAT_SECONDS) >= STILL_SECONDS;
}
