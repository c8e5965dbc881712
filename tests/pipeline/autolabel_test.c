/* A dark block walks across a grey picture, past a mark that the detector keeps finding. */
#include "pipeline/autolabel.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"

enum { WALKER, MARK };

static Model model;
static Tracker *tracker;
static SceneMonitor scene_monitor;
static AutoLabels auto_labels;
static SceneModel scene_model = {.perspective = {.base = 0.5F, .tolerance = 0.2F}};
static int frames;

static void set_up(void)
{
    model.cascade = cascade_random(&UPRIGHT_WINDOW, 8, 0, &(Random){0});
    for (int b = 0; b < VERIFIER_BLOCKS; b++)
        model.verifier[b] = (HogBlock){.corners = {0, 0, 4, 4}};
    tracker = tracker_new(&model, "person");
}

static void clean_up(void)
{
    scene_monitor_clear(&scene_monitor);
    tracker_free(tracker);
    cascade_release(model.cascade);
}

TestSuite(autolabel, .init = set_up, .fini = clean_up);

static void play(double seconds, float mark_score, uint8_t shade)
{
    for (int end = frames + (int)(seconds * 10); frames < end; frames++) {
        Observation seen[] = {
            [WALKER] = {.box = {20 + 8.0F * (float)frames, 40, 36, 100}, .score = 6},
            [MARK] = {.box = {1500, 40, 36, 100}, .score = mark_score}};
        Frame frame = frame_new(1600, 200);
        frame_paint(&frame, (Box){0, 0, 1600, 200}, shade);
        frame_paint(&frame, seen[WALKER].box, 30);
        Brightness brightness = {frame.y, 1};
        TrackerInput input = {0.1 * frames, 1600, 200, .observations = seen, .count = 2};

        cr_assert(scene_monitor_begin(&scene_monitor, &brightness, input.seconds));
        for (int o = 0; o < input.count; o++)
            seen[o].foreground = scene_monitor_foreground(&scene_monitor, seen[o].box);
        tracker_step(tracker, &input, (Detection[MAX_DETECTIONS]){0});
        autolabel_frame(&scene_monitor, tracker, &input, &auto_labels);
        for (int i = 0; i < auto_labels.height_count; i++)
            scene_monitor_fit_perspective(&scene_monitor, &scene_model.perspective,
                                          auto_labels.heights[i]);
        scene_monitor_end(&scene_monitor, &brightness, tracker, input.seconds);
        frame_clear(&frame);
    }
}

Test(autolabel, a_walker_is_an_object_and_a_faint_fixture_is_background)
{
    play(2, 0, 128);
    cr_assert_eq(auto_labels.window_count, 2);
    cr_expect_eq(auto_labels.windows[WALKER].label, LABEL_OBJECT);
    cr_expect_eq(auto_labels.windows[MARK].label, LABEL_BACKGROUND);
    cr_assert_eq(auto_labels.height_count, 1);
    cr_expect_float_eq(auto_labels.heights[0].height, 0.5, 1e-6);
}

Test(autolabel, someone_who_stood_there_from_the_start_is_not_background)
{
    play(2, 6, 128);
    cr_assert_eq(auto_labels.window_count, 2);
    cr_expect_eq(auto_labels.windows[MARK].label, LABEL_AMBIGUOUS);
}

Test(autolabel, labels_nothing_until_the_background_has_formed)
{
    play(0.5, 0, 128);
    cr_expect_eq(auto_labels.window_count, 0);
}

Test(autolabel, a_global_change_pauses_labels_and_the_perspective)
{
    play(4, 0, 128);
    cr_assert(scene_monitor_perspective(&scene_monitor, &scene_model));
    play(1, 0, 200);
    cr_expect_eq(auto_labels.window_count, 0);
    cr_expect_null(scene_monitor_perspective(&scene_monitor, &scene_model));
    play(10, 0, 200);
    cr_expect_eq(auto_labels.window_count, 2);
    cr_expect(scene_monitor_perspective(&scene_monitor, &scene_model));
}

Test(autolabel, walkers_of_the_wrong_size_switch_the_perspective_off)
{
    play(4, 0, 128);
    scene_model.perspective.base = 0.2F;
    play(2, 0, 128);
    cr_expect_null(scene_monitor_perspective(&scene_monitor, &scene_model));
}
