/* Hands new knowledge and corrections from a camera's learner to its hot side, without a lock. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "learner/knowledge.h"
#include "tracker/corrections.h"

typedef struct {
    Knowledge knowledge;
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

/* Learner side. Keeps the knowledge and the corrections. False when out of memory. */
bool swap_publish(Swap *swap, const Knowledge *knowledge, Corrections *corrections, int version);

/* Hot side, after a first publication. The newest edition, valid until the next call. */
const Edition *swap_newest(Swap *swap);

/* Neither side may be running. */
void swap_clear(Swap *swap);
