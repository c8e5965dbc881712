/* A dark block walks across a grey picture, past a mark that the detector keeps finding. */
#include "tracker/witness.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"

enum { WALKER, MARK };

static Model model;
static Tracker *tracker;
static Scenery scenery;
static Testimony testimony;
static Knowledge knowledge = {.perspective = {.base = 0.5F, .tolerance = 0.2F}};
static int frames;

static void set_up(void)
{
    model.cascade = cascade_random(&UPRIGHT_WINDOW, 8, 0, &(Random){0});
    for (int b = 0; b < VERIFIER_BLOCKS; b++)
        model.verifier[b] = (Block){.corners = {0, 0, 4, 4}};
    tracker = tracker_new(&model);
}

static void clean_up(void)
{
    scenery_clear(&scenery);
    tracker_free(tracker);
    cascade_release(model.cascade);
}

TestSuite(witness, .init = set_up, .fini = clean_up);

static void play(double seconds, float mark_strength, uint8_t shade)
{
    for (int end = frames + (int)(seconds * 10); frames < end; frames++) {
        Observation seen[] = {
            [WALKER] = {.box = {20 + 8.0F * (float)frames, 40, 36, 100}, .strength = 6},
            [MARK] = {.box = {1500, 40, 36, 100}, .strength = mark_strength}};
        Frame frame = frame_new(1600, 200);
        frame_paint(&frame, (Box){0, 0, 1600, 200}, shade);
        frame_paint(&frame, seen[WALKER].box, 30);
        Brightness brightness = {frame.y, 1};
        Scene scene = {0.1 * frames, 1600, 200, .observations = seen, .count = 2};

        cr_assert(scenery_begin(&scenery, &brightness, scene.seconds));
        for (int o = 0; o < scene.count; o++)
            seen[o].silhouette = scenery_silhouette(&scenery, seen[o].box);
        tracker_step(tracker, &scene, &(Detections){0});
        witness_testify(&scenery, tracker, &scene, &testimony);
        for (int i = 0; i < testimony.footprint_count; i++)
            scenery_check(&scenery, &knowledge.perspective, testimony.footprints[i]);
        scenery_end(&scenery, &brightness, tracker, scene.seconds);
        frame_clear(&frame);
    }
}

Test(witness, a_walker_is_an_object_and_a_faint_fixture_is_background)
{
    play(2, 0, 128);
    cr_assert_eq(testimony.exhibit_count, 2);
    cr_expect_eq(testimony.exhibits[WALKER].verdict, VERDICT_OBJECT);
    cr_expect_eq(testimony.exhibits[MARK].verdict, VERDICT_BACKGROUND);
    cr_assert_eq(testimony.footprint_count, 1);
    cr_expect_float_eq(testimony.footprints[0].height, 0.5, 1e-6);
}

Test(witness, someone_who_stood_there_from_the_start_is_not_background)
{
    play(2, 6, 128);
    cr_assert_eq(testimony.exhibit_count, 2);
    cr_expect_eq(testimony.exhibits[MARK].verdict, VERDICT_AMBIGUOUS);
}

Test(witness, says_nothing_until_the_background_has_formed)
{
    play(0.5, 0, 128);
    cr_expect_eq(testimony.exhibit_count, 0);
}

Test(witness, a_light_switch_silences_it_and_the_perspective_for_a_while)
{
    play(4, 0, 128);
    cr_assert(scenery_perspective(&scenery, &knowledge));
    play(1, 0, 200);
    cr_expect_eq(testimony.exhibit_count, 0);
    cr_expect_null(scenery_perspective(&scenery, &knowledge));
    play(10, 0, 200);
    cr_expect_eq(testimony.exhibit_count, 2);
    cr_expect(scenery_perspective(&scenery, &knowledge));
}

Test(witness, walkers_of_the_wrong_size_switch_the_perspective_off)
{
    play(4, 0, 128);
    knowledge.perspective.base = 0.2F;
    play(2, 0, 128);
    cr_expect_null(scenery_perspective(&scenery, &knowledge));
}
