/* boxes.csv: a header, then one labelled box a row, in pixels. The columns image, x, y, w and h are
 * required; label and ignore are optional. They may come in any order and case, among others. */
#pragma once

#include <glib.h>

#include "detector/error.h"
#include "learner/dataset.h"

typedef struct {
    char *image;
    char *class_name; /* NULL if the file has no label column */
    Label label;
    int line;
} BoxRow;

/* An array of at least one BoxRow, which owns their strings. */
GArray *boxes_read(const char *path, Error *error);
