/* The boosted classifier that tells a followed object from its surroundings, by either of the
 * methods that Liu and Yu (2007) compare. Scores run from -1 for background to 1 for the object. */
#pragma once

#include "learner/boost/online_boost.h"
#include "tracker/follow/search_region.h"

enum {
    WEAK_CLASSIFIERS = 50, /* as in the paper */
    MAX_PATCHES = 256,     /* in one call */
    MAX_PLAIN_REGIONS = 8, /* of no reach, that a call's patches lie in, beside one of REACH */
};

/* A labelled window. */
typedef struct {
    const SearchRegion *region;
    Shift shift;
    Class label;
    float weight; /* those of each class sum to 1 */
} TrainingPatch;

/* Room for the integral histograms of one call. Classifiers of this window may share it, if they
 * serve one thread. The caller frees it. NULL when out of memory. */
Bins *follow_scratch_new(const Window *window);

typedef struct {
    const Window *window;
    Bins *scratch; /* borrowed */
    Random random;
    HogBlock blocks[WEAK_CLASSIFIERS];       /* GOB's */
    Selector *selectors;                     /* OB's, from its training; the owner frees them */
    Hypothesis hypotheses[WEAK_CLASSIFIERS]; /* OB's */
} FollowClassifier;

typedef struct {
    /* Starts from nothing. False when out of memory; the others never allocate. */
    bool (*train)(FollowClassifier *classifier, const TrainingPatch *patches, int count);
    void (*update)(FollowClassifier *classifier, const TrainingPatch *patches, int count);
    float (*score)(const FollowClassifier *classifier, const SearchRegion *region, Shift shift);
    /* Scores every shift of a search region whose reach is REACH. */
    void (*respond)(const FollowClassifier *classifier, const SearchRegion *region,
                    ResponseMap *map);
} ClassifierOps;

extern const ClassifierOps GOB_CLASSIFIER, OB_CLASSIFIER;
