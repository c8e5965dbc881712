#include "detector/inhibition.h"

#include <criterion/criterion.h>

#include "base/numbers.h"

enum { SCALE = 100 };

Test(inhibition, a_much_better_neighbour_takes_over_the_votes_at_their_odds)
{
    Contender contenders[] = {{4, 0, 100, 2}, {5, 1, 300, 2}, {6, 2, 0, 2}};
    inhibit(contenders, COUNT_OF(contenders), SCALE);
    cr_expect(contenders[0].votes == 0 && contenders[2].votes == 0);
    cr_expect_float_eq(contenders[1].votes, 2 + 2 * expf(-2) + 2 * expf(-3), 1e-5);
}

Test(inhibition, leaves_those_that_score_alike_or_lie_apart)
{
    Contender contenders[] = {{5, 0, 0, 1},   {3, 2, 0, 1}, {5, 2, 500, 1},
                              {6, 2, 450, 1}, {8, 3, 0, 1}, {5, 4, 0, 1}};
    inhibit(contenders, COUNT_OF(contenders), SCALE);
    for (int i = 0; i < COUNT_OF(contenders); i++)
        cr_expect_eq(contenders[i].votes, 1, "%d", i);
}

Test(inhibition, leaves_only_the_top_of_a_slope)
{
    Contender contenders[] = {{0, 0, 400, 1}, {1, 0, 200, 1}, {2, 0, 0, 1}};
    inhibit(contenders, COUNT_OF(contenders), SCALE);
    cr_expect(contenders[0].votes > 1 && contenders[1].votes == 0 && contenders[2].votes == 0);
}
