/* MOTChallenge text: one box a row, with no header.
 *
 *   truth        frame,id,left,top,width,height,confidence,class,visibility
 *   detections   frame,track,left,top,width,height,confidence,-1,-1,-1 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/box.h"
#include "base/error.h"
#include "dataset/labels.h"

/* A box in a numbered frame, true or detected. */
typedef struct {
    int frame; /* from 1 */
    Box box;
    double confidence; /* on any scale; 0 in the truth marks a region to ignore */
    double visibility; /* the share that is not hidden; 1 if unknown */
    int track;         /* NO_TRACK where there is none */
} MotRow;

typedef struct {
    MotRow *items;
    int count;
} MotRows;

#define MOT_MIN_VISIBILITY 0.65

/* Whether a true box is of an object in plain view, rather than one to ignore. */
static inline bool mot_row_is_plain(const MotRow *truth)
{
    return truth->confidence != 0 && truth->visibility >= MOT_MIN_VISIBILITY;
}

/* Reads either kind. The columns after the confidence are optional, and a box with no area is
 * dropped. g_free the items. */
bool mot_read(const char *path, MotRows *result, Error *error);

/* A LabelReader of the truth. What scoring ignores for its confidence or visibility is ignored
 * here. Several classes are named by their numbers. */
bool mot_read_labels(const char *path, GArray *rows, Error *error);

/* The confidence has enough digits to tell any two apart. The caller checks the file for errors. */
void mot_write(FILE *file, int64_t frame, const Detection *detection);
