/* The boosted classifier that tells a followed object from its surroundings, by either of the
 * methods that Liu and Yu (2007) compare. Scores run from -1 for background to 1 for the object. */
#pragma once

#include "learner/boost/online_boost.h"
#include "tracker/follow/search_region.h"

enum {
    WEAK_CLASSIFIERS = 50, /* as in the paper */
    MAX_PATCHES = 256,     /* in one call */
};

/* A labelled window. */
typedef struct {
    SearchRegion *region;
    Shift shift;
    Class label;
    float weight; /* those of each class sum to 1 */
} TrainingPatch;

typedef struct {
    const Window *window;
    Random random;
    HogBlock blocks[WEAK_CLASSIFIERS];       /* GOB's */
    Selector selectors[WEAK_CLASSIFIERS];    /* OB's */
    Hypothesis hypotheses[WEAK_CLASSIFIERS]; /* OB's */
} FollowClassifier;

typedef struct {
    /* Starts from nothing. False when out of memory; the others never allocate. */
    bool (*train)(FollowClassifier *classifier, const TrainingPatch *patches, int count);
    void (*update)(FollowClassifier *classifier, const TrainingPatch *patches, int count);
    float (*score)(const FollowClassifier *classifier, SearchRegion *region, Shift shift);
    /* Scores every shift of a search region whose reach is REACH. */
    void (*respond)(const FollowClassifier *classifier, SearchRegion *region, ResponseMap *map);
} ClassifierOps;

extern const ClassifierOps GOB_CLASSIFIER, OB_CLASSIFIER;
