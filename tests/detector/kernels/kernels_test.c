#include "detector/kernels/kernels.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "tests/detector/kernel_trials.h"

Test(kernels, every_supported_set_is_bit_exact)
{
    const Kernels *sets[KERNEL_SETS];
    int count = kernels_supported(sets);
    if (count == 1)
        cr_skip_test("this processor has no vector kernels");
    for (int s = 1; s < count; s++)
        cr_expect(kernels_are_bit_exact(sets[s]), "%s differs from plain C", sets[s]->name);
}

Test(kernels, a_ramp_lands_in_the_bin_of_its_contours)
{
    const struct {
        int dx, dy, bin;
    } ramps[] = {{8, 0, 3}, {7, 4, 4}, {4, 7, 5}, {0, 8, 0}, {-4, 7, 1}, {7, -4, 2}};
    for (int r = 0; r < COUNT_OF(ramps); r++) {
        uint8_t luma[6][6];
        for (int i = 0; i < 36; i++)
            luma[i / 6][i % 6] = (uint8_t)(100 + ramps[r].dx * (i % 6) + ramps[r].dy * (i / 6));
        uint16_t out[GRADIENT_CHANNELS];
        PLAIN_KERNELS.gradient(out, 1, (uint8_t *)luma + 7, 6, 4, 1);
        cr_expect_float_eq(out[0], 64 * 16, 64, "magnitude %d", out[0]);
        cr_expect_gt(out[1 + ramps[r].bin], out[0] * 0.9);
    }
}

Test(kernels, the_environment_can_force_a_slower_set)
{
    const Kernels *sets[KERNEL_SETS];
    int count = kernels_supported(sets);
    unsetenv("EGRET_KERNELS");
    cr_expect_eq(kernels_select(), sets[count - 1]);
    setenv("EGRET_KERNELS", "plain", 1);
    cr_expect_eq(kernels_select(), &PLAIN_KERNELS);
}
