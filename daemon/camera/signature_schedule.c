#include "daemon/camera/signature_schedule.h"

#include <glib.h>

/* Between signatures; the shorter while the picture is too plain for a first. */
enum { SIGNATURE_GAP = 600 * G_USEC_PER_SEC, SIGNATURE_RETRY = G_USEC_PER_SEC / 2 };

SignatureNews signature_schedule_offer(SignatureSchedule *schedule, const Plane *luma, int64_t now,
                                       Signature *signature)
{
    if (now < schedule->due)
        return SIGNATURE_NONE;
    bool taken = signature_of(luma, signature);
    schedule->due = now + (taken || schedule->has_first ? SIGNATURE_GAP : SIGNATURE_RETRY);
    if (!taken)
        return SIGNATURE_NONE;
    if (schedule->has_first)
        return SIGNATURE_LATER;
    schedule->has_first = true;
    schedule->first = *signature;
    return SIGNATURE_FIRST;
}
