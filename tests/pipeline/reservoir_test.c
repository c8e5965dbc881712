#include "pipeline/reservoir.h"

#include <criterion/criterion.h>
#include <string.h>

static Reservoir *reservoir;

static void set_up(void)
{
    reservoir = reservoir_new(sizeof(int));
}

static void clean_up(void)
{
    reservoir_free(reservoir);
}

TestSuite(reservoir, .init = set_up, .fini = clean_up);

static void offer(int count)
{
    for (int i = 0; i < count; i++) {
        uint8_t *slot = reservoir_offer(reservoir);
        if (slot) {
            memcpy(slot, &i, sizeof i);
            reservoir_commit(reservoir);
        }
    }
}

Test(reservoir, taking_empties_it)
{
    offer(3);
    cr_expect_eq(reservoir_take(reservoir)->count, 3);
    cr_expect_eq(reservoir_take(reservoir)->count, 0);
}

Test(reservoir, stays_bounded_and_favours_neither_old_nor_new)
{
    offer(100000);
    const Samples *taken = reservoir_take(reservoir);
    cr_assert_eq(taken->count, RESERVOIR_CAPACITY);
    int early = 0;
    for (int i = 0; i < taken->count; i++)
        early += ((const int *)taken->memory.data)[i] < 50000;
    cr_expect_float_eq(early, RESERVOIR_CAPACITY / 2.0, 32);
}

Test(reservoir, an_offer_does_not_wait_for_the_lock)
{
    cr_assert(reservoir_offer(reservoir));
    cr_expect_null(reservoir_offer(reservoir));
    reservoir_commit(reservoir);
}
