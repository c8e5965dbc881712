/* A camera with no teacher, whose only labels are the operator's. */
#include "pipeline/student_feed.h"

#include <glib.h>

#include "base/files.h"
#include "pipeline/corrections/crop.h"
#include "pipeline/pipeline.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

enum { COLUMNS = 320, ROWS = 240, FPS = 10 };

static const Box MARKED = {40, 60, 56, 110}, ELSEWHERE = {200, 90, 56, 110}, NOWHERE = {0};

static Model *model;
static Scanner *scanner;
static Pipeline *pipeline;
static Corrections *corrections;
static Error error;
static int frames;

static void start(void)
{
    pipeline_free(pipeline);
    pipeline = pipeline_new(model,
                            &(PipelineSettings){.scene_learner.folder = "learned",
                                                .min_height = DEFAULT_MIN_HEIGHT,
                                                .verify = true,
                                                .track = true,
                                                .corrections = corrections},
                            &error);
    cr_assert(pipeline, "%s", error.message);
}

static void set_up(void)
{
    g_autofree char *path = default_model_path();
    model = model_load(path, &error);
    cr_assert(model, "%s", error.message);
    scanner = scanner_new();
    scratch_enter();
    start();
}

static void clean_up(void)
{
    pipeline_free(pipeline);
    corrections_release(corrections);
    scanner_free(scanner);
    model_free(model);
    scratch_leave();
}

TestSuite(student_feed, .init = set_up, .fini = clean_up);

/* A striped figure that is nothing like a pedestrian, in a room with some furniture. */
static Frame room_with(Box figure)
{
    Frame frame = frame_new(COLUMNS, ROWS);
    frame_paint(&frame, (Box){0, 200, COLUMNS, 40}, 100);
    frame_paint(&frame, (Box){120, 20, 60, 40}, 160);
    for (int stripe = 0; figure.h > 0 && stripe < 4; stripe++)
        frame_paint(
            &frame,
            (Box){figure.x, figure.y + figure.h * (float)stripe / 4, figure.w, figure.h / 4},
            stripe % 2 ? 20 : 235);
    return frame;
}

/* Returns whether the last frame had a track on the figure. */
static bool watch(Box figure, int seconds)
{
    Frame frame = room_with(figure);
    FrameAnalysis analysis = {0};
    for (int i = 0; i < seconds * FPS; i++)
        cr_assert(pipeline_process(pipeline, scanner, &frame, (double)frames++ / FPS, true,
                                   &analysis, &error));
    frame_clear(&frame);
    return analysis.count > 0 && analysis.detections[0].track != NO_TRACK &&
           analysis.detections[0].confidence > DEFAULT_THRESHOLD &&
           box_iou(analysis.detections[0].box, figure) > 0.4F;
}

static bool finds_it_elsewhere(void)
{
    watch(NOWHERE, 8);
    return watch(ELSEWHERE, 1);
}

static UpdateReport run(LearnerCommand command)
{
    UpdateReport report;
    cr_assert(pipeline_update(pipeline, command, NULL, &report, &error));
    return report;
}

/* Takes the reference. */
static void correct(Corrections *changed)
{
    corrections_release(corrections);
    corrections = changed;
    pipeline_offer(pipeline, corrections);
    run(COMMAND_CORRECT);
}

static void learn_the_missed_figure(void)
{
    const Window *window = &model->cascade->window;
    Frame frame = room_with(MARKED);
    Correction item = {.box = MARKED, .label = OBJECT};
    g_autofree uint8_t *sample = g_malloc((size_t)window_size(window));
    cr_assert(crop_sample(model->cascade, &frame, &(UserBox){MARKED, 0, DEFAULT_MIN_HEIGHT},
                          &item.origin, sample, &error));
    frame_clear(&frame);
    corrections = corrections_new(window, 0, NULL, NULL, 0);
    correct(corrections_with(corrections, item, sample));

    cr_assert_eq(run(COMMAND_UPDATE).parts[PART_STUDENT], UPDATE_UNPROVEN,
                 "there is no background to try it on");
    watch(NOWHERE, 35);
    cr_assert_eq(run(COMMAND_UPDATE).parts[PART_STUDENT], UPDATE_KEPT);
}

Test(student_feed, what_was_missed_is_found_elsewhere_until_a_rollback)
{
    cr_assert_not(finds_it_elsewhere());
    learn_the_missed_figure();
    cr_expect(finds_it_elsewhere());
    cr_expect_eq(run(COMMAND_ROLL_BACK).outcome, UPDATE_ROLLED_BACK);
    cr_expect_not(finds_it_elsewhere());
}

Test(student_feed, cascades_and_examples_outlast_a_restart_but_not_a_reset)
{
    learn_the_missed_figure();
    start();
    cr_expect(g_file_test("learned/examples", G_FILE_TEST_EXISTS));
    cr_expect(finds_it_elsewhere());
    cr_expect_eq(run(COMMAND_RESET).outcome, UPDATE_RESET);
    cr_expect_not(g_file_test("learned/examples", G_FILE_TEST_EXISTS));
    cr_expect_not(finds_it_elsewhere());
}

Test(student_feed, a_withdrawn_correction_is_unlearned)
{
    learn_the_missed_figure();
    correct(corrections_without(corrections, 0));
    cr_expect_eq(run(COMMAND_UPDATE).parts[PART_STUDENT], UPDATE_KEPT);
    cr_expect_not(finds_it_elsewhere());
}
