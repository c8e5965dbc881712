/* How long a camera's recent frames took. All zeros has none. For one thread. */
#pragma once

#include <stdint.h>

#include "proto/json.h"

/* Ten of them lie beyond the 99th percentile. */
enum { LATENCY_FRAMES = 1000 };

typedef struct {
    int64_t count;
    float seconds[LATENCY_FRAMES];
} Latencies;

/* The oldest gives way. */
void latencies_add(Latencies *latencies, double seconds);

/* By nearest rank; NaN while there are none. */
Percentiles latencies_percentiles(const Latencies *latencies);
