#include "media/video/gop_skip.h"

#include <criterion/criterion.h>
#include <gst/gst.h>

static GopSkip skip;

/* A packet a second, each wanted away. Returns how many of the group were left out. */
static int skip_group(int first, int length)
{
    int dropped = 0;
    for (int i = 0; i < length; i++) {
        AVPacket packet = {.pts = (first + i) * GST_SECOND, .flags = i == 0 ? AV_PKT_FLAG_KEY : 0};
        skip.wanted = true;
        dropped += gop_skip_drops(&skip, &packet);
    }
    return dropped;
}

Test(gop_skip, leaves_out_only_the_end_of_a_long_group_and_none_of_the_first)
{
    cr_expect_eq(skip_group(0, 30), 0);
    cr_expect_eq(skip_group(30, 30), GOP_SKIP_MAX_SECONDS);
}

Test(gop_skip, counts_what_it_left_out_once_at_the_next_key_frame)
{
    skip_group(0, 3);
    cr_expect_eq(skip_group(3, 3), 2);
    skip_group(6, 1);
    cr_expect_eq(gop_skip_count(&skip, 3 * GST_SECOND), 0);
    cr_expect_eq(gop_skip_count(&skip, 6 * GST_SECOND), 2);
    cr_expect_eq(gop_skip_count(&skip, 7 * GST_SECOND), 0);
}
