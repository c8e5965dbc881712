#include "daemon/camera/rate.h"

#include <criterion/criterion.h>

enum { TENTH = 100000 };

Test(rate, follows_the_frames_sinks_in_silence_and_forgets_a_break)
{
    Rate rate = {0};
    int64_t now = 0;
    for (int i = 0; i < 50; i++)
        rate_count(&rate, now += TENTH);
    cr_expect_float_eq(rate_per_second(&rate, now + TENTH), 10, 1e-6);
    cr_expect_lt(rate_per_second(&rate, now += 100L * TENTH), 1);

    rate_break(&rate);
    cr_expect_eq(rate_per_second(&rate, now), 0);
    rate_count(&rate, now);
    cr_expect_float_eq(rate_per_second(&rate, now), 10, 1e-6);
}
