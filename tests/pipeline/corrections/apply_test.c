#include "pipeline/corrections/apply.h"

#include "pipeline/corrections/crop.h"
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

enum { COLUMNS = 240, ROWS = 200, MIN_HEIGHT = 50 };

static const Box SPOT = {102, 50, 36, 100};

static Cascade *cascade;
static Scanner *scanner;
static Corrector *corrector;
static Corrections *corrections;
static Frame frame;
static Observation observations[MAX_DETECTIONS];

/* The same seed gives the same picture, `shift` pixels to the right. */
static void show(uint64_t seed, float shift, int contrast)
{
    Random random = random_branch(seed, 0);
    frame_paint(&frame, (Box){0, 0, COLUMNS, ROWS}, 0);
    for (int i = 0; i < 3000; i++) {
        Box box = {.x = shift + (float)random_below(&random, COLUMNS)};
        box.y = (float)random_below(&random, ROWS);
        box.w = (float)(4 + random_below(&random, 12));
        box.h = (float)(4 + random_below(&random, 12));
        frame_paint(&frame, box, (uint8_t)(random_below(&random, 256) * contrast / 100));
    }
}

static void set_up(void)
{
    Random random = random_branch(1, 0);
    cascade = cascade_random(&UPRIGHT_WINDOW, 8, INT16_MAX, &random); /* which finds nothing */
    scanner = scanner_new();
    corrector = corrector_new(&UPRIGHT_WINDOW);
    corrections = corrections_new(&UPRIGHT_WINDOW, 0, NULL, NULL, 0);
    frame = frame_new(COLUMNS, ROWS);
    show(1, 0, 100);
}

static void tear_down(void)
{
    frame_clear(&frame);
    corrections_release(corrections);
    corrector_free(corrector);
    scanner_free(scanner);
    cascade_release(cascade);
}

TestSuite(corrector, .init = set_up, .fini = tear_down);

static void replace(Corrections *next)
{
    corrections_release(corrections);
    corrections = next;
}

static void mark(Class label, Box box)
{
    uint8_t sample[16 * 32 * CHANNELS];
    Correction item = {.label = label};
    cr_assert(crop_sample(cascade, &frame, &(UserBox){box, 0, MIN_HEIGHT}, &item.origin, sample,
                          &(Error){""}));
    replace(corrections_with(corrections, item, sample));
}

static void scan(const Frame *picture, float min_height)
{
    Hit *hits;
    scanner_scan(scanner, cascade, picture, min_height, &hits);
    corrector_begin(corrector, corrections, scanner_view(scanner), picture->y.width,
                    picture->y.height);
}

static bool is_dropped(Box box)
{
    scan(&frame, MIN_HEIGHT);
    return corrector_drop(corrector, &(Hit){.box = box}, 1) == 0;
}

static int raised(int count)
{
    scan(&frame, MIN_HEIGHT);
    return corrector_raise(corrector, observations, count);
}

Test(corrector, drops_a_false_detection_and_its_parts_and_nothing_else)
{
    cr_expect(!is_dropped(SPOT));
    mark(BACKGROUND, SPOT);
    cr_expect(is_dropped(SPOT));
    cr_expect(is_dropped((Box){110, 100, 18, 50}));
    cr_expect(!is_dropped((Box){30, 50, 36, 100}));
    cr_expect_eq(raised(0), 0);
    show(2, 0, 100);
    cr_expect(!is_dropped(SPOT));
}

Test(corrector, knows_it_in_the_dark_after_a_bump_and_partly_covered)
{
    mark(BACKGROUND, SPOT);
    show(1, 7, 30);
    frame_paint(&frame, (Box){90, 40, 26, 120}, 255);
    cr_expect(is_dropped((Box){109, 50, 36, 100}));
    cr_expect(!is_dropped((Box){85, 50, 36, 100}));
}

Test(corrector, follows_a_change_of_resolution)
{
    mark(BACKGROUND, SPOT);
    Frame large = frame_new(2 * COLUMNS, 2 * ROWS);
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++)
            frame_paint(&large, (Box){2.0F * x, 2.0F * y, 2, 2}, plane_row(&frame.y, y)[x]);
    }
    scan(&large, MIN_HEIGHT);
    cr_expect_eq(corrector_drop(corrector, &(Hit){.box = {204, 100, 72, 200}}, 1), 0);
    frame_clear(&large);
}

Test(corrector, finds_a_missed_object_only_while_all_of_it_is_there)
{
    mark(OBJECT, SPOT);
    cr_assert_eq(raised(0), 1);
    cr_expect_gt(box_iou(observations[0].box, SPOT), 0.7);
    observations[0].score = -3;
    cr_expect_eq(raised(1), 1);
    cr_expect_gt(observations[0].score, 3);

    frame_paint(&frame, (Box){90, 40, 60, 40}, 128);
    cr_expect_eq(raised(0), 0);
}

Test(corrector, finds_a_missed_object_that_is_partly_behind_a_blank_wall)
{
    const Box wall = {80, 30, 80, 70};
    frame_paint(&frame, wall, 128);
    mark(OBJECT, SPOT);
    cr_expect_eq(raised(0), 1);

    show(1, 0, 100);
    cr_expect_eq(raised(0), 0, "the wall has gone");
    show(2, 0, 100);
    frame_paint(&frame, wall, 128);
    cr_expect_eq(raised(0), 0, "the object has gone");
}

Test(corrector, never_finds_a_missed_object_that_is_all_blank)
{
    frame_paint(&frame, (Box){0, 0, COLUMNS, ROWS}, 128);
    mark(OBJECT, SPOT);
    cr_expect_eq(raised(0), 0);
}

/* Some models' objects fill their window. */
Test(corrector, knows_a_sample_up_to_its_edges)
{
    mark(OBJECT, SPOT);
    scan(&frame, MIN_HEIGHT);
    WindowPos place = corrections->items->origin.position;
    float cell = level_cell_size(place.level);
    TemplateMatch *template_match = template_match_new(&UPRIGHT_WINDOW);
    template_match_align(template_match, scanner_view(scanner).pyramid,
                         (CellGrid){(float)place.x * cell, (float)place.y * cell, cell},
                         corrections->edge_features, (Box){0, 0, 16, 32});
    cr_expect_gt(template_match_within(template_match, (Box){0, 0, 16, 3}), 0.99);
    template_match_free(template_match);
}

Test(corrector, leaves_alone_a_size_that_was_not_scanned)
{
    mark(OBJECT, SPOT);
    scan(&frame, 190);
    cr_expect_eq(corrector_raise(corrector, observations, 0), 0);
}

Test(corrector, reaches_the_coarsest_level_that_is_scanned)
{
    enum { TALLEST = 260 };
    uint8_t sample[16 * 32 * CHANNELS];
    Correction item = {.label = OBJECT};
    UserBox user_box = {{67, -30, 106, TALLEST}, 0, TALLEST};
    cr_assert(crop_sample(cascade, &frame, &user_box, &item.origin, sample, &(Error){""}));
    replace(corrections_with(corrections, item, sample));
    scan(&frame, TALLEST);
    cr_expect_eq(corrector_raise(corrector, observations, 0), 1);
}

Test(corrector, applies_the_later_of_two_that_disagree)
{
    mark(OBJECT, SPOT);
    mark(BACKGROUND, SPOT);
    cr_expect_eq(raised(0), 0);
    mark(OBJECT, SPOT);
    cr_expect_eq(raised(0), 1);
}

Test(corrector, comes_round_to_every_missed_place_and_then_stays)
{
    for (int i = 0; i < 40; i++) {
        show(100 + i, 0, 100);
        mark(OBJECT, SPOT);
    }
    raised(0);
    raised(0);
    for (int i = 0; i < 4; i++)
        cr_expect_eq(raised(0), 1);
}

Test(corrector, comes_round_to_every_false_place_and_remembers_one_that_was_covered)
{
    for (int i = 0; i < 40; i++) {
        show(100 + i, 0, 100);
        mark(BACKGROUND, SPOT);
    }
    is_dropped(SPOT);
    is_dropped(SPOT);
    cr_expect(is_dropped(SPOT));
    show(2, 0, 100);
    cr_expect(!is_dropped(SPOT));
    show(139, 0, 100);
    for (int i = 0; i < 4; i++)
        cr_expect(is_dropped(SPOT));
}

Test(corrector, samples_come_by_class_and_ids_are_not_used_again)
{
    mark(OBJECT, SPOT);
    mark(BACKGROUND, SPOT);
    mark(OBJECT, SPOT);
    replace(corrections_without(corrections, corrections_find(corrections, 3)));
    mark(OBJECT, SPOT);
    cr_expect_eq(corrections_find(corrections, 3), -1);
    cr_expect_eq(corrections_find(corrections, 4), 2);
    cr_expect(corrections_have(corrections, OBJECT));
}
