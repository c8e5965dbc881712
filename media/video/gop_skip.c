#include "media/video/gop_skip.h"

#include <gst/gst.h>
#include <libavutil/avutil.h>

static void begin_group(GopSkip *skip, int64_t stamp)
{
    skip->key_stamp = stamp;
    skip->keyed = stamp != AV_NOPTS_VALUE;
    if (skip->skipped == 0)
        return;
    atomic_store(&skip->resumed_stamp, stamp);
    atomic_fetch_add(&skip->uncounted, skip->skipped);
    skip->skipped = 0;
}

bool gop_skip_drops(GopSkip *skip, const AVPacket *packet)
{
    bool wanted = atomic_exchange(&skip->wanted, false);
    bool timed = skip->keyed && packet->pts != AV_NOPTS_VALUE;
    int64_t since_key = timed ? av_sat_sub64(packet->pts, skip->key_stamp) : 0;
    if (packet->flags & AV_PKT_FLAG_KEY) {
        skip->longest_group = MAX(skip->longest_group, since_key);
        begin_group(skip, packet->pts);
        return false;
    }
    bool ends_soon = since_key > 0 && since_key < skip->longest_group &&
                     skip->longest_group - since_key <= GOP_SKIP_MAX_SECONDS * GST_SECOND;
    bool counted = atomic_load(&skip->uncounted) == 0;
    skip->skipped += skip->skipped > 0 || (wanted && ends_soon && counted);
    return skip->skipped > 0;
}

int gop_skip_count(GopSkip *skip, int64_t stamp)
{
    bool resumed = atomic_load(&skip->uncounted) > 0 && stamp >= atomic_load(&skip->resumed_stamp);
    return resumed ? atomic_exchange(&skip->uncounted, 0) : 0;
}
