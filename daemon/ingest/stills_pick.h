/* Brings a set's boxes and pictures together. Every box to learn from, in whatever format it came,
 * is checked here against its picture, because a single wild one ruins a model. */
#pragma once

#include "daemon/ingest/stills_set.h"

typedef struct {
    const char *label;
    int first, last;    /* pictures or frames, counted from 1; last 0: all */
    size_t video_bytes; /* the most that a video's frames may take; more are thinned evenly */
} StillsPick;

/* An empty array of Still, which owns what they point to. A video's frame is `held` as a Picture.
 */
GArray *stills_new_array(void);

/* Appends the pictures that have a box of the class, in their order. */
bool stills_pick(const StillsSet *set, const StillsPick *pick, GArray *stills, Error *error);
