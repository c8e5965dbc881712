#include "learner/scene/perspective.h"

#include <criterion/criterion.h>

#include "base/random.h"
#include "learner/online/scene_learner.h"

static PerspectiveLearner perspective_learner;
static Perspective live;
static Random rng;

/* Level ground under a horizon at this row. */
static HeightSample standing(float x, float y, float horizon)
{
    return (HeightSample){x, y, 0.4F * (y - horizon)};
}

/* Each walker is within a twentieth of `size` times the usual height. */
static UpdateOutcome walk(int count, float horizon, float size)
{
    Samples height_samples = {.size = sizeof(HeightSample)};
    for (int i = 0; i < count; i++) {
        HeightSample step =
            standing(0.5F + random_within(&rng, 0.4F), 0.7F + random_within(&rng, 0.2F), horizon);
        step.height *= size * (1 + random_within(&rng, 0.05F));
        cr_assert(samples_append(&height_samples, (const uint8_t *)&step));
    }
    UpdateOutcome outcome =
        perspective_learner_update(&perspective_learner, &height_samples, &live);
    samples_release(&height_samples);
    return outcome;
}

static float size_log_odds(float size)
{
    HeightSample step = standing(0.5F, 0.6F, 0.1F);
    step.height *= size;
    return perspective_log_odds(&live, step);
}

Test(perspective, allows_everything_until_it_is_proven)
{
    cr_expect_eq(walk(10, 0.1F, 1), UPDATE_UNPROVEN);
    cr_expect_float_eq(size_log_odds(5), 0, 0);
}

Test(perspective, reaches_places_where_nobody_has_been)
{
    cr_assert_eq(walk(128, 0.1F, 1), UPDATE_KEPT);
    cr_expect(perspective_is_valid(&live));
    cr_expect_float_eq(perspective_height(&live, 0.05F, 0.3F), 0.08, 0.01);
}

Test(perspective, penalises_a_child_less_than_a_giant_and_either_within_a_bound)
{
    walk(128, 0.1F, 1);
    cr_expect_float_eq(size_log_odds(1.1F), 0, 0);
    cr_expect(size_log_odds(2) < size_log_odds(0.5F) && size_log_odds(0.5F) < 0);
    cr_expect_float_eq(size_log_odds(20), size_log_odds(2), 0);
}

Test(perspective, is_not_moved_by_someone_short_who_stands_for_hours)
{
    walk(128, 0.1F, 1);
    for (int i = 0; i < 100000; i++)
        perspective_add(&perspective_learner.candidate, (HeightSample){0.5F, 0.7F, 0.12F});
    perspective_fit(&perspective_learner.candidate);
    cr_expect_float_eq(perspective_height(&perspective_learner.candidate, 0.5F, 0.7F), 0.24, 0.01);
}

Test(perspective, follows_a_camera_that_was_pointed_elsewhere)
{
    for (int update = 0; update < 20; update++)
        walk(128, 0.1F, 1);
    for (int update = 0; update < 20; update++)
        walk(128, -0.4F, 1);
    cr_expect(perspective_allows(&live, standing(0.3F, 0.55F, -0.4F)));
    cr_expect_not(perspective_allows(&live, standing(0.3F, 0.55F, 0.1F)));
}

Test(perspective, more_of_the_same_seldom_makes_a_new_version)
{
    int kept = 0;
    for (int update = 0; update < 50; update++)
        kept += walk(128, 0.1F, 1) == UPDATE_KEPT;
    cr_expect_leq(kept, 3);
}

Test(perspective, is_learned_from_a_trickle_too)
{
    for (int update = 0; update < 30; update++)
        walk(2, 0.1F, 1);
    cr_expect_lt(size_log_odds(2), 0);
}
