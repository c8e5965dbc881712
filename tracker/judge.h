/* The boosted classifier that tells a followed object from its surroundings, by either of the
 * methods that Liu and Yu (2007) compare. Scores run from -1 for background to 1 for the object. */
#pragma once

#include "learner/online.h"
#include "tracker/neighbourhood.h"

enum {
    WEAK_CLASSIFIERS = 50, /* as in the paper */
    MAX_LESSONS = 256,     /* in one call */
};

/* A labelled window. */
typedef struct {
    Neighbourhood *near;
    Shift shift;
    Side side;
    float weight; /* those of each side sum to 1 */
} Lesson;

typedef struct {
    const Window *window;
    Random random;
    Block blocks[WEAK_CLASSIFIERS];          /* GOB's */
    Selector selectors[WEAK_CLASSIFIERS];    /* OB's */
    Hypothesis hypotheses[WEAK_CLASSIFIERS]; /* OB's */
} Judge;

typedef struct {
    /* Starts from nothing. False when out of memory; the others never allocate. */
    bool (*train)(Judge *judge, const Lesson *lessons, int count);
    void (*update)(Judge *judge, const Lesson *lessons, int count);
    float (*score)(const Judge *judge, Neighbourhood *near, Shift shift);
    /* The neighbourhood's reach is REACH. */
    void (*sweep)(const Judge *judge, Neighbourhood *near, ScoreMap *map);
} Boosting;

extern const Boosting GOB_BOOSTING, OB_BOOSTING;
