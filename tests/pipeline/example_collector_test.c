/* When a track that no teacher judges becomes a static object, at 10 frames a second. */
#include "pipeline/example_collector.h"

#include <criterion/criterion.h>

#include "learner/scene/static_objects.h"
#include "tests/support/synthetic.h"

enum { COLUMNS = 640, ROWS = 320, CELL = 4, FPS = 10, CAPACITY = 8, MINUTE = 60 };

static const Observation FAINT = {.box = {100, 100, 40, 120}, .score = 3.2F};
static const Observation STRONG = {.box = {100, 100, 40, 120}, .score = 6};
static const Observation FOREGROUND = {
    .box = {100, 100, 40, 120}, .score = 3.2F, .foreground = {{200, 200, 200, 200}}};

static Model model;
static Tracker *tracker;
static Frame picture;
static Background still, changed;
static ExampleCollector collector;
static double now;

static void set_up(void)
{
    model.cascade = cascade_random(&UPRIGHT_WINDOW, 8, 0, &(Random){0});
    tracker = tracker_new(&model, "person");
    collector = (ExampleCollector){
        .model = &model, .static_evidence = reservoir_new(sizeof(StaticEvidence), CAPACITY)};
    picture = frame_new(COLUMNS / CELL, ROWS / CELL);
    Brightness brightness = {picture.y, CELL};
    frame_paint(&picture, frame_box(&picture), 50);
    cr_assert(background_compare(&still, &brightness, 0));
    cr_assert(background_compare(&changed, &brightness, 0));
    frame_paint(&picture, frame_box(&picture), 200);
    cr_assert(background_compare(&changed, &brightness, 1));
}

static void clean_up(void)
{
    background_clear(&changed);
    background_clear(&still);
    frame_clear(&picture);
    reservoir_free(collector.static_evidence);
    tracker_free(tracker);
    cascade_release(model.cascade);
}

TestSuite(example_collector, .init = set_up, .fini = clean_up);

/* Whether anything was taken for a static object in that time. */
static bool becomes_static(const Observation *seen, int count, const Background *recent,
                           int seconds)
{
    for (int i = 0; i < seconds * FPS; i++) {
        now += 1.0 / FPS;
        TrackerInput input = {
            now, COLUMNS, ROWS, .observations = seen, .count = count, .recent = recent};
        Detection found[MAX_DETECTIONS];
        tracker_step(tracker, &input, found);
        cr_assert(example_collector_add_frame(&collector,
                                              &(CollectedFrame){&input, tracker, .usual = &still}));
    }
    return reservoir_take(collector.static_evidence, 0)->count > 0;
}

Test(example_collector, a_faint_thing_that_never_stirs_is_soon_static)
{
    cr_assert_not(becomes_static(&FAINT, 1, &still, 10));
    cr_assert(becomes_static(&FAINT, 1, &still, 10));
}

Test(example_collector, a_change_of_light_does_not_put_that_off)
{
    cr_assert(becomes_static(&FOREGROUND, 1, &still, 20));
}

Test(example_collector, a_strong_one_takes_half_an_hour)
{
    cr_assert_not(becomes_static(&STRONG, 1, &still, 29 * MINUTE));
    cr_assert(becomes_static(&STRONG, 1, &still, 2 * MINUTE));
}

Test(example_collector, someone_faint_who_has_stirred_may_stand_still)
{
    cr_assert_not(becomes_static(&FOREGROUND, 1, &changed, 2));
    cr_assert_not(becomes_static(&FAINT, 1, &still, 10 * MINUTE));
}

Test(example_collector, so_may_someone_faint_in_a_crowd)
{
    Observation crowd[] = {FAINT, STRONG, STRONG, STRONG};
    for (int i = 1; i < 4; i++)
        crowd[i].box.x += 100 * (float)i;
    cr_assert_not(becomes_static(crowd, 4, &still, 10 * MINUTE));
}
