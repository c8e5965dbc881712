#include "tracker/block_match.h"

#include <criterion/criterion.h>

#include "tests/support/synthetic.h"

enum { GREY = 128, DARK = 30, LIT = 60 };

static const Box TRUNK = {30, 20, 8, 64};

static void paint(Frame *picture, Box person, int level)
{
    frame_paint(picture, frame_box(picture), GREY);
    frame_paint(picture, TRUNK, DARK);
    frame_paint(picture, person, level);
}

Test(block_match, keeps_to_someone_beside_a_trunk_that_looks_more_like_them)
{
    Frame picture = frame_new(128, 128);
    Brightness brightness = {picture.y, 1};
    Background usual = {0};
    paint(&picture, TRUNK, DARK);
    cr_assert(background_compare(&usual, &brightness, 0));

    Box before = box_shifted(TRUNK, 16, 0), after = box_shifted(TRUNK, 12, 0);
    paint(&picture, before, DARK);
    Plane background = background_plane(&usual);
    BlockTemplate template = block_template(&brightness, &background, usual.tolerance, before);
    paint(&picture, after, LIT);
    cr_assert(background_compare(&usual, &brightness, 1));
    cr_expect_gt(box_iou(block_match(&template, &brightness, &usual, before).box, after), 0.7);

    background_clear(&usual);
    frame_clear(&picture);
}
