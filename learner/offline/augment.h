/* A picture as another camera might have taken it: moved, scaled, flipped and relit. */
#pragma once

#include "base/box.h"
#include "base/buffer.h"
#include "base/frame.h"
#include "base/random.h"

/* Along one axis, the view's coordinate v shows the source's origin + v * step. */
typedef struct {
    float origin;
    float step; /* negative flips */
    int size;   /* of the view, in pixels; at least 1 */
} Axis;

typedef struct {
    float gamma, contrast, brightness; /* of luma in 0..1 */
    float saturation, tint[2];
} Lighting;

typedef struct {
    Axis across, down;
    float lean; /* source pixels across for each row below the view's middle */
    Lighting lighting;
} View;

#define LIGHTING_UNCHANGED ((Lighting){.gamma = 1, .contrast = 1, .saturation = 1})

Lighting lighting_random(Random *random);

/* The frame borrows `memory`. False when out of memory. */
bool view_render(const View *view, const Frame *source, Buffer *memory, Frame *frame);

/* Where a box of the source appears. Ignores the lean. */
Box view_box(const View *view, Box box);
