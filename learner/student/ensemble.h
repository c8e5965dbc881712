/* Three boosted classifiers for one window shape, which together make a cascade.
 *
 * Each member is kept from a different third of the objects, taken in order of track. So the
 * members differ, as tri-training needs, and every object is held out from one of them. The cascade
 * takes their trees in turn, and its score is their sum. */
#pragma once

#include "learner/online/tritrain.h"
#include "learner/student/example_store.h"

enum { MEMBER_TREES = 128 };

typedef struct {
    Tree trees[MEMBER_TREES];
    Samples taught[CLASSES]; /* what the other two have labelled for it */
    PreviousRound previous;
} Member;

typedef struct {
    const Model *model;
    float aspect;
    Window window;
    ExampleList objects; /* those that suit the shape */
    Member members[COMMITTEE_SIZE];
    int tree_count; /* of each */
    Calibration calibration;
} Ensemble;

/* Borrows the model. NULL when out of memory. */
Ensemble *ensemble_new(const Model *model, float aspect);
void ensemble_free(Ensemble *ensemble);

/* Trains every member afresh, on lists that hold until the next call. Some objects must suit the
 * shape. False when out of memory. */
bool ensemble_train(Ensemble *ensemble, const ExampleList lists[CLASSES], int tree_count,
                    Random *random, const atomic_bool *cancel);

/* A round of tri-training: two members that agree on an unlabelled example label it for the third,
 * for its next training. Returns how many labels were given, or -1 when out of memory. */
int ensemble_tritrain(Ensemble *ensemble, const ExampleList *background, const Samples *unlabelled,
                      Random *random);

/* The log odds that one of its objects gets from the member that never saw it. */
float ensemble_held_out_log_odds(const Ensemble *ensemble, int object);

/* The caller releases it. NULL when out of memory. */
Cascade *ensemble_cascade(const Ensemble *ensemble);
