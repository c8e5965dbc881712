#include "daemon/events/track_origins.h"

#include <criterion/criterion.h>

static const char PERSON[] = "person";
static const Detection NEARER = {{100, 100, 100, 300}, 1, 1, PERSON};

static Detection at(float x, int track)
{
    return (Detection){{x, 100, 50, 150}, 1, track, PERSON};
}

/* The left side of where it came from. */
static float step(GArray *origins, double seconds, Detection detection)
{
    Box from[2];
    track_origins_step(origins, (Detection[]){NEARER, detection}, 2, seconds, from);
    return from[1].x;
}

/* Someone is seen at `last` less 10 and at `last`, and later a new track appears. */
static float origin_after(float last, int track, double seconds, Detection appearing)
{
    g_autoptr(GArray) origins = track_origins_new();
    step(origins, 0, at(last - 10, track));
    step(origins, 0.1, at(last, track));
    return step(origins, seconds, appearing);
}

Test(track_origins, one_who_comes_out_from_behind_another_is_the_one_who_went_in)
{
    cr_expect_eq(origin_after(70, 2, 3, at(180, 3)), 70);
    cr_expect_eq(origin_after(70, NO_TRACK, 3, at(180, 3)), 60);
}

Test(track_origins, both_must_be_behind_another)
{
    cr_expect_eq(origin_after(40, 2, 3, at(180, 3)), 180);
    cr_expect_eq(origin_after(70, 2, 3, at(210, 3)), 210);
}

Test(track_origins, they_must_be_alike_and_within_a_walk)
{
    cr_expect_eq(origin_after(70, 2, 0.2, at(180, 3)), 180);
    cr_expect_eq(origin_after(70, 2, 9, at(180, 3)), 180);
    cr_expect_eq(origin_after(70, 2, 3, (Detection){{180, 150, 50, 100}, 1, 3, PERSON}), 180);
    cr_expect_eq(origin_after(70, 2, 3, (Detection){at(180, 3).box, 1, 3, "dog"}), 180);
}

Test(track_origins, an_origin_serves_one_detection_of_one_track)
{
    g_autoptr(GArray) origins = track_origins_new();
    step(origins, 0, at(60, 2));
    step(origins, 0.1, at(70, 2));
    cr_expect_eq(step(origins, 3, at(180, 3)), 70);
    cr_expect_eq(step(origins, 3.1, at(210, 3)), 210);
    cr_expect_eq(step(origins, 3.2, at(80, 4)), 80);
}
