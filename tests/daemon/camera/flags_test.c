#include "daemon/camera/flags.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <stdio.h>

#include "tests/support/scratch.h"

Test(flags, stores_an_interval_that_is_set_again_after_a_failure, .init = scratch_enter,
     .fini = scratch_leave)
{
    static uv_async_t wake;
    uv_async_init(uv_default_loop(), &wake, NULL);
    WorkQueue *queue = work_queue_new("flags", PRIORITY_NORMAL, &wake, &(Error){""});
    cr_assert(g_file_set_contents("camera", "a file in place of the folder", -1, NULL));
    CameraFlags flags;
    flags_init(&flags, "camera", queue);
    flags_interval(&flags, 100);
    flags_set_interval(&flags, 7);
    work_queue_drain(queue);
    cr_expect_not_null(flags_error(&flags));

    remove("camera");
    flags_set_interval(&flags, 7);
    work_queue_drain(queue);
    cr_expect_null(flags_error(&flags));
    flags_clear(&flags);

    flags_init(&flags, "camera", queue);
    cr_expect_eq(flags_interval(&flags, 100), 7);
    flags_clear(&flags);
    work_queue_free(queue);
}
