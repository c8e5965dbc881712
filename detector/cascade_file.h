/* A cascade as part of an archive: its outline, its trees and its layers. */
#pragma once

#include "detector/archive.h"
#include "detector/cascade.h"

typedef struct {
    Window window;
    Calibration calibration;
    int32_t tree_count, layer_count;
} CascadeOutline;

CascadeOutline cascade_outline(const Cascade *cascade);

/* Takes the trees and then the layers, and refuses them unless they are sound. The trees of
 * `front`, unless that is NULL, come first and are not in the archive. */
Cascade *cascade_take(Archive *archive, const CascadeOutline *outline, const Cascade *front,
                      Error *error);

/* Those after the trees of `front`, which may be NULL. */
Section cascade_trees(const Cascade *cascade, const Cascade *front);
Section cascade_layers(const Cascade *cascade);
