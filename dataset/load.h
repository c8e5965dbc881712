/* A training set gathered from labelled images and videos. */
#pragma once

#include <glib.h>

#include "base/error.h"
#include "learner/offline/dataset.h"

typedef struct TrainingSet TrainingSet;

/* Each of `data` is a label file, a folder with labels in a layout that layout.h knows, or a
 * folder of crops, each wholly one object. A negatives/ folder in it is taken too. An image with
 * no box of the class is left out, since nothing says that it is free of the class. */
typedef struct {
    const char *const *data;
    int data_count;
    const char *const *negatives; /* folders of images without the class */
    int negative_count;
    const char *label; /* NULL for the only class there is; crops are of whichever is chosen */
    int first, last;   /* of each data set's frames, or images in byte order, from 1; last 0: all */
    int max_unfit;     /* the percentage of a set's boxes that may be left out, as validate.h
                          says */
} TrainingSetQuery;

typedef struct {
    int examples;            /* boxes that are not ignored */
    int labelled, negatives; /* images */
} TrainingSetCount;

/* Fails unless there is at least one example. */
TrainingSet *training_set_load(const TrainingSetQuery *query, Error *error);

/* These are valid until the set is freed. */
const Dataset *training_set_dataset(const TrainingSet *training);
const char *training_set_label(const TrainingSet *training);
/* The label files and videos, then NULL. */
const char *const *training_set_sources(const TrainingSet *training);
/* For each box that was left out, where and why. */
const GPtrArray *training_set_unfit(const TrainingSet *training);

/* The height in pixels that `share` of the examples are below. */
float training_set_height(const TrainingSet *training, float share);

TrainingSetCount training_set_count(const TrainingSet *training);

/* Accepts NULL. */
void training_set_free(TrainingSet *training);
