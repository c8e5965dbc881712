/* A training set gathered from labelled pictures and videos. */
#pragma once

#include <glib.h>

#include "detector/error.h"
#include "learner/dataset.h"

typedef struct Stills Stills;

/* Each of `data` is a label file, a folder with labels in a layout that stills_set.h knows, or a
 * folder of crops, each wholly one object. A negatives/ folder in it is taken too. A picture with
 * no box of the class is left out, since nothing says that it is free of the class. */
typedef struct {
    const char *const *data;
    int data_count;
    const char *const *negatives; /* folders of pictures without the class */
    int negative_count;
    const char *label; /* NULL for the only class there is; crops are of whichever is chosen */
    int first, last; /* of each data set's frames, or pictures in byte order, from 1; last 0: all */
    int max_unfit; /* the percentage of a set's boxes that may be left out, as stills_pick.h says */
} StillsQuery;

typedef struct {
    int examples;            /* boxes that are not ignored */
    int labelled, negatives; /* pictures */
} StillsCount;

/* Fails unless there is at least one example. */
Stills *stills_gather(const StillsQuery *query, Error *error);

/* These are valid until the stills are freed. */
const Dataset *stills_dataset(const Stills *stills);
const char *stills_label(const Stills *stills);
const char *const *stills_sources(const Stills *stills); /* label files and videos, then NULL */
const GPtrArray *stills_unfit(const Stills *stills);     /* for each box left out, where and why */

/* The height in pixels that `share` of the examples are below. */
float stills_height(const Stills *stills, float share);

StillsCount stills_count(const Stills *stills);

/* Accepts NULL. */
void stills_free(Stills *stills);
