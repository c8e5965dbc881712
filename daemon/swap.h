/* Hands new cascades and corrections from a camera's learner to its hot side, without a lock. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "detector/cascade.h"
#include "tracker/corrections.h"

typedef struct {
    Cascade *cascade;
    Corrections *corrections; /* may be NULL */
    int version;              /* from 1 */
} Edition;

/* Starts zeroed. Both sides only ever exchange the atomics, so an edition has one owner at a time.
 */
typedef struct {
    /* Settles whether the hot side takes an edition, or a newer one replaces it first. */
    _Atomic(Edition *) published;
    /* Takes the old one back, so that the learner is the one to free it. */
    _Atomic(Edition *) retired;
    Edition *live; /* the hot side's */
} Swap;

/* Learner side. Copies the cascade and keeps the corrections. False when out of memory. */
bool swap_publish(Swap *swap, const Cascade *cascade, Corrections *corrections, int version);

/* Hot side, after a first publication. The newest edition, valid until the next call. */
const Edition *swap_newest(Swap *swap);

/* Neither side may be running. */
void swap_clear(Swap *swap);
