#include "daemon/camera/frame_worker.h"

#include <criterion/criterion.h>
#include <limits.h>

Test(result_ring, keeps_order_and_refuses_to_overwrite_even_as_its_counts_wrap)
{
    static ResultRing result_ring = {.written = UINT_MAX - 3, .read = UINT_MAX - 3};
    for (int i = 0; i < RESULT_RING_SLOTS; i++) {
        result_ring_reserve(&result_ring)->count = i;
        result_ring_send(&result_ring);
    }
    cr_expect_null(result_ring_reserve(&result_ring));
    cr_expect_eq(result_ring.refused, 1);
    for (int i = 0; i < RESULT_RING_SLOTS; i++) {
        cr_expect_eq(result_ring_peek(&result_ring)->count, i);
        result_ring_release(&result_ring);
    }
    cr_expect_null(result_ring_peek(&result_ring));
}
