/* Takes the steps out of a stream's timestamps, which jump when a camera's clock is set or files
 * are joined. It comes before the decoder, which would hold every stamp after a backward step at
 * the old value. Times are in nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* It starts zeroed, but for the first field. */
typedef struct {
    bool keeps_gaps; /* believe every forward step, as of a time-lapse file */
    bool begun;
    int64_t stamp, arrival; /* of the last packet */
    int64_t usual_step, offset;
} Timeline;

/* What to add to the stamps of the packet that has this one. `duration` is 0 if unknown, and
 * `arrival` is on a monotonic clock. */
int64_t timeline_offset(Timeline *timeline, int64_t stamp, int64_t duration, int64_t arrival);
