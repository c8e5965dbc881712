/* Data augmentation: an image as another camera might have taken it: moved, scaled, flipped and
 * relit. */
#pragma once

#include "learner/offline/dataset.h"

/* Along one axis, the view's coordinate v shows the source's origin + v * step. */
typedef struct {
    float origin;
    float step; /* negative flips */
    int size;   /* of the view, in pixels; at least 1 */
} ViewAxis;

typedef struct {
    float gamma, contrast, brightness; /* of luma in 0..1 */
    float saturation, tint[2];
} Lighting;

typedef struct {
    ViewAxis across, down;
    float shear; /* source pixels across for each row below the view's middle */
    Lighting lighting;
} View;

#define LIGHTING_UNCHANGED ((Lighting){.gamma = 1, .contrast = 1, .saturation = 1})

Lighting lighting_random(Random *random);

/* The frame borrows `memory`. False when out of memory. */
bool view_render(const View *view, const Frame *source, Buffer *memory, Frame *frame);

/* Where a box of the source appears. Ignores the shear. */
Box view_box(const View *view, Box box);

/* Appends to the job's samples one of this box as a scan might meet it: at some level of the
 * pyramid, a little off in place and size, perhaps mirrored, relit or cut off by the edge of the
 * frame. False when out of memory. */
bool augment_box(ImageJob *job, const Window *window, Box box);
