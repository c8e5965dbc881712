/* MOTChallenge text: one box a row, with no header.
 *
 *   truth        frame,id,left,top,width,height,confidence,class,visibility
 *   detections   frame,track,left,top,width,height,confidence,-1,-1,-1 */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "detector/error.h"
#include "learner/sighting.h"
#include "proto/labels.h"

/* Reads either kind. The columns after the confidence are optional, and a box with no area is
 * dropped. g_free the items. */
bool mot_read(const char *path, Sightings *sightings, Error *error);

/* A LabelReader of the truth. What scoring ignores for its confidence or visibility is ignored
 * here. Several classes are named by their numbers. */
bool mot_read_labels(const char *path, GArray *rows, Error *error);

/* The confidence has enough digits to tell any two apart. The caller checks the file for errors. */
void mot_write(FILE *file, int64_t frame, const Detection *detection);
