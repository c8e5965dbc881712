#include "daemon/camera/outbox.h"

#include <criterion/criterion.h>
#include <limits.h>

Test(outbox, keeps_order_and_refuses_to_overwrite_even_as_its_counts_wrap)
{
    static Outbox outbox = {.written = UINT_MAX - 3, .read = UINT_MAX - 3};
    for (int i = 0; i < OUTBOX_SLOTS; i++) {
        outbox_reserve(&outbox)->count = i;
        outbox_send(&outbox);
    }
    cr_expect_null(outbox_reserve(&outbox));
    for (int i = 0; i < OUTBOX_SLOTS; i++) {
        cr_expect_eq(outbox_peek(&outbox)->count, i);
        outbox_release(&outbox);
    }
    cr_expect_null(outbox_peek(&outbox));
}
