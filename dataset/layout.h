/* What one data path holds: finds its label files and its images by the layouts that labelling
 * tools export, and reads the labels. docs/commands.md lists the layouts. */
#pragma once

#include "dataset/labels.h"

typedef struct {
    GPtrArray *files; /* the paths that the rows came from; NULL for crops */
    GArray *rows;     /* of LabelRow, at least one; NULL for crops */
    char *images;     /* a folder, or NULL if there is a video instead */
    char *video;
    char *negatives; /* a folder, or NULL */
} DatasetLayout;

/* `path` is a folder or a label file. A folder is of crops only if nothing in it looks like labels.
 * The set starts zeroed, and must be cleared even after a failure. */
bool dataset_layout_open(DatasetLayout *set, const char *path, Error *error);

void dataset_layout_clear(DatasetLayout *set);
