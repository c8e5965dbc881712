/* What egret needs of an inference runtime. The one that implements it is a shared library, loaded
 * on first use, so that egret builds and starts where the runtime cannot be had. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* An ONNX file, parsed. Networks that are compiled from one share its weights, and outlive it. */
typedef struct NetworkGraph NetworkGraph;

/* A network compiled for one input size. One thread at a time may use it. */
typedef struct CompiledNetwork CompiledNetwork;

/* A network's output for one image. */
typedef struct {
    const float *values; /* by rows; valid until the next run */
    int rows, columns;
} Matrix;

typedef struct {
    /* From the bytes of an ONNX file. Gives its own input size, or 0 by 0 if it has none. */
    NetworkGraph *(*read)(const char *onnx, size_t size, int *width, int *height, Error *error);
    void (*free_graph)(NetworkGraph *graph);

    CompiledNetwork *(*compile)(NetworkGraph *graph, const char *device, int width, int height,
                                Error *error);
    /* Three planes, for the caller to fill. */
    float *(*input)(CompiledNetwork *network);
    /* On the calling thread alone, if the device is the CPU. */
    bool (*run)(CompiledNetwork *network, Matrix *output, Error *error);
    void (*free)(CompiledNetwork *network);
} Runtime;

/* The library's one export. */
extern const Runtime EGRET_RUNTIME;
