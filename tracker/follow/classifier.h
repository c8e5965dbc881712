/* The boosted classifier that tells a followed object from its surroundings, by either of the
 * methods that Liu and Yu (2007) compare. Scores run from -1 for background to 1 for the object. */
#pragma once

#include "learner/boost/online_boost.h"
#include "tracker/follow/search_region.h"

enum {
    WEAK_CLASSIFIERS = 50, /* as in the paper */
    MAX_LESSONS = 256,     /* in one call */
};

/* A labelled window. */
typedef struct {
    SearchRegion *near;
    Shift shift;
    Class side;
    float weight; /* those of each side sum to 1 */
} TrainingPatch;

typedef struct {
    const Window *window;
    Random random;
    HogBlock blocks[WEAK_CLASSIFIERS];       /* GOB's */
    Selector selectors[WEAK_CLASSIFIERS];    /* OB's */
    Hypothesis hypotheses[WEAK_CLASSIFIERS]; /* OB's */
} Classifier;

typedef struct {
    /* Starts from nothing. False when out of memory; the others never allocate. */
    bool (*train)(Classifier *classifier, const TrainingPatch *lessons, int count);
    void (*update)(Classifier *classifier, const TrainingPatch *lessons, int count);
    float (*score)(const Classifier *classifier, SearchRegion *near, Shift shift);
    /* The search region's reach is REACH. */
    void (*sweep)(const Classifier *classifier, SearchRegion *near, ResponseMap *map);
} ClassifierOps;

extern const ClassifierOps GOB_CLASSIFIER, OB_CLASSIFIER;
