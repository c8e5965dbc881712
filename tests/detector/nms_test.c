#include "detector/nms.h"

#include <criterion/criterion.h>

static Hit detections[4];

static Hit hit(float x, float score)
{
    return (Hit){.box = {x, 0, 40, 100}, .score = score, .position.x = (int)x};
}

Test(nms, neighbours_become_one_box_nearer_the_better)
{
    Hit hits[] = {hit(0, 100), hit(8, 200)};
    cr_assert_eq(nms(hits, 2, 100, detections, 4), 1);
    cr_expect(detections[0].box.x > 4 && detections[0].box.x < 8);
    cr_expect_eq(detections[0].position.x, 8);
}

Test(nms, people_side_by_side_stay_apart)
{
    Hit hits[] = {hit(0, 100), hit(28, 200)};
    cr_assert_eq(nms(hits, 2, 100, detections, 4), 2);
    cr_expect_float_eq(detections[0].box.x, 28, 1e-3);
    cr_expect_float_eq(detections[1].box.x, 0, 1e-3);
}

Test(nms, a_part_inside_a_person_is_dropped)
{
    Hit hits[] = {hit(0, 200), {.box = {10, 50, 20, 50}, .score = 100}};
    cr_expect_eq(nms(hits, 2, 100, detections, 4), 1);
}

Test(nms, a_crowd_of_hits_outranks_a_slightly_better_loner)
{
    Hit hits[] = {hit(500, 210), hit(0, 200), hit(4, 200), hit(8, 200)};
    cr_assert_eq(nms(hits, 4, 100, detections, 4), 2);
    cr_expect_lt(detections[0].box.x, 10);
    cr_expect_gt(detections[0].score, detections[1].score);
}

Test(nms, the_weakest_give_way_at_capacity)
{
    Hit hits[] = {hit(0, 1), hit(100, 3), hit(200, 2)};
    cr_assert_eq(nms(hits, 3, 100, detections, 2), 2);
    cr_expect(detections[0].position.x == 100 && detections[1].position.x == 200);
}
