/* The bounded buffer between a camera's analysis side and its learner: a uniform random choice
 * among the samples offered since the learner last took them. The analysis side never waits or
 * allocates. */
#pragma once

#include "detector/window.h"

enum { RESERVOIR_CAPACITY = 128 };

typedef struct Reservoir Reservoir;

/* NULL when out of memory. */
Reservoir *reservoir_new(int sample_size);
void reservoir_free(Reservoir *reservoir);

/* Analysis side. Offers one sample. Returns where to write it, to be followed by reservoir_commit,
 * or NULL if it is not wanted. */
uint8_t *reservoir_offer(Reservoir *reservoir);
void reservoir_commit(Reservoir *reservoir);

/* Analysis side. Empties it, unless the learner is doing just that. */
void reservoir_drain(Reservoir *reservoir);

/* Learner side. Empties the reservoir; the samples are valid until the next call. */
const Samples *reservoir_take(Reservoir *reservoir);
