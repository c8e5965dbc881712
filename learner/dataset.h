/* Labelled pictures, as the trainer sees them. Pixels are fetched on demand, so a dataset may be
 * larger than memory. */
#pragma once

#include "detector/box.h"
#include "detector/error.h"
#include "detector/frame.h"

typedef struct {
    Box box;
    bool ignore; /* neither an example nor background */
} Label;

/* A picture with no labels holds nothing of the class. In one with labels, other instances may
 * have gone unlabelled. */
typedef struct {
    char *path;
    Label *labels;
    int label_count;
    void *held; /* for `load`, if the pixels are in memory rather than at the path */
} Still;

typedef struct {
    Still *stills;
    int count;
    /* Called from many threads at once. Returns a handle that keeps `frame` valid until it is
     * released, or NULL. */
    void *(*load)(const Still *still, Frame *frame, Error *error);
    void (*release)(void *handle);
} Dataset;

static inline bool still_has_labels(const Still *still)
{
    return still->label_count > 0;
}
