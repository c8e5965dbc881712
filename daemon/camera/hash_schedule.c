#include "daemon/camera/hash_schedule.h"

#include <glib.h>

/* Between hashes; the shorter while the picture is too plain for a first. */
enum { HASH_GAP = 600 * G_USEC_PER_SEC, HASH_RETRY = G_USEC_PER_SEC / 2 };

HashNews hash_schedule_offer(HashSchedule *schedule, const Plane *luma, int64_t now,
                             PerceptualHash *hash)
{
    if (now < schedule->due)
        return HASH_NONE;
    bool taken = perceptual_hash_of(luma, hash);
    schedule->due = now + (taken || schedule->has_first ? HASH_GAP : HASH_RETRY);
    if (!taken)
        return HASH_NONE;
    if (schedule->has_first)
        return HASH_LATER;
    schedule->has_first = true;
    schedule->first = *hash;
    return HASH_FIRST;
}
