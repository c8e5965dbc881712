/* Brings a set's boxes and images together. Every box to learn from, in whatever format it came,
 * is checked here against its image, because a single wild one ruins a model.
 *
 * Most large sets have a few that are *unfit*: tiny, mostly outside their image, or drawn on one
 * that is missing or of another size. Those are left out. Many of them mean that the labels have
 * been misread, and then the rest are wrong too. */
#pragma once

#include "dataset/layout.h"

typedef struct {
    const char *label;
    int first, last;    /* images or frames, counted from 1; last 0: all */
    size_t video_bytes; /* the most that a video's frames may take; more are thinned evenly */
    int max_unfit;      /* percent of the boxes to learn from */
} DatasetFilter;

/* An empty array of LabelledImage, which owns their memory. A video's frame is a `held` Image. */
GArray *labelled_images_new(void);

/* Appends to `images` the images that have a box of the class, in their order, and to `unfit` a
 * new string for each box that is left out. Fails if too many are. */
bool dataset_validate(const DatasetLayout *set, const DatasetFilter *filter, GArray *images,
                      GPtrArray *unfit, Error *error);
