/* Labelled images, as the trainer sees them, and a parallel loop over them. Pixels are fetched on
 * demand, so a dataset may be larger than memory. */
#pragma once

#include "base/box.h"
#include "base/error.h"
#include "base/frame.h"
#include "base/progress.h"
#include "base/random.h"
#include "detector/scanner.h"

typedef struct {
    Box box;
    bool ignore; /* neither an example nor background */
} Label;

/* An image with no labels holds nothing of the class. In one with labels, other instances may have
 * gone unlabelled. */
typedef struct {
    char *path;
    Label *labels;
    int label_count;
    void *decoded; /* for `load`, if the pixels are in memory rather than at the path */
} LabelledImage;

typedef struct {
    LabelledImage *images;
    int count;
    /* Called from many threads at once. Returns a handle that keeps `frame` valid until it is
     * released, or NULL. */
    void *(*load)(const LabelledImage *image, Frame *frame, Error *error);
    void (*release)(void *handle);
} Dataset;

static inline bool image_has_labels(const LabelledImage *image)
{
    return image->label_count > 0;
}

/* One image, and scratch objects that are the job's own for the call. */
typedef struct {
    const LabelledImage *image;
    Frame frame;
    Random random;
    Samples found;
    Buffer *pixels;
    Pyramid *pyramid;
    Scanner *scanner;
} ImageJob;

typedef struct {
    bool (*wants)(const LabelledImage *image);       /* NULL for every image */
    bool (*run)(ImageJob *job, const void *context); /* false when out of memory */
    const void *context;
    int passes; /* over the images, which come in a random order */
    int enough; /* stop soon after this many samples */
} ImageLoop;

/* Runs on every core, and appends the jobs' samples to `samples` in an order that does not depend
 * on the number of cores. */
bool for_each_image(const ImageLoop *loop, const Dataset *dataset, Samples *samples, Random *random,
                    const Progress *progress, Error *error);
