/* The places where a part of the scene, such as a bottle or a chair, has been taken for an object.
 * A detection there that matches the background is that thing again; someone in front of it is
 * foreground. Boxes are in shares of the picture's width and height. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/box.h"

enum { MAX_STATIC_OBJECTS = 32 };

/* Starts zeroed, and is stored as it lies in memory. */
typedef struct {
    Box boxes[MAX_STATIC_OBJECTS]; /* oldest first */
    int32_t count;
} StaticObjects;

/* What a track has shown of its place. */
typedef struct {
    Box box;
    bool is_static; /* otherwise the teacher sees a real object there, though nothing moves */
} StaticEvidence;

bool static_objects_include(const StaticObjects *objects, Box box);

/* A full list loses its oldest. Returns whether the list changed. */
bool static_objects_learn(StaticObjects *objects, StaticEvidence evidence);

bool static_objects_are_valid(const StaticObjects *objects);
