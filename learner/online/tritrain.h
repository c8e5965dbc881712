/* The verification and online training phase of Triple Online Boosting Training: lines 1 to 16 of
 * Table 1 in Sun, Jiang, Shan, Liu, Liu and Li (2015), after Zhou and Li's tri-training (2005).
 *
 * Two members of a committee that agree on a sample label it for the third, but only while their
 * joint error on the anchors keeps the expected number of wrong labels falling. */
#pragma once

#include "learner/online/committee.h"

typedef struct {
    ScoredSamples anchors[CLASSES];
    ScoredSamples ambiguous;
    bool standalone;           /* the members are stumps with no trees before them (standalone.h) */
    const atomic_bool *cancel; /* may be NULL */
} TritrainInput;

/* Lines 8 to 11, for one member: the other two's error and number of labels when it last
 * learned. */
typedef struct {
    double error; /* e'_i */
    int size;     /* l'_i */
} PreviousRound;

/* How many of `agreed` labels the member may learn from a pair with this error; 0 for none. */
int tritrain_quota(PreviousRound *previous, double error, int agreed);

/* Trains the committee and fills the report's labels, rounds, errors and chosen member. Stops early
 * when cancelled. False when out of memory. */
bool tritrain(Committee *committee, const TritrainInput *input, Random *random,
              UpdateReport *report);
