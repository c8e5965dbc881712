/* The three classifiers that teach one another: three rows of online-boosted stumps, or members
 * that see a find in different ways and so make different mistakes. */
#pragma once

#include <stdatomic.h>

#include "detector/model.h"
#include "learner/random.h"
#include "learner/update.h"

enum { SEAT_STUMPS, SEAT_BLOCKS, SEAT_MOTION }; /* with SEATING_MIXED */

/* A plain value, so that an update can work on a copy. */
typedef struct {
    const Window *window;
    Seating seating;
    float voice; /* the log odds that a row of stumps adds to a prior when they all agree */
    Member members[COMMITTEE_SIZE];
    Block blocks[VERIFIER_BLOCKS];
    Silhouettes silhouettes; /* learns from the scene even when it has no seat */
} Committee;

/* Samples, each with what was believed of it before the committee was asked. For SEAT_MOTION they
 * must have silhouettes. */
typedef struct {
    const Samples *samples;
    const float *priors; /* log odds of being an object; zero for no belief */
} Cases;

/* One of some cases, and what to learn of it. */
typedef struct {
    int index;
    Side side;
} Ruling;

/* By the trees, or zeros if `front` is NULL. The caller frees them. NULL when out of memory. */
float *cases_priors(const Cascade *front, const Samples *samples);

/* Adds them to the report's labels. */
void rulings_count(const Ruling *rulings, int count, UpdateReport *report);

/* As the model pre-trained it. */
void committee_init(Committee *committee, const Model *model, Seating seating, float voice);

/* Keeps what the stumps know, but makes it weigh no more than this many new samples. */
void committee_humble(Committee *committee, float experience);

/* Only stumps can be made into a cascade. */
bool committee_seats_stumps(const Committee *committee, int seat);

/* Writes one seat's opinion of each case. False when out of memory. */
bool committee_judge(const Committee *committee, int seat, Cases cases, Side *opinions);

/* Stops early once `cancel`, which may be NULL, is set. False when out of memory. */
bool committee_teach(Committee *committee, int seat, Cases cases, const Ruling *rulings, int count,
                     Random *random, const atomic_bool *cancel);
