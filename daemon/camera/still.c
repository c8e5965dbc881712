#include "daemon/camera/still.h"

Still *still_new(const SourceFrame *frame)
{
    Still *still = g_atomic_rc_box_new(Still);
    *still = *frame;
    return still;
}

Still *still_keep(Still *still)
{
    return still ? g_atomic_rc_box_acquire(still) : NULL;
}

static void clear_still(void *data)
{
    source_frame_release(data);
}

void still_release(Still *still)
{
    if (still)
        g_atomic_rc_box_release_full(still, clear_still);
}
