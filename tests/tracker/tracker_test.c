/* Synthetic observations of people crossing a 1000x500 picture, at 5 and 30 frames a second. */
#include "tracker/tracker.h"

#include <criterion/criterion.h>
#include <math.h>

#include "tests/support/synthetic.h"

enum { STRONG = 6, WEAK = -2, RED = 200, BLUE = 60 };

static Model model;
static Tracker *tracker;
static Detection found[MAX_DETECTIONS];
static int found_count;
static double now, step;
static Random random_state;

static void set_up(void)
{
    model.cascade = cascade_random(&UPRIGHT_WINDOW, 8, 0, &random_state);
    tracker = tracker_new(&model, "person");
}

static void clean_up(void)
{
    tracker_free(tracker);
    cascade_release(model.cascade);
}

TestSuite(tracker, .init = set_up, .fini = clean_up);

#define AT_BOTH_RATES(name)                                                                        \
    static void name(void);                                                                        \
    Test(tracker, name##_at_5_fps)                                                                 \
    {                                                                                              \
        step = 1.0 / 5;                                                                            \
        name();                                                                                    \
    }                                                                                              \
    Test(tracker, name##_at_30_fps)                                                                \
    {                                                                                              \
        step = 1.0 / 30;                                                                           \
        name();                                                                                    \
    }                                                                                              \
    static void name(void)

static Observation person(double x, float score, float colour)
{
    Observation seen = {.box = {(float)x, 200, 36, 100}, .score = score};
    for (int band = 0; band < APPEARANCE_BANDS; band++)
        seen.appearance.colours[band][2] = colour;
    return seen;
}

static void show(const Observation *observations, int count)
{
    TrackerInput input = {now, 1000, 500, .observations = observations, .count = count};
    found_count = tracker_step(tracker, &input, found);
    now += step;
}

/* Someone who walks right at 80 pixels a second is seen until then. */
static void walk(double until, float score, float colour)
{
    while (now < until)
        show((Observation[]){person(100 + 80 * now, score, colour)}, 1);
}

static void hide(double until)
{
    while (now < until)
        show(NULL, 0);
}

AT_BOTH_RATES(a_walker_gets_one_identity_within_a_second)
{
    walk(0.8, STRONG, RED);
    while (now < 6) {
        cr_assert(found_count == 1 && found[0].track == 1);
        walk(now + step / 2, STRONG, RED);
    }
    cr_expect_float_eq(found[0].box.x, 100 + 80 * (now - step), 1);
}

AT_BOTH_RATES(a_person_whom_both_cascades_see_may_change_height)
{
    walk(2, STRONG, RED);
    while (now < 4) {
        Observation taller = person(100 + 80 * now, STRONG, RED);
        taller.box.h = 145;
        taller.agreed = true;
        show(&taller, 1);
        cr_assert(found_count == 1 && found[0].track == 1);
    }
    cr_expect_float_eq(found[0].box.h, 145, 10);
}

AT_BOTH_RATES(a_stray_hit_is_never_confirmed_however_strong)
{
    for (int i = 0; i < 5; i++) {
        show((Observation[]){person(300, 100, RED)}, 1);
        cr_assert(found_count == 1 && found[0].track == NO_TRACK);
        hide(now + 1);
        cr_assert_eq(found_count, 0);
    }
}

AT_BOTH_RATES(weak_detections_continue_a_track_but_start_none)
{
    walk(2, WEAK, RED);
    cr_expect_eq(found[0].track, NO_TRACK);
    walk(4, STRONG, RED);
    walk(8, WEAK, RED);
    cr_expect(found_count == 1 && found[0].track == 1);
}

AT_BOTH_RATES(a_missed_walker_coasts_and_fades)
{
    walk(3, STRONG, RED);
    float seen = found[0].confidence;
    hide(3.5);
    cr_assert_eq(found_count, 1);
    cr_expect_float_eq(found[0].box.x, 100 + 80 * (now - step), 3);
    cr_expect_lt(found[0].confidence, seen);
    hide(7);
    cr_expect_eq(found_count, 0);
}

AT_BOTH_RATES(the_same_appearance_is_reidentified_after_an_occlusion)
{
    walk(2, STRONG, RED);
    hide(5);
    walk(6, STRONG, RED);
    cr_expect(found_count == 1 && found[0].track == 1);
}

AT_BOTH_RATES(another_appearance_is_another_person)
{
    walk(2, STRONG, RED);
    hide(5);
    walk(6, STRONG, BLUE);
    cr_expect(found_count == 1 && found[0].track == 2);
}

AT_BOTH_RATES(people_who_cross_keep_their_identities)
{
    while (now < 6) {
        double apart = 480 - 160 * now;
        Observation both[] = {person(100 + 80 * now, STRONG, RED),
                              person(580 - 80 * now, STRONG - 1, BLUE)};
        show(both, fabs(apart) < 30 ? 1 : 2);
    }
    cr_assert_eq(found_count, 2);
    for (int i = 0; i < 2; i++)
        cr_expect_eq(found[i].track, found[i].box.x > 340 ? 1 : 2);
}

AT_BOTH_RATES(boxes_and_confidence_are_steadier_than_the_detector)
{
    double raw = 0, smoothed = 0;
    while (now < 10) {
        double truth = 100 + 80 * now, noise = random_within(&random_state, 6);
        show((Observation[]){person(truth + noise, random_chance(&random_state, 0.1F) ? 0 : STRONG,
                                    RED)},
             1);
        if (now > 2) {
            raw += fabs(noise);
            smoothed += fabs(found[0].box.x - truth);
            cr_assert_gt(found[0].confidence, 0.6);
        }
    }
    cr_expect_lt(smoothed, 0.9 * raw);
}

Test(tracker, a_frame_full_of_detections_stays_within_bounds_and_in_order)
{
    step = 0.1;
    for (int frame = 0; frame < 20; frame++) {
        Observation crowd[MAX_DETECTIONS];
        for (int i = 0; i < MAX_DETECTIONS; i++)
            crowd[i] = person(random_between(&random_state, 0, 5000),
                              random_within(&random_state, 8), RED);
        show(crowd, MAX_DETECTIONS);
        cr_assert_eq(found_count, MAX_DETECTIONS);
        for (int i = 1; i < found_count; i++)
            cr_assert_geq(found[i - 1].confidence, found[i].confidence);
    }
}

Test(tracker, a_new_picture_size_ends_every_track)
{
    step = 0.1;
    walk(2, STRONG, RED);
    found_count =
        tracker_step(tracker, &(TrackerInput){.seconds = now, .width = 500, .height = 400}, found);
    cr_expect_eq(found_count, 0);
}

Test(tracker, a_miss_is_a_miss_even_if_no_time_has_passed)
{
    show((Observation[]){person(300, STRONG, RED)}, 1);
    show(NULL, 0);
    cr_expect_eq(found_count, 0);
}

AT_BOTH_RATES(the_prior_neither_confirms_a_track_nor_prevents_it)
{
    for (int i = 0; i < 30; i++) {
        Observation both[] = {person(100, 2, RED), person(600, STRONG, RED)};
        both[0].prior = 3;
        both[1].prior = -2;
        show(both, 2);
    }
    cr_assert_eq(found_count, 2);
    for (int i = 0; i < found_count; i++)
        cr_expect_eq(found[i].track != NO_TRACK, found[i].box.x > 300);
}
