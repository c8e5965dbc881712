/* Labelled pictures, as the trainer sees them. Pixels are fetched on demand, so a dataset may be
 * larger than memory. */
#pragma once

#include "base/box.h"
#include "base/error.h"
#include "base/frame.h"
#include "base/progress.h"
#include "base/random.h"
#include "detector/pyramid.h"
#include "detector/scanner.h"
#include "detector/window.h"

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
} LabelledImage;

typedef struct {
    LabelledImage *stills;
    int count;
    /* Called from many threads at once. Returns a handle that keeps `frame` valid until it is
     * released, or NULL. */
    void *(*load)(const LabelledImage *still, Frame *frame, Error *error);
    void (*release)(void *handle);
} Dataset;

static inline bool image_has_labels(const LabelledImage *still)
{
    return still->label_count > 0;
}

/* Visits the pictures of a dataset on every core, and collects samples from them in an order that
 * does not depend on the number of cores. */

/* One picture, and tools that are the visitor's own for the call. */
typedef struct {
    const LabelledImage *still;
    Frame frame;
    Random random;
    Samples found;
    Buffer *pixels;
    Pyramid *pyramid;
    Scanner *scanner;
} ImageJob;

typedef struct {
    bool (*wants)(const LabelledImage *still);           /* NULL for every picture */
    bool (*visit)(ImageJob *visit, const void *context); /* false when out of memory */
    const void *context;
    int passes; /* over the pictures, which come in a random order */
    int enough; /* stop soon after this many samples */
} ImageLoop;

/* Appends what the visits found to `samples`. */
bool for_each_image(const ImageLoop *survey, const Dataset *dataset, Samples *samples,
                    Random *random, const Progress *progress, Error *error);
