#include "dataset/eval_tracks.h"

#include <glib.h>
#include <math.h>

#include "tests/support/expect.h"
#include "tests/support/mot_rows.h"

static EvalSettings settings = {.first = 1, .min_height = 500, .aspect = 0.41F};
static TrackScore result;

static MotRow at(int frame, int track, float x)
{
    return (MotRow){frame, {x, 0, 41, 100}, 1, 1, track};
}

static void evaluate(MotRows truth, MotRows found)
{
    Error error;
    cr_assert(eval_tracks(truth, found, &settings, &result, &error), "%s", error.message);
}

#define expect_score(expected_mota, expected_idf1, expected_switches)                              \
    cr_expect(fabs(result.mota - (expected_mota)) + fabs(result.idf1 - (expected_idf1)) < 1e-9 &&  \
                  result.switches == (expected_switches),                                          \
              "MOTA %g, IDF1 %g, %d switches", result.mota, result.idf1, result.switches)

Test(eval_tracks, matches_a_worked_example_given_in_any_order)
{
    /* Track 7 has two frames. After a miss, track 0 takes over. One box is a stray. */
    evaluate(MOT_ROWS(at(9, 1, 0), at(1, 1, 0), at(3, 1, 0), at(2, 1, 0), at(4, 1, 0)),
             MOT_ROWS(at(9, 0, 0), at(2, 7, 0), at(1, 7, 0), at(6, 5, 0)));
    expect_score(1 - (2 + 1 + 1) / 5.0, 2 * 2 / (5.0 + 4), 1);
    cr_expect(result.people == 1 && result.tracks == 3);
}

Test(eval_tracks, keeps_a_pair_that_still_overlaps)
{
    evaluate(MOT_ROWS(at(1, 1, 0), at(2, 1, 0)), MOT_ROWS(at(1, 1, 0), at(2, 1, 10), at(2, 2, 0)));
    expect_score(0.5, 0.8, 0);
}

Test(eval_tracks, gives_up_the_best_overlap_to_match_both)
{
    evaluate(MOT_ROWS(at(1, 1, 0), at(1, 2, 12)), MOT_ROWS(at(1, 1, 2), at(1, 2, -10)));
    expect_score(1, 1, 0);
}

Test(eval_tracks, counts_two_switches_for_a_swap)
{
    evaluate(MOT_ROWS(at(1, 1, 0), at(1, 2, 200), at(2, 1, 0), at(2, 2, 200)),
             MOT_ROWS(at(1, 1, 0), at(1, 2, 200), at(2, 2, 0), at(2, 1, 200)));
    expect_score(0.5, 0.5, 2);
}

Test(eval_tracks, leaves_out_the_untracked_the_flagged_and_repeats)
{
    MotRow flagged = at(1, 2, 200);
    flagged.confidence = 0;
    evaluate(MOT_ROWS(at(1, 1, 0), flagged),
             MOT_ROWS(at(1, 1, 400), at(1, 1, 0), at(1, NO_TRACK, 600)));
    expect_score(1, 1, 0);
}

Test(eval_tracks, says_when_a_side_has_no_tracks)
{
    evaluate(MOT_ROWS(at(1, 1, 0)), MOT_ROWS(at(1, NO_TRACK, 0)));
    cr_expect(result.people == 1 && result.tracks == 0);
    evaluate((MotRows){0}, MOT_ROWS(at(1, 1, 0)));
    cr_expect(result.people == 0 && result.tracks == 1);
}

Test(eval_tracks, keeps_to_the_chosen_frames)
{
    MotRows truth = MOT_ROWS(at(1, 1, 0), at(2, 1, 0));
    MotRows found = MOT_ROWS(at(1, 1, 0), at(2, 2, 0), at(3, 3, 0), at(4, 4, 0));
    settings.first = 2;
    evaluate(truth, found);
    expect_score(1, 1, 0);
    cr_expect_eq(result.tracks, 3);
    settings.last = 3;
    evaluate(truth, found);
    expect_score(0, 2 / 3.0, 0);
    cr_expect_eq(result.tracks, 2);
}

Test(eval_tracks, forgives_width_unless_the_aspect_is_zero)
{
    MotRow wide = {1, {-41, 0, 123, 100}, 1, 1, 1};
    evaluate(MOT_ROWS(wide), MOT_ROWS(at(1, 1, 0)));
    expect_score(1, 1, 0);
    settings.aspect = 0;
    evaluate(MOT_ROWS(wide), MOT_ROWS(at(1, 1, 0)));
    expect_score(-1, 0, 0);
}

/* A whole table of these people and tracks would take ten gigabytes. */
Test(eval_tracks, scores_a_long_chain_of_handovers)
{
    enum { FRAMES = 100000 };
    g_autofree MotRow *truth = g_new(MotRow, FRAMES), *found = g_new(MotRow, FRAMES);
    for (int i = 0; i < FRAMES; i++) {
        truth[i] = at(1 + 20000 * i, i / 2, 0);
        found[i] = at(1 + 20000 * i, (i + 1) / 2, 0);
    }
    evaluate((MotRows){truth, FRAMES}, (MotRows){found, FRAMES});
    expect_score(0.5, 0.5, FRAMES / 2);
}
