/* A training set gathered from folders of labelled pictures. */
#pragma once

#include "detector/error.h"
#include "learner/dataset.h"

typedef struct Stills Stills;

/* Each of `data` is one of
 *   - a folder with boxes.csv and images/, or the path of such a file under any name;
 *   - a folder of crops, each wholly one object, either in it or in its images/.
 * A negatives/ folder beside images/ is taken too. A picture in images/ with no box of the class is
 * left out, since nothing says that it is free of the class. */
typedef struct {
    const char *const *data;
    int data_count;
    const char *const *negatives; /* folders of pictures without the class */
    int negative_count;
    const char *label; /* NULL for the only class there is; crops are of whichever is chosen */
    int first, last;   /* of each data set's pictures, counted from 1 in byte order; last 0: all */
} StillsQuery;

typedef struct {
    int examples;            /* boxes that are not ignored */
    int labelled, negatives; /* pictures */
} StillsCount;

/* Fails unless there is at least one example. */
Stills *stills_gather(const StillsQuery *query, Error *error);

/* Both are valid until the stills are freed. */
const Dataset *stills_dataset(const Stills *stills);
const char *stills_label(const Stills *stills);

StillsCount stills_count(const Stills *stills);

/* Accepts NULL. */
void stills_free(Stills *stills);
