/* A camera's recent frame rate and latency. Times are monotonic microseconds. For one thread. */
#pragma once

#include <stdint.h>

#include "proto/json.h"

/* All zeros has had none. */
typedef struct {
    int64_t last_at;          /* 0 after a break */
    double gaps, gap_seconds; /* between frames, both fading with age */
} FrameRate;

void frame_rate_count(FrameRate *rate, int64_t now);

/* The time until the next frame will not count, and the rate is 0 meanwhile. */
void frame_rate_break(FrameRate *rate);

/* The time since the last frame counts once it is longer than usual, so a frozen stream sinks. */
double frame_rate_per_second(const FrameRate *rate, int64_t now);

/* Ten of them lie beyond the 99th percentile. */
enum { LATENCY_FRAMES = 1000 };

/* How long the recent frames took. All zeros has none. */
typedef struct {
    int64_t count;
    float seconds[LATENCY_FRAMES];
} Latencies;

/* The oldest gives way. */
void latencies_add(Latencies *latencies, double seconds);

/* By nearest rank; NaN while there are none. */
Percentiles latencies_percentiles(const Latencies *latencies);
