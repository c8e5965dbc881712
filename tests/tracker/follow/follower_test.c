#include "tracker/follow/follower.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "tests/tracker/stage.h"

static const Box HOME = {140, 80, 27, 75};

static Frame frame;
static PyramidView view;
static Bins *scratch;
static Follower *follower;
static HogBlock trained[FOLLOWER_BLOCKS];

static void load(void)
{
    cr_assert(pyramid_load(view.pyramid, &frame, level_nearest(view.finest),
                           level_nearest(view.coarsest)));
}

static void show(Box box)
{
    stage_object(&frame, box);
    load();
}

static void set_up(void)
{
    frame = frame_new(STAGE_WIDTH, STAGE_HEIGHT);
    view = (PyramidView){pyramid_new(kernels_select()), 2, 4};
    scratch = follow_scratch_new(&UPRIGHT_WINDOW);
    follower = follower_new(&UPRIGHT_WINDOW, scratch);
    show(HOME);
    cr_assert(follower_train(follower, &GOB_CLASSIFIER, view, HOME));
    memcpy(trained, follower_blocks(follower), sizeof trained);
    follower_reset(follower, trained);
}

static void clean_up(void)
{
    follower_free(follower);
    free(scratch);
    pyramid_free(view.pyramid);
    frame_clear(&frame);
}

TestSuite(follower, .init = set_up, .fini = clean_up);

static bool blocks_are(const HogBlock *blocks)
{
    return memcmp((const void *)follower_blocks(follower), (const void *)blocks, sizeof trained) ==
           0;
}

Test(follower, the_response_map_agrees_with_the_blocks_at_every_shift)
{
    FollowClassifier classifier = {.window = &UPRIGHT_WINDOW, .scratch = scratch};
    Random random = {3};
    for (int m = 0; m < FOLLOWER_BLOCKS; m++) {
        /* Every other one ends on the window's far corner. */
        float w = random_between(&random, 1, 6), h = random_between(&random, 1, 6);
        float share = m % 2 ? 1 : random_between(&random, 0, 1);
        float x = share * (16 - 2 * w), y = share * (32 - 2 * h);
        classifier.blocks[m] =
            (HogBlock){{x, y, x + w, y + h}, trained[m].direction, trained[m].threshold};
    }
    SearchRegion region;
    cr_assert(search_region_init(&region, &UPRIGHT_WINDOW, REACH));
    search_region_render(&region, view, pose_of(&UPRIGHT_WINDOW, HOME));
    ResponseMap map;
    GOB_CLASSIFIER.respond(&classifier, &region, &map);
    for (int y = 0; y < SHIFTS; y++) {
        for (int x = 0; x < SHIFTS; x++) {
            float score = GOB_CLASSIFIER.score(&classifier, &region, (Shift){x - REACH, y - REACH});
            cr_assert_float_eq(map.at[y][x], score, 1e-3);
        }
    }
    search_region_clear(&region);
}

Test(follower, finds_what_it_remembered_between_cells)
{
    follower_remember(follower, view, HOME);
    Box moved = {HOME.x + 13, HOME.y - 8, HOME.w, HOME.h};
    show(moved);
    Followed found = follower_search(follower, view, HOME);
    cr_assert(!found.lost);
    cr_assert_gt(found.confidence, 0.5);
    cr_assert_float_eq(found.box.x, moved.x, 1);
    cr_assert_float_eq(found.box.y, moved.y, 1);
}

Test(follower, says_when_the_object_is_gone)
{
    follower_remember(follower, view, HOME);
    stage_empty(&frame);
    load();
    Followed found = follower_search(follower, view, HOME);
    cr_assert(found.lost);
    cr_assert_eq(found.confidence, 0);
}

Test(follower, learns_a_view_once_and_only_when_it_searches)
{
    follower_remember(follower, view, HOME);
    cr_assert(blocks_are(trained));
    follower_search(follower, view, HOME);
    cr_assert(!blocks_are(trained));

    memcpy(trained, follower_blocks(follower), sizeof trained);
    follower_search(follower, view, HOME);
    cr_assert(blocks_are(trained));
}

Test(follower, updates_raise_the_score_of_a_changed_object)
{
    frame_paint(&frame, (Box){HOME.x + 4, HOME.y + 30, 19, 40}, 240);
    load();
    float before = 0, after = 0;
    for (int i = 0; i < 20; i++) {
        follower_remember(follower, view, HOME);
        after = follower_match(follower, view, HOME).score;
        before = i == 0 ? after : before;
    }
    cr_assert_gt(after, before + 0.03, "%g, then %g", before, after);
}

Test(follower, a_reset_forgets_everything)
{
    follower_remember(follower, view, HOME);
    float first = follower_match(follower, view, HOME).score;
    follower_remember(follower, view, (Box){20, 20, 27, 75});
    follower_match(follower, view, HOME);

    follower_reset(follower, trained);
    follower_remember(follower, view, HOME);
    cr_assert_eq(follower_match(follower, view, HOME).score, first);
}

Test(follower, keeps_to_the_sizes_that_are_loaded)
{
    Box huge = {-500, -500, 900, 2500}, tiny = {400, 300, 1, 3};
    follower_remember(follower, view, huge);
    cr_assert_float_eq(follower_search(follower, view, tiny).box.h, tiny.h, 0.1);

    PyramidView nothing = {NULL, 4, 2};
    follower_remember(follower, nothing, HOME);
    cr_assert(follower_search(follower, nothing, HOME).lost);
}
