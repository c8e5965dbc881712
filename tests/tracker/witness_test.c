/* A dark block walks across a grey picture, past a mark that the detector keeps finding. */
#include "tracker/witness.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"

enum { WALKER, MARK };

static Model model;
static Tracker *tracker;
static Pyramid *pyramid;
static Background background;
static Verdict verdicts[SCANNER_MAX_FINDS];

static void set_up(void)
{
    model.cascade = cascade_random(&UPRIGHT_WINDOW, 8, 0, &(Random){0});
    for (int b = 0; b < VERIFIER_BLOCKS; b++)
        model.verifier[b] = (Block){.corners = {0, 0, 4, 4}};
    tracker = tracker_new(&model);
    pyramid = pyramid_new(kernels_select());
}

static void clean_up(void)
{
    background_clear(&background);
    pyramid_free(pyramid);
    tracker_free(tracker);
    cascade_free(model.cascade);
}

TestSuite(witness, .init = set_up, .fini = clean_up);

/* Plays two seconds. Returns the number of verdicts on the last frame, which is this bright. */
static int play(float mark_strength, uint8_t last_brightness)
{
    int count = 0;
    for (int i = 0; i <= 20; i++) {
        Observation seen[] = {
            [WALKER] = {.box = {20 + 8.0F * (float)i, 40, 36, 100}, .strength = 6},
            [MARK] = {.box = {340, 40, 36, 100}, .strength = mark_strength}};
        Frame frame = frame_new(400, 200);
        frame_paint(&frame, (Box){0, 0, 400, 200}, i < 20 ? 128 : last_brightness);
        frame_paint(&frame, seen[WALKER].box, 30);
        cr_assert(pyramid_load(pyramid, &frame, 0, 0));
        frame_clear(&frame);

        Scene scene = {0.1 * i, 400, 200, {pyramid, 4, 4}, seen, 2};
        Detections detections;
        tracker_step(tracker, &scene, &detections);
        count = witness_judge(&background, tracker, &scene, verdicts);
    }
    return count;
}

Test(witness, a_walker_is_an_object_and_a_faint_fixture_is_background)
{
    cr_assert_eq(play(0, 128), 2);
    cr_expect_eq(verdicts[WALKER], VERDICT_OBJECT);
    cr_expect_eq(verdicts[MARK], VERDICT_BACKGROUND);
}

Test(witness, someone_who_stood_there_from_the_start_is_not_background)
{
    cr_assert_eq(play(6, 128), 2);
    cr_expect_eq(verdicts[MARK], VERDICT_AMBIGUOUS);
}

Test(witness, says_nothing_when_the_whole_picture_changes)
{
    cr_expect_eq(play(0, 200), 0);
}
