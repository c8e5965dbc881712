/* Sets a cascade's rejection thresholds from known objects, by direct backward pruning (Zhang and
 * Viola, "Multiple-Instance Pruning for Learning Efficient Cascade Detectors", 2007). */
#pragma once

#include "detector/cascade.h"

typedef struct {
    float discarded; /* the share of objects, lowest final score first, that are given up */
    float per_layer; /* the share that each layer may lose besides */
    int slack;       /* subtracted from every threshold */
} Pruning;

/* Sets the thresholds of layers from `first` on; the earlier ones stand. There must be objects.
 * False when out of memory. */
bool prune_set_thresholds(Layer *layers, int first, int count, const Tree *trees,
                          const Samples *objects, Pruning pruning);
