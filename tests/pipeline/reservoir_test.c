#include "pipeline/reservoir.h"

#include <criterion/criterion.h>
#include <string.h>

enum { CAPACITY = 128, DAY = 0, NIGHT };

static Reservoir *reservoir;

static void set_up(void)
{
    reservoir = reservoir_new(sizeof(int), CAPACITY);
}

static void clean_up(void)
{
    reservoir_free(reservoir);
}

TestSuite(reservoir, .init = set_up, .fini = clean_up);

static void offer(int count, int tag)
{
    for (int i = 0; i < count; i++) {
        uint8_t *slot = reservoir_offer(reservoir, tag);
        if (slot) {
            memcpy(slot, &i, sizeof i);
            reservoir_commit(reservoir);
        }
    }
}

Test(reservoir, taking_empties_it)
{
    offer(3, DAY);
    cr_expect_eq(reservoir_take(reservoir, DAY)->count, 3);
    cr_expect_eq(reservoir_take(reservoir, DAY)->count, 0);
}

Test(reservoir, stays_bounded_and_favours_neither_old_nor_new)
{
    offer(100000, DAY);
    const Samples *taken = reservoir_take(reservoir, DAY);
    cr_assert_eq(taken->count, CAPACITY);
    int early = 0;
    for (int i = 0; i < taken->count; i++)
        early += ((const int *)taken->memory.data)[i] < 50000;
    cr_expect_float_eq(early, CAPACITY / 2.0, 32);
}

Test(reservoir, an_offer_does_not_wait_for_the_lock)
{
    cr_assert(reservoir_offer(reservoir, DAY));
    cr_expect_null(reservoir_offer(reservoir, DAY));
    reservoir_commit(reservoir);
}

Test(reservoir, never_gives_samples_of_another_light)
{
    offer(5, DAY);
    offer(2, NIGHT);
    cr_expect_eq(reservoir_take(reservoir, NIGHT)->count, 2);
    offer(5, NIGHT);
    cr_expect_eq(reservoir_take(reservoir, DAY)->count, 0);
}
