/* A dark square on a grey picture, which only the teacher sees, at 10 frames a second. */
#include "tracker/answers.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"
#include "tracker/tracker.h"

enum { COLUMNS = 640, ROWS = 320, FPS = 10, GREY = 128, DARK = 30, CELL = 4, STRONG = 6 };

static const Box PICTURE = {0, 0, COLUMNS, ROWS};
static const Box START = {100, 100, 120, 80};
static const char PERSON[] = "person", CAR[] = "car", DOG[] = "dog";

static Model model;
static Tracker *tracker;
static Scanner *scanner;
static Frame frame, empty, asked;
static Background usual;
static FrameAnswer answer;
static Observation observation;
static int observation_count;
static bool teacher_answers = true;
static Detection found[MAX_DETECTIONS];
static int found_count;
static double now;

static void set_up(void)
{
    model.cascade = cascade_random(&UPRIGHT_WINDOW, 8, 0, &(Random){0});
    tracker = tracker_new(&model, PERSON);
    scanner = scanner_new();
    frame = frame_new(COLUMNS, ROWS);
    empty = frame_new(COLUMNS / CELL, ROWS / CELL);
    asked = frame_new(COLUMNS / CELL, ROWS / CELL);
    cr_assert(background_compare(&usual, &(Brightness){empty.y, CELL}, 0));
}

static void clean_up(void)
{
    background_clear(&usual);
    frame_clear(&asked);
    frame_clear(&empty);
    frame_clear(&frame);
    scanner_free(scanner);
    tracker_free(tracker);
    cascade_release(model.cascade);
}

TestSuite(answers, .init = set_up, .fini = clean_up);

static void paint(Frame *picture, Box box, float scale)
{
    box = (Box){box.x * scale, box.y * scale, box.w * scale, box.h * scale};
    frame_paint(picture, frame_box(picture), GREY);
    frame_paint(picture, box, 2 * DARK);
    frame_paint(picture, box_padded(box, -box.h / 4), DARK);
}

static void step(Box object, bool answered)
{
    paint(&frame, object, 1);
    cr_assert(scanner_begin(scanner, model.cascade, &frame, 50));
    now += 1.0 / FPS;
    cr_assert(background_compare(&usual, pyramid_brightness(scanner_view(scanner).pyramid), now));
    TrackerInput input = {now,
                          COLUMNS,
                          ROWS,
                          scanner_view(scanner),
                          &observation,
                          observation_count,
                          .usual = &usual,
                          .teacher_answers = teacher_answers,
                          .answer = answered ? &answer : NULL};
    found_count = tracker_step(tracker, &input, found);
}

/* About the last frame. A confidence of 0 is an empty answer. */
static void ask(Box object, const char *label, float confidence)
{
    paint(&asked, object, 1.0F / CELL);
    answer = (FrameAnswer){
        .answer = {PICTURE, 1, 1, {{object, confidence, NO_TRACK, label}}, confidence > 0},
        .labels = {{PERSON, CAR}, 2},
        .moving = {true},
        .brightness = {asked.y, CELL},
        .background = empty.y,
        .tolerance = 10,
        .picture = PICTURE,
    };
    tracker_note_query(tracker);
}

static void answer_times(int times, Box object, const char *label, float confidence)
{
    for (int i = 0; i < times; i++) {
        ask(object, label, confidence);
        step(object, true);
    }
}

static int reported_track(void)
{
    return found_count > 0 && found[0].confidence >= 0.7F ? found[0].track : NO_TRACK;
}

Test(answers, two_confirm_a_track_of_any_shape_and_label)
{
    answer_times(1, START, CAR, 0.7F);
    cr_expect_eq(reported_track(), NO_TRACK);
    answer_times(1, START, CAR, 0.9F);
    cr_assert_eq(reported_track(), 1);
    cr_expect_eq(found[0].label, CAR);
    cr_expect_gt(box_iou(found[0].box, START), 0.9);
}

Test(answers, one_sure_one_confirms_only_what_moves)
{
    ask(START, PERSON, 0.9F);
    answer.moving[0] = false;
    step(START, true);
    cr_expect_eq(reported_track(), NO_TRACK);
    answer_times(1, box_shifted(START, 300, 0), PERSON, 0.9F);
    cr_expect_eq(reported_track(), 1);
}

Test(answers, a_track_takes_the_sure_box_of_its_object_and_not_a_weak_one)
{
    answer_times(2, START, PERSON, 0.9F);
    Box grown = box_padded(START, 30);
    ask(grown, PERSON, 0.8F);
    answer.answer.detections[answer.answer.count++] = (Detection){START, 0.2F, NO_TRACK, PERSON};
    step(grown, true);
    cr_assert_eq(found_count, 1);
    cr_expect_gt(box_iou(found[0].box, grown), 0.9);
}

/* Someone walks left to `x` and vanishes. Returns the track of whoever is there after a gap. */
static int track_after_gap(float x, int seconds)
{
    Box object = {x + 120, START.y, START.w, START.h};
    answer_times(1, object, PERSON, 0.9F);
    for (int i = 0; i < FPS; i++) {
        object.x -= 12;
        step(object, false);
        answer_times(1, object, PERSON, 0.9F);
    }
    cr_assert_eq(reported_track(), 1);
    answer_times(seconds * FPS, (Box){0}, PERSON, 0);
    answer_times(2, box_shifted(object, 12, 0), PERSON, 0.9F);
    return reported_track();
}

Test(answers, someone_who_was_hidden_for_a_while_keeps_their_track)
{
    cr_expect_eq(track_after_gap(200, 3), 1);
}

Test(answers, whoever_comes_in_where_someone_left_gets_a_track_of_their_own)
{
    cr_expect_eq(track_after_gap(0, 3), 2);
}

Test(answers, a_label_that_was_not_asked_for_starts_nothing)
{
    answer_times(5, START, DOG, 0.9F);
    cr_expect_eq(found_count, 0);
}

Test(answers, a_middling_score_on_something_that_stays_put_is_never_confirmed)
{
    answer_times(100, START, PERSON, 0.45F);
    cr_expect_eq(tracker_tracks(tracker, &(int){0})->id, NO_TRACK);
}

Test(answers, a_middling_box_around_a_track_neither_moves_nor_ends_it)
{
    answer_times(2, START, PERSON, 0.9F);
    for (int i = 0; i < 5; i++) {
        ask(START, PERSON, 0.45F);
        answer.answer.detections[0].box = box_padded(START, 40);
        step(START, true);
    }
    cr_assert_eq(reported_track(), 1);
    cr_expect_gt(box_iou(found[0].box, START), 0.9);
}

Test(answers, a_late_one_is_applied_at_its_own_frame)
{
    answer_times(2, START, PERSON, 0.9F);
    ask(START, PERSON, 0.9F);
    Box object = START;
    for (int i = 1; i <= FPS; i++) {
        object.x += 16;
        step(object, i == FPS);
    }
    cr_assert_eq(found_count, 1, "the answer is no second object");
    cr_expect_eq(reported_track(), 1);
    cr_expect_gt(box_iou(found[0].box, object), 0.8);
}

Test(answers, someone_still_keeps_one_track_for_an_hour_through_some_misses)
{
    answer_times(2, START, PERSON, 0.9F);
    for (int query = 0; now < 3600; query++) {
        now += 5;
        answer_times(1, START, PERSON, query % 5 < 2 ? 0 : 0.8F);
        cr_assert_eq(reported_track(), 1, "at %.0f s", now);
    }
}

Test(answers, someone_who_has_gone_is_dropped_at_the_first_miss)
{
    answer_times(2, START, PERSON, 0.9F);
    step((Box){0}, false);
    answer_times(1, (Box){0}, PERSON, 0);
    cr_expect_eq(reported_track(), NO_TRACK);
}

static const Box UPRIGHT = {300, 100, 40, 100};

static void let_the_cascade_see(void)
{
    observation = (Observation){.box = UPRIGHT, .score = STRONG};
    observation_count = 1;
}

Test(answers, what_the_teacher_keeps_rejecting_is_no_person)
{
    let_the_cascade_see();
    answer_times(20, UPRIGHT, PERSON, 0);
    cr_expect_lt(found[0].confidence, 0.5);
    cr_expect_eq(found[0].track, NO_TRACK);
}

Test(answers, the_cascade_waits_for_the_teacher_only_while_that_answers)
{
    let_the_cascade_see();
    for (int i = 0; i < 5; i++)
        step(UPRIGHT, false);
    cr_expect_eq(reported_track(), NO_TRACK);
    teacher_answers = false;
    step(UPRIGHT, false);
    cr_expect_eq(reported_track(), 1);
}

/* The teacher starts a track at START, and a learned cascade then sees it in this box. */
static void follow_by_learned(Box box)
{
    answer_times(2, START, PERSON, 0.9F);
    observation = (Observation){.box = box, .score = STRONG, .learned = true};
    observation_count = 1;
    answer_times(FPS, START, PERSON, 0.9F);
    cr_assert_eq(found_count, 1);
}

Test(answers, the_template_takes_over_where_the_learned_cascades_miss)
{
    follow_by_learned(START);
    observation_count = 0;
    Box object = START;
    for (int i = 0; i < FPS / 2; i++) {
        object.x += 16;
        step(object, false);
    }
    cr_assert_eq(reported_track(), 1);
    cr_expect_gt(box_iou(found[0].box, object), 0.8);
}

Test(answers, a_fresh_one_gives_the_box_of_a_track_that_the_learned_cascades_follow)
{
    Box narrow = {START.x, START.y, 0.6F * START.w, START.h};
    follow_by_learned(narrow);
    step(START, false);
    cr_expect_gt(box_iou(found[0].box, START), 0.9);
    for (int i = 0; i < 2 * FPS; i++)
        step(START, false);
    cr_assert_eq(reported_track(), 1);
    cr_expect_gt(box_iou(found[0].box, narrow), 0.9);
}
