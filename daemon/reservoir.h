/* The bounded buffer between a camera's hot side and its learner: a uniform random choice among
 * the samples offered since the learner last took them. The hot side never waits or allocates. */
#pragma once

#include "detector/samples.h"

enum { RESERVOIR_CAPACITY = 256 };

typedef struct Reservoir Reservoir;

/* NULL when out of memory. */
Reservoir *reservoir_new(int sample_size);
void reservoir_free(Reservoir *reservoir);

/* Hot side. Copies the sample if it is chosen. */
void reservoir_offer(Reservoir *reservoir, const uint8_t *sample);

/* Learner side. Empties the reservoir; the samples are valid until the next call. */
const Samples *reservoir_take(Reservoir *reservoir);
