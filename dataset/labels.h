/* Labelled boxes as a label file states them, before they are matched to images. Each format has
 * one reader of the shape LabelReader. */
#pragma once

#include <glib.h>

#include "base/error.h"
#include "learner/offline/dataset.h"

typedef struct {
    char *origin; /* for messages, such as "boxes.csv:3" */

    /* One of these three says which image. */
    char *image; /* its file name */
    char *stem;  /* the same without the extension */
    int frame;   /* its place, from 1 */

    char *class_name; /* NULL for whichever class is being learned */
    Label label;
    bool relative;     /* the box is in fractions of the image's sides, not in pixels */
    int width, height; /* of the image that the box was drawn on; 0 if the file does not say */
} LabelRow;

/* Appends one file's boxes to `rows`. */
typedef bool LabelReader(const char *path, GArray *rows, Error *error);

/* An empty array of LabelRow, which owns their strings. */
GArray *labels_new(void);

/* Copies the row's strings, and makes its origin from the format. */
void labels_add(GArray *rows, LabelRow row, const char *origin, ...) G_GNUC_PRINTF(3, 4);

/* Whether two names differ at most in letter case and in how Unicode spells them. */
bool labels_same_class(const char *a, const char *b);

/* For classes known only by number. If there is just one, its number is a poor name and nothing
 * needs telling apart, so the rows are left unnamed. */
void labels_unname_sole_class(GArray *rows);

/* A path's last part without its extension; g_free it. */
char *labels_stem(const char *path);
