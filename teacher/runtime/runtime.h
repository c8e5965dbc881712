/* What egret needs of an inference runtime. The one that implements it is a shared library, loaded
 * on first use, so that egret builds and starts where the runtime cannot be had. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* A network compiled for one input size. One thread at a time may use it. */
typedef struct CompiledNetwork CompiledNetwork;

/* A network's output for one image. */
typedef struct {
    const float *values; /* by rows; valid until the next run */
    int rows, columns;
} Matrix;

typedef struct {
    /* From the bytes of an ONNX file. A size of 0 by 0 becomes the file's own. */
    CompiledNetwork *(*compile)(const char *onnx, size_t size, const char *device, int *width,
                                int *height, Error *error);
    /* Three planes, for the caller to fill. */
    float *(*input)(CompiledNetwork *network);
    /* On the calling thread alone, if the device is the CPU. */
    bool (*run)(CompiledNetwork *network, Matrix *output, Error *error);
    void (*free)(CompiledNetwork *network);
} Runtime;

/* The library's one export. */
extern const Runtime EGRET_RUNTIME;
