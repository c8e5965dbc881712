#include "learner/online/tritrain.h"

#include <criterion/criterion.h>

Test(tritrain, pairs_that_have_not_improved_label_nothing)
{
    cr_expect_eq(tritrain_quota(&(PreviousRound){0.1, 20}, 0.1, 100), 0);
    cr_expect_eq(tritrain_quota(&(PreviousRound){0.5, 0}, 0.6, 100), 0);
}

Test(tritrain, the_first_size_comes_from_the_error)
{
    PreviousRound previous = {0.5, 0};
    cr_expect_eq(tritrain_quota(&previous, 0.375, 4), 0);
    cr_expect_eq(previous.size, 4); /* floor(0.375 / 0.125 + 1) */
}

Test(tritrain, all_labels_are_taken_while_fewer_will_be_wrong)
{
    cr_expect_eq(tritrain_quota(&(PreviousRound){0.25, 20}, 0.125, 39), 39);
}

Test(tritrain, too_many_labels_are_subsampled)
{
    cr_expect_eq(tritrain_quota(&(PreviousRound){0.25, 20}, 0.125, 500),
                 39); /* ceil(5 / 0.125 - 1) */
}

Test(tritrain, a_set_must_outgrow_the_last)
{
    cr_expect_eq(tritrain_quota(&(PreviousRound){0.25, 20}, 0.125, 20), 0);
    cr_expect_eq(tritrain_quota(&(PreviousRound){0.25, 4}, 0.24, 500), 0);
}
