/* COCO labels: one JSON file with lists of images, categories and annotations. */
#pragma once

#include "dataset/labels.h"

/* A LabelReader. A crowd is a box to ignore. Folders in a `file_name` are dropped. */
bool coco_read(const char *path, GArray *rows, Error *error);
