/* YOLO labels: a text file for each image, under the image's name, with one box a line.
 *
 *   class centre_x centre_y width height
 *
 * The class is a number from 0, and the rest are fractions of the image's sides. */
#pragma once

#include "dataset/labels.h"

/* A LabelReader. Classes are named by their numbers. */
bool yolo_read(const char *path, GArray *rows, Error *error);

/* Gives those classes the names in a file: `names` of a YAML file, or else one name a line. */
bool yolo_name_classes(const char *path, GArray *rows, Error *error);
