/* Made-up HOG samples for the tests of HOG blocks. */
#pragma once

#include "learner/boost/gentleboost.h"

enum { BATCH_WIDTH = 12, BATCH_HEIGHT = 16 };

extern const Window BATCH_WINDOW;
extern const BlockGrid BATCH_GRID;

typedef struct {
    HogSample *samples;
    int count;
} Batch;

/* Noise, with the classes in turn and weights that sum to 1. In an object one orientation is
 * `strength` higher, from 0 to 127, within `mark`. Each integral is an allocation of its own with
 * no byte to spare. */
Batch batch_new(int count, Box mark, int strength, Random *random);
void batch_clear(Batch *batch);

/* The share that the blocks put on the wrong side. */
float batch_error(Batch batch, const HogBlock *blocks, int count);

/* The squared error of one block, by the weights. */
double batch_squared_error(Batch batch, const HogBlock *block);
