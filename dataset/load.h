/* A training set gathered from labelled pictures and videos. */
#pragma once

#include <glib.h>

#include "base/error.h"
#include "learner/offline/dataset.h"

typedef struct TrainingSet TrainingSet;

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
    int max_unfit;   /* the percentage of a set's boxes that may be left out, as dataset_validate.h
                        says */
} TrainingSetQuery;

typedef struct {
    int examples;            /* boxes that are not ignored */
    int labelled, negatives; /* pictures */
} TrainingSetCount;

/* Fails unless there is at least one example. */
TrainingSet *training_set_load(const TrainingSetQuery *query, Error *error);

/* These are valid until the stills are freed. */
const Dataset *training_set_dataset(const TrainingSet *stills);
const char *training_set_label(const TrainingSet *stills);
const char *const *
training_set_sources(const TrainingSet *stills); /* label files and videos, then NULL */
const GPtrArray *
training_set_unfit(const TrainingSet *stills); /* for each box left out, where and why */

/* The height in pixels that `share` of the examples are below. */
float training_set_height(const TrainingSet *stills, float share);

TrainingSetCount training_set_count(const TrainingSet *stills);

/* Accepts NULL. */
void training_set_free(TrainingSet *stills);
