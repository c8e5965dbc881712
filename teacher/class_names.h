/* The names of a network's classes. */
#pragma once

#include <glib.h>

#include "base/error.h"
#include "teacher/answer.h"

/* The file beside a network that may list its classes; g_free it. */
char *class_names_path(const char *network_path);

/* Interned names, in the network's order. They come from the first of: a file beside the network
 * that ends in .txt and has one a line; the network's `names` property, as Ultralytics writes it;
 * COCO's, for 80 classes; and "person", for one. NULL unless there are `count`. */
GPtrArray *class_names_read(const char *path, const char *onnx, size_t size, int count,
                            Error *error);

/* Reads a list that commas part, in any letter case. Each must be the interned label of the model,
 * or one of the teacher's `classes`, which are ended by NULL, and are NULL without a teacher. */
bool labels_parse(const char *list, const char *own, const char *const *classes, Labels *labels,
                  Error *error);

/* Whether it is a person or an animal. A detector takes these for one another, and one box cannot
 * hold two. */
bool class_is_creature(const char *name);
