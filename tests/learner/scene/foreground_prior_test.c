#include "learner/scene/foreground_prior.h"

#include <criterion/criterion.h>

static const Foreground WALKER = {{150, 220, 220, 160, 10}}, STILL = {{0}};

static ForegroundPrior after_walkers(int count)
{
    ForegroundPrior known = {0};
    for (int i = 0; i < count; i++)
        foreground_prior_learn(&known, &WALKER, OBJECT);
    return known;
}

Test(foreground, says_nothing_before_it_has_seen_enough)
{
    ForegroundPrior known = after_walkers(5);
    cr_expect_float_eq(foreground_prior_log_odds(&known, &WALKER), 0, 0);
    cr_expect_float_eq(foreground_prior_log_odds(&known, &STILL), 0, 0);
}

Test(foreground, favours_what_moves_and_penalises_what_does_not)
{
    ForegroundPrior known = after_walkers(50);
    cr_expect_gt(foreground_prior_log_odds(&known, &WALKER), 2);
    cr_expect_lt(foreground_prior_log_odds(&known, &STILL), -1);
}

Test(foreground, motion_all_around_is_no_evidence)
{
    ForegroundPrior known = after_walkers(50);
    cr_expect_float_eq(foreground_prior_log_odds(&known, &(Foreground){{255, 255, 255, 255, 255}}),
                       0, 0);
}
