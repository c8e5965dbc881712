#include "tracker/follower.h"

#include <criterion/criterion.h>
#include <string.h>

#include "tests/tracker/stage.h"

static const Box HOME = {140, 80, 27, 75};

static Frame frame;
static Scanned scanned;
static Follower *follower;
static Block trained[FOLLOWER_BLOCKS];

static void load(void)
{
    cr_assert(pyramid_load(scanned.pyramid, &frame, level_nearest(scanned.finest),
                           level_nearest(scanned.coarsest)));
}

static void show(Box box)
{
    stage_object(&frame, box);
    load();
}

static void set_up(void)
{
    frame = frame_new(STAGE_WIDTH, STAGE_HEIGHT);
    scanned = (Scanned){pyramid_new(kernels_select()), 2, 4};
    follower = follower_new(&UPRIGHT_WINDOW);
    show(HOME);
    cr_assert(follower_train(follower, &GOB_BOOSTING, scanned, HOME));
    memcpy(trained, follower_blocks(follower), sizeof trained);
    follower_reset(follower, trained);
}

static void clean_up(void)
{
    follower_free(follower);
    pyramid_free(scanned.pyramid);
    frame_clear(&frame);
}

TestSuite(follower, .init = set_up, .fini = clean_up);

static bool blocks_are(const Block *blocks)
{
    return memcmp((const void *)follower_blocks(follower), (const void *)blocks, sizeof trained) ==
           0;
}

Test(follower, the_sweep_agrees_with_the_blocks_at_every_shift)
{
    Judge judge = {.window = &UPRIGHT_WINDOW};
    Random random = {3};
    for (int m = 0; m < FOLLOWER_BLOCKS; m++) {
        /* Every other one ends on the window's far corner. */
        float w = random_between(&random, 1, 6), h = random_between(&random, 1, 6);
        float share = m % 2 ? 1 : random_between(&random, 0, 1);
        float x = share * (16 - 2 * w), y = share * (32 - 2 * h);
        judge.blocks[m] = (Block){{x, y, x + w, y + h}, trained[m].direction, trained[m].threshold};
    }
    Neighbourhood near;
    cr_assert(neighbourhood_init(&near, &UPRIGHT_WINDOW, REACH));
    neighbourhood_render(&near, scanned, pose_of(&UPRIGHT_WINDOW, HOME));
    ScoreMap map;
    GOB_BOOSTING.sweep(&judge, &near, &map);
    for (int y = 0; y < SHIFTS; y++) {
        for (int x = 0; x < SHIFTS; x++) {
            float score = GOB_BOOSTING.score(&judge, &near, (Shift){x - REACH, y - REACH});
            cr_assert_float_eq(map.at[y][x], score, 1e-3);
        }
    }
    neighbourhood_clear(&near);
}

Test(follower, finds_what_it_remembered_between_cells)
{
    follower_remember(follower, scanned, HOME);
    Box moved = {HOME.x + 13, HOME.y - 8, HOME.w, HOME.h};
    show(moved);
    Followed found = follower_search(follower, scanned, HOME);
    cr_assert(!found.lost);
    cr_assert_gt(found.confidence, 0.5);
    cr_assert_float_eq(found.box.x, moved.x, 1);
    cr_assert_float_eq(found.box.y, moved.y, 1);
}

Test(follower, says_when_the_object_is_gone)
{
    follower_remember(follower, scanned, HOME);
    stage_empty(&frame);
    load();
    Followed found = follower_search(follower, scanned, HOME);
    cr_assert(found.lost);
    cr_assert_eq(found.confidence, 0);
}

Test(follower, learns_a_view_once_and_only_when_it_searches)
{
    follower_remember(follower, scanned, HOME);
    cr_assert(blocks_are(trained));
    follower_search(follower, scanned, HOME);
    cr_assert(!blocks_are(trained));

    memcpy(trained, follower_blocks(follower), sizeof trained);
    follower_search(follower, scanned, HOME);
    cr_assert(blocks_are(trained));
}

Test(follower, updates_raise_the_score_of_a_changed_object)
{
    frame_paint(&frame, (Box){HOME.x + 4, HOME.y + 30, 19, 40}, 240);
    load();
    float before = 0, after = 0;
    for (int i = 0; i < 20; i++) {
        follower_remember(follower, scanned, HOME);
        after = follower_match(follower, scanned, HOME).score;
        before = i == 0 ? after : before;
    }
    cr_assert_gt(after, before + 0.03, "%g, then %g", before, after);
}

Test(follower, a_reset_forgets_everything)
{
    follower_remember(follower, scanned, HOME);
    float first = follower_match(follower, scanned, HOME).score;
    follower_remember(follower, scanned, (Box){20, 20, 27, 75});
    follower_match(follower, scanned, HOME);

    follower_reset(follower, trained);
    follower_remember(follower, scanned, HOME);
    cr_assert_eq(follower_match(follower, scanned, HOME).score, first);
}

Test(follower, keeps_to_the_sizes_that_are_loaded)
{
    Box huge = {-500, -500, 900, 2500}, tiny = {400, 300, 1, 3};
    follower_remember(follower, scanned, huge);
    cr_assert_float_eq(follower_search(follower, scanned, tiny).box.h, tiny.h, 0.1);

    Scanned nothing = {NULL, 4, 2};
    follower_remember(follower, nothing, HOME);
    cr_assert(follower_search(follower, nothing, HOME).lost);
}
