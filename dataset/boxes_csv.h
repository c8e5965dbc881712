/* boxes.csv: a header, then one labelled box a row, in pixels. The columns image, x and y are
 * required, with w and h or else right and bottom; label and ignore are optional. They may come in
 * any order and case, among others, and under a few other usual names. */
#pragma once

#include "dataset/labels.h"

/* A LabelReader. */
bool boxes_csv_read(const char *path, GArray *rows, Error *error);
