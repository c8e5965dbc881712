/* How often frames have come lately. Times are monotonic microseconds. For one thread. */
#pragma once

#include <stdint.h>

/* All zeros has had none. */
typedef struct {
    int64_t last_at;          /* 0 after a break */
    double gaps, gap_seconds; /* between frames, both fading with age */
} Rate;

void rate_count(Rate *rate, int64_t now);

/* The time until the next frame will not count, and the rate is 0 meanwhile. */
void rate_break(Rate *rate);

/* The time since the last frame counts once it is longer than usual, so a frozen stream sinks. */
double rate_per_second(const Rate *rate, int64_t now);
