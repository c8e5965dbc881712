/* The places where a part of the scene, such as a bottle or a chair, has been taken for an object.
 * A detection there that looks the same, or matches the background, is that thing again; someone in
 * front of it does neither. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/box.h"
#include "detector/appearance.h"

enum { MAX_STATIC_OBJECTS = 32 };

typedef struct {
    Box box; /* in shares of the picture's width and height */
    Appearance appearance;
} StaticObject;

/* Starts zeroed, and is stored as it lies in memory. */
typedef struct {
    StaticObject items[MAX_STATIC_OBJECTS]; /* oldest first */
    int32_t count;
} StaticObjects;

/* What a track has shown of its place. */
typedef struct {
    StaticObject object;
    bool is_static; /* otherwise the teacher sees a real object there, though nothing moves */
} StaticEvidence;

bool static_objects_include(const StaticObjects *objects, const StaticObject *seen,
                            bool foreground);

/* A full list loses its oldest. Returns whether the list changed. */
bool static_objects_learn(StaticObjects *objects, StaticEvidence evidence);

bool static_objects_are_valid(const StaticObjects *objects);
