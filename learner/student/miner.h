/* Finds a learned cascade's mistakes in kept frames of its own camera: hard negative mining. */
#pragma once

#include "learner/scene/learned_cascades.h"
#include "learner/student/example.h"
#include "learner/student/kept_frames.h"

typedef struct {
    const Model *model;
    Scanner *scanner;
    Random *random;

    /* What has been found, as Examples. The caller empties and releases them. */
    Samples background;
    Samples unlabelled; /* foreground that no answer explains, and doubtful tracks */
} Miner;

/* These return false when out of memory. */

/* Adds windows drawn at random, for a cascade to start from. Only its window and sizes count. */
bool miner_draw(Miner *miner, const LearnedCascade *learned, const KeptFrame *kept);

/* Adds the cascade's strongest hits that are not on an object, and a few of the rest. */
bool miner_search(Miner *miner, const LearnedCascade *learned, const KeptFrame *kept);

/* Adds nothing. Raises `worst` to the log odds of the strongest detection on background. */
bool miner_try(Miner *miner, const LearnedCascade *learned, const KeptFrame *kept, float *worst);
