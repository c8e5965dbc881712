/* The bounded buffer between a camera's analysis side and its learner: a uniform random choice
 * among the samples offered since the learner last took them. Each has a tag, such as its light,
 * and a new tag empties the buffer, so that no batch mixes two. The analysis side never waits or
 * allocates. */
#pragma once

#include "detector/window.h"

typedef struct Reservoir Reservoir;

/* NULL when out of memory. */
Reservoir *reservoir_new(int sample_size, int capacity);
void reservoir_free(Reservoir *reservoir);

/* Analysis side. Offers one sample. Returns where to write it, to be followed by reservoir_commit,
 * or NULL if it is not wanted. */
uint8_t *reservoir_offer(Reservoir *reservoir, int tag);
void reservoir_commit(Reservoir *reservoir);

/* Learner side. Empties the reservoir, and gives its samples if they have this tag, or else
 * none. They are valid until its next call. */
const Samples *reservoir_take(Reservoir *reservoir, int tag);

/* Learner side. Frees what was taken, so that a camera holds one batch between updates. */
void reservoir_done(Reservoir *reservoir);
