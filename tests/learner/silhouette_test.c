#include "learner/silhouette.h"

#include <criterion/criterion.h>

static const Silhouette WALKER = {{150, 220, 220, 160, 10}}, STILL = {{0}};

static Silhouettes after_walkers(int count)
{
    Silhouettes known = {0};
    for (int i = 0; i < count; i++)
        silhouettes_learn(&known, &WALKER, OBJECT);
    return known;
}

Test(silhouette, says_nothing_before_it_has_seen_enough)
{
    Silhouettes known = after_walkers(5);
    cr_expect_float_eq(silhouettes_judge(&known, &WALKER), 0, 0);
    cr_expect_float_eq(silhouettes_judge(&known, &STILL), 0, 0);
}

Test(silhouette, favours_what_moves_and_doubts_what_does_not)
{
    Silhouettes known = after_walkers(50);
    cr_expect_gt(silhouettes_judge(&known, &WALKER), 2);
    cr_expect_lt(silhouettes_judge(&known, &STILL), -1);
}

Test(silhouette, motion_all_around_is_no_evidence)
{
    Silhouettes known = after_walkers(50);
    cr_expect_float_eq(silhouettes_judge(&known, &(Silhouette){{255, 255, 255, 255, 255}}), 0, 0);
}
