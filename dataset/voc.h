/* Pascal VOC labels: an XML file for each image, under the image's name. The <filename> inside
 * is not read, since it seldom survives renaming. */
#pragma once

#include "dataset/labels.h"

/* A LabelReader. A difficult object is one to ignore, and a repeated one is taken once. */
bool voc_read(const char *path, GArray *rows, Error *error);
