#include "dataset/eval_detections.h"

#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/mot_rows.h"

#define TOLERANCE 1e-9

static EvalSettings settings = {.first = 1, .min_height = 50, .aspect = 0.41f};
static DetectionScore result;
static Error error;

static void clean_up(void)
{
    detection_score_clear(&result);
}

TestSuite(eval_detections, .fini = clean_up);

static MotRow at(int frame, float x, double confidence)
{
    return (MotRow){frame, {x, 0, 41, 100}, confidence, 1, NO_TRACK};
}

static void evaluate(MotRows truth, MotRows found)
{
    detection_score_clear(&result);
    cr_assert(eval_detections(truth, found, &settings, &result, &error), "%s", error.message);
}

Test(eval_detections, matches_a_worked_example_given_in_any_order)
{
    /* By confidence: a hit, a false positive, a hit. Two of four are never found. */
    evaluate(MOT_ROWS(at(10, 0, 1), at(1, 0, 1), at(2, 0, 1), at(1, 200, 1)),
             MOT_ROWS(at(5, 0, 0.8), at(10, 3, 0.7), at(1, 198, 0.9)));
    cr_expect(result.frames == 10 && result.boxes == 4 && result.hits == 2);
    /* The false positive is 0.1 a frame, which five of the nine points allow. */
    cr_expect_float_eq(result.log_average_miss_rate, pow(pow(0.75, 4) * pow(0.5, 5), 1.0 / 9),
                       TOLERANCE);
    cr_expect_float_eq(result.miss_rate_at_one, 0.5, TOLERANCE);
    cr_expect_float_eq(result.average_precision, (1 + 2.0 / 3) / 4, TOLERANCE);
    cr_expect_float_eq(result.precision, 2.0 / 3, TOLERANCE);
    cr_expect_float_eq(result.recall, 0.5, TOLERANCE);
    cr_expect_float_eq(result.f1, 4.0 / 7, TOLERANCE);
}

Test(eval_detections, misses_everything_without_detections)
{
    evaluate(MOT_ROWS(at(1, 0, 1)), (MotRows){0});
    cr_expect(result.log_average_miss_rate == 1 && result.precision == 0 && result.f1 == 0);
}

Test(eval_detections, gives_a_true_box_to_the_more_confident_of_two)
{
    evaluate(MOT_ROWS(at(1, 0, 1)), MOT_ROWS(at(1, 0, 0.6), at(1, 10, 0.9)));
    cr_expect(result.precision == 0.5 && result.average_precision == 1);
}

Test(eval_detections, gives_nothing_for_a_tie)
{
    evaluate(MOT_ROWS(at(1, 0, 1)), MOT_ROWS(at(1, 0, 0.5), at(1, 200, 0.5)));
    cr_expect_eq(result.average_precision, 0.5);
}

Test(eval_detections, counts_flagged_hidden_and_small_boxes_neither_way)
{
    MotRow flagged = at(1, 100, 0);
    MotRow hidden = {1, {200, 0, 41, 100}, 1, 0.5, NO_TRACK};
    MotRow small = {1, {300, 0, 20, 45}, 1, 1, NO_TRACK};
    MotRow tiny_stray = {1, {400, 0, 16, 39}, 1, 1, NO_TRACK};
    evaluate(MOT_ROWS(at(1, 0, 1), flagged, hidden, small),
             MOT_ROWS(at(1, 0, 1), at(1, 100, 1), at(1, 105, 1), hidden, small, tiny_stray));
    cr_expect(result.boxes == 1 && result.precision == 1 && result.recall == 1);
}

Test(eval_detections, forgives_width_unless_the_aspect_is_zero)
{
    MotRow wide = {1, {-41, 0, 123, 100}, 1, 1, NO_TRACK};
    evaluate(MOT_ROWS(wide), MOT_ROWS(at(1, 0, 1)));
    cr_expect_eq(result.hits, 1);
    settings.aspect = 0;
    evaluate(MOT_ROWS(wide), MOT_ROWS(at(1, 0, 1)));
    cr_expect_eq(result.hits, 0);
}

Test(eval_detections, keeps_to_the_chosen_frames)
{
    settings.first = 2;
    settings.last = 3;
    evaluate(MOT_ROWS(at(1, 0, 1), at(2, 0, 1), at(4, 0, 1)),
             MOT_ROWS(at(1, 200, 1), at(2, 0, 1), at(4, 200, 1)));
    cr_expect(result.frames == 2 && result.boxes == 1 && result.precision == 1);
}

Test(eval_detections, fails_when_no_true_box_counts)
{
    cr_expect_not(eval_detections(MOT_ROWS(at(1, 0, 0)), (MotRows){0}, &settings, &result, &error));
    expect_message(error, "no true box counts");
}
