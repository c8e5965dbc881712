/* A follower's stored views of its object, and the training patches drawn from them. Older views
 * are trained on beside the newest, so that one bad frame cannot make it drift. */
#pragma once

#include "tracker/follow/classifier.h"

enum { STORED_TEMPLATES = 8 };

typedef struct {
    SearchRegion newest;
    SearchRegion off_scale[2];             /* the newest, in too small and too large a window */
    SearchRegion stored[STORED_TEMPLATES]; /* the first view, and then a ring of later ones */
    int64_t views;                         /* added so far; set it to 0 to empty the templates */
} Templates;

/* As search_region_init. */
bool templates_init(Templates *templates, const Window *window);
void templates_clear(Templates *templates);

void templates_add(Templates *templates, PyramidView view, Pose pose);

/* A few patches for an update, once a view has been added. Returns their number. */
int templates_patches(Templates *templates, Random *random, TrainingPatch patches[MAX_PATCHES]);

/* Starts again with this view, and gives enough patches to train on it alone. */
int templates_first_patches(Templates *templates, PyramidView view, Pose pose, Random *random,
                            TrainingPatch patches[MAX_PATCHES]);
