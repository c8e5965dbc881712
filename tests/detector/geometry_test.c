/* What must hold of any boxes, levels and hits, tried on seeded random ones. */
#include <criterion/criterion.h>
#include <math.h>

#include "base/numbers.h"
#include "detector/nms.h"
#include "tests/support/synthetic.h"

enum { TRIALS = 2000, COARSEST_LEVEL = 9 * LEVELS_PER_OCTAVE };

static Random rng = {1};

/* In quarters of a pixel, so that sums and areas are exact. */
static float quarters(int least, int most)
{
    return (float)(4 * least + random_below(&rng, 4 * (most - least))) / 4;
}

static Box any_box(void)
{
    Box box;
    box.x = quarters(-50, 100);
    box.y = quarters(-50, 100);
    box.w = quarters(1, 120);
    box.h = quarters(1, 120);
    return box;
}

static Box transformed(Box box, float scale, float shift)
{
    return (Box){box.x * scale + shift, box.y * scale - shift, box.w * scale, box.h * scale};
}

Test(geometry, overlap_is_symmetric_bounded_and_adds_up)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        Box a = any_box(), b = any_box();
        float shared = box_overlap(a, b);
        cr_assert_eq(shared, box_overlap(b, a));
        cr_assert(shared >= 0 && shared <= fminf(box_area(a), box_area(b)));
        cr_assert_eq(box_overlap(a, a), box_area(a));

        Box left = {a.x, a.y, a.w / 2, a.h}, right = {a.x + a.w / 2, a.y, a.w / 2, a.h};
        cr_assert_eq(box_overlap(left, right), 0);
        cr_assert_eq(box_overlap(left, b) + box_overlap(right, b), shared);
    }
}

Test(geometry, one_less_iou_is_a_distance_that_ignores_place_and_scale)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        Box a = any_box(), b = any_box(), c = any_box();
        float iou = box_iou(a, b);
        cr_assert(iou >= 0 && iou <= 1 && iou == box_iou(b, a) && box_iou(a, a) == 1);
        cr_assert_leq(1 - iou, (1 - box_iou(a, c)) + (1 - box_iou(c, b)) + 1e-6);
        cr_assert_eq(box_iou(transformed(a, 4, 77), transformed(b, 4, 77)), iou);
        cr_assert_eq(box_iou((Box){a.x, a.y, 0, 0}, (Box){a.x, a.y, 0, 0}), 0);
    }
}

Test(geometry, another_aspect_keeps_the_centre_and_the_height)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        Box box = any_box();
        float aspect = random_between(&rng, 0.1F, 5);
        Box shaped = box_with_aspect(box, aspect);
        cr_assert(shaped.y == box.y && shaped.h == box.h);
        cr_assert_float_eq(shaped.x + shaped.w / 2, box.x + box.w / 2, 1e-3);
        cr_assert_float_eq(shaped.w / shaped.h, aspect, 1e-5);
    }
}

static Window any_window(void)
{
    Window window = {0};
    window.width = WINDOW_SIDE_STEP * (1 + random_below(&rng, WINDOW_MAX_SIDE / WINDOW_SIDE_STEP));
    window.height = WINDOW_SIDE_STEP * (1 + random_below(&rng, WINDOW_MAX_SIDE / WINDOW_SIDE_STEP));
    window.object_width = random_between(&rng, OBJECT_MIN_SIDE, (float)window.width);
    window.object_height = random_between(&rng, OBJECT_MIN_SIDE, (float)window.height);
    return window;
}

static int any_level(void)
{
    return FINEST_LEVEL + random_below(&rng, COARSEST_LEVEL - FINEST_LEVEL);
}

Test(geometry, any_size_finds_its_level)
{
    const float half_step = exp2f(0.49F / LEVELS_PER_OCTAVE);
    for (int trial = 0; trial < TRIALS; trial++) {
        Window window = any_window();
        int level = any_level();
        float cell = level_cell_size(level);
        cr_assert_float_eq(level_cell_size(level + LEVELS_PER_OCTAVE) / cell, 2, 1e-5);
        cr_assert_eq(level_nearest(cell * random_between(&rng, 1 / half_step, half_step)), level);

        float height = cell * window.object_height;
        cr_assert_eq(level_for_height(&window, height), level);
        cr_assert_eq(level_for_height(&window, height * half_step * half_step), level);
        cr_assert_eq(level_for_height(&window, height * 0.999F), level - 1);
    }
}

Test(geometry, a_place_can_be_recovered_from_its_box)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        Window window = any_window();
        WindowPos place = {.level = any_level()};
        place.x = random_below(&rng, 2000) - WINDOW_MAX_SIDE;
        place.y = random_below(&rng, 2000) - WINDOW_MAX_SIDE;
        Box box = window_box(&window, place);
        cr_assert_eq(level_for_height(&window, box.h), place.level);

        float cell = level_cell_size(place.level);
        cr_assert_float_eq((box.x + box.w / 2) / cell - window.width / 2.0, place.x, 1e-2);
        cr_assert_float_eq((box.y + box.h / 2) / cell - window.height / 2.0, place.y, 1e-2);
    }
}

Test(geometry, a_cell_can_be_recovered_from_its_index)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        Window window = any_window();
        int index = random_below(&rng, window_size(&window));
        Cell cell = window_cell(&window, index);
        cr_assert(cell.x < window.width && cell.y < window.height && cell.channel < CHANNELS);
        cr_assert(window_index(&window, cell) == index && index != NO_CELL);
    }
}

/* ---- Suppression ---- */

enum { MAX_HITS = 40, SCORE_SCALE = 100 };

/* A hit's place is its number, and no two score alike. */
typedef struct {
    Hit items[MAX_HITS];
    int count;
} Hits;

static Hits any_hits(void)
{
    Hits hits = {.count = 1 + random_below(&rng, MAX_HITS)};
    for (int i = 0; i < hits.count; i++) {
        hits.items[i] = (Hit){.box = any_box(), .position.x = i};
        hits.items[i].score = (float)(MAX_HITS * random_below(&rng, 20) + i);
        hits.items[i].extra_votes = (float)random_below(&rng, 2);
    }
    return hits;
}

static Hits detections_of(Hits hits, int capacity)
{
    Hits detections;
    detections.count = nms(hits.items, hits.count, SCORE_SCALE, detections.items, capacity);
    return detections;
}

Test(geometry, detections_are_ordered_and_each_stands_for_a_hit_of_its_own)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        Hits hits = any_hits();
        int capacity = 1 + random_below(&rng, MAX_HITS);
        Hits detections = detections_of(hits, capacity);
        cr_assert(detections.count >= 1 && detections.count <= min_int(capacity, hits.count));
        for (int i = 0; i < detections.count; i++) {
            const Hit *detection = &detections.items[i], *own = &hits.items[detection->position.x];
            cr_assert(detection->score >= own->score && box_iou(detection->box, own->box) > 0.49);
            for (int k = 0; k < i; k++) {
                const Hit *other = &detections.items[k];
                cr_assert(other->score >= detection->score);
                cr_assert_lt(box_iou(own->box, hits.items[other->position.x].box), 0.5);
            }
        }
    }
}

Test(geometry, with_room_for_all_no_hit_is_left_far_from_a_detection)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        Hits hits = any_hits(), detections = detections_of(hits, MAX_HITS);
        for (int i = 0; i < hits.count; i++) {
            float covered = 0;
            for (int k = 0; k < detections.count; k++)
                covered += box_overlap(hits.items[i].box, detections.items[k].box);
            cr_assert_gt(covered, 0);
        }
    }
}

Test(geometry, detections_do_not_depend_on_the_order_or_the_scale_of_the_hits)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        Hits hits = any_hits(), twins = hits;
        for (int i = 0; i < hits.count; i++) {
            twins.items[i] = hits.items[hits.count - 1 - i];
            twins.items[i].box = transformed(twins.items[i].box, 2, 0);
        }
        Hits detections = detections_of(hits, MAX_HITS), others = detections_of(twins, MAX_HITS);
        cr_assert_eq(detections.count, others.count);
        for (int i = 0; i < detections.count; i++)
            cr_assert_gt(box_iou(transformed(detections.items[i].box, 2, 0), others.items[i].box),
                         0.999);
    }
}
