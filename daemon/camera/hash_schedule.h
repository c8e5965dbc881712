/* When a camera's view is hashed: once after each connection, and then every few minutes. Times are
 * monotonic microseconds. */
#pragma once

#include "daemon/camera/perceptual_hash.h"

/* All zeros is that of a new connection. */
typedef struct {
    PerceptualHash first;
    bool has_first;
    int64_t due;
} HashSchedule;

typedef enum { HASH_NONE, HASH_FIRST, HASH_LATER } HashNews;

/* Hashes the picture if a hash is due and the picture is not too plain. */
HashNews hash_schedule_offer(HashSchedule *schedule, const Plane *luma, int64_t now,
                             PerceptualHash *hash);
