/* What a camera's own cascades learn from: a square patch of channel features around an object or
 * around a mistake. The window of any shape is cut from its middle, so shapes can be fitted again
 * at every update. Holds no pixels. */
#pragma once

#include "detector/model.h"

enum {
    PATCH_SIDE = 16, /* cells */
    PATCH_SIZE = PATCH_SIDE * PATCH_SIDE * CHANNELS,
    OBJECT_SIDE = 13, /* the cells of an object's longer side */
};

/* It is stored as it lies in memory. */
typedef struct {
    char label[LABEL_MAX + 1];
    int64_t serial; /* rises with each that is stored */
    int64_t track;  /* shared by the examples of one object */
    float cell;     /* as a share of the picture's height */
    float aspect;   /* the object's width over its height */
    float hardness; /* of background: its log odds when last scored */
    uint8_t kind;   /* a Class */
    uint8_t light;
    uint16_t model_found; /* 1 for an object that the model's own cascade had too */
    uint8_t patch[PATCH_SIZE];
} Example;

/* The window for objects of this aspect, with the model's power law. */
Window example_window(const Model *model, float aspect);

/* Cuts the patch around a box, which may lie between levels and cells, and sets `cell` and
 * `aspect`. The level of example_cell must be loaded. */
void example_cut(Example *example, const Model *model, Pyramid *pyramid, Box box,
                 float picture_height);

/* Pixels. */
static inline float example_cell(Box box)
{
    return box_side(box) / OBJECT_SIDE;
}

/* Fills the patch from a sample of the model's own window, about a box in that sample's cells. */
void example_resample(Example *example, const Model *model, const uint8_t *sample, Box box);

/* Writes the sample of a window from example_window. */
void example_sample(const Example *example, const Window *window, bool mirrored, uint8_t *sample);
