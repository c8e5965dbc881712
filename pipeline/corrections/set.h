/* What an operator has said of one camera's detections: this was false, or that was missed.
 *
 * A set is immutable and counts its references, so any number of threads may share it. */
#pragma once

#include <stdatomic.h>

#include "detector/model.h"
#include "pipeline/corrections/template_match.h"

enum { CORRECTIONS_MAX = 1000 };

/* Where a sample was cut: a window of a frame of this size. */
typedef struct {
    WindowPos position;
    int32_t width, height;
} Origin;

/* It is stored as it lies in memory. */
typedef struct {
    int64_t time; /* as given, in microseconds since 1970 */
    Box box;      /* as given */
    Origin origin;
    int32_t id;    /* from 1, and never used again */
    int32_t label; /* BACKGROUND for a false detection, OBJECT for a missed one */
    int32_t spare; /* zero */
} Correction;

typedef struct {
    atomic_int references; /* threads release it in any order */
    Window window;
    int last_id;
    int count;
    Correction *items; /* oldest first, and these two in the same order: */
    uint8_t *samples;
    EdgeFeature *edge_features;
} Corrections;

/* These three give a new set, or NULL when out of memory. */

/* Copies `count` items and as many samples. */
Corrections *corrections_new(const Window *window, int last_id, const Correction *items,
                             const uint8_t *samples, int count);

/* The set must not be full. The item goes last, and is given the next id. */
Corrections *corrections_with(const Corrections *old, Correction item, const uint8_t *sample);

Corrections *corrections_without(const Corrections *old, int index);

/* Both accept NULL. */
Corrections *corrections_keep(Corrections *corrections);
void corrections_release(Corrections *corrections);

/* The index of the one with this id, or -1. */
int corrections_find(const Corrections *corrections, int64_t id);

/* Whether any is of this class. Accepts NULL. */
bool corrections_have(const Corrections *corrections, Class label);

static inline const EdgeFeature *corrections_edge_features(const Corrections *corrections,
                                                           int index)
{
    return corrections->edge_features +
           index * corrections->window.width * corrections->window.height;
}
