/* When a camera's view is signed: once after each connection, and then every few minutes. Times are
 * monotonic microseconds. */
#pragma once

#include "daemon/camera/signature.h"

/* All zeros is that of a new connection. */
typedef struct {
    Signature first;
    bool has_first;
    int64_t due;
} SignatureSchedule;

typedef enum { SIGNATURE_NONE, SIGNATURE_FIRST, SIGNATURE_LATER } SignatureNews;

/* Signs the picture if a signature is due and the picture is not too plain. */
SignatureNews signature_schedule_offer(SignatureSchedule *schedule, const Plane *luma, int64_t now,
                                       Signature *signature);
