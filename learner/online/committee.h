/* The three classifiers that teach one another: three rows of online-boosted stumps, or members
 * that see a find in different ways and so make different mistakes. */
#pragma once

#include <stdatomic.h>

#include "base/random.h"
#include "detector/model.h"
#include "learner/online/report.h"
#include "learner/scene/foreground_prior.h"

/* What a camera hands its learner. */

typedef enum {
    LABEL_BACKGROUND = BACKGROUND,
    LABEL_OBJECT = OBJECT,
    LABEL_AMBIGUOUS,
    AUTO_LABELS,
} AutoLabel;

/* Samples of recent finds, by what the scene says of them. Each is followed by its foreground. */
typedef struct {
    const Samples *of[AUTO_LABELS];
    bool autolabel;           /* otherwise the scene is never asked, and all are ambiguous */
    const Samples *corrected; /* the operator's, for each side, with no silhouettes; may be NULL */
} TrainingBatch;

static inline int batch_sample_size(const Window *window)
{
    return window_size(window) + (int)sizeof(Foreground);
}

static inline Foreground *batch_foreground(const Window *window, uint8_t *sample)
{
    return (Foreground *)(sample + window_size(window));
}

enum { SEAT_STUMPS, SEAT_BLOCKS, SEAT_MOTION }; /* with COMMITTEE_MIXED */

/* A plain value, so that an update can work on a copy. */
typedef struct {
    const Window *window;
    CommitteeKind committee_kind;
    float voice; /* the log odds that a row of stumps adds to a prior when they all agree */
    OnlineClassifier members[COMMITTEE_SIZE];
    HogBlock blocks[VERIFIER_BLOCKS];
    ForegroundPrior foreground_prior; /* learns from the scene even when it has no seat */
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
    Class side;
} SampleLabel;

/* By the trees, or zeros if `front` is NULL. The caller frees them. NULL when out of memory. */
float *cases_priors(const Cascade *front, const Samples *samples);

/* Adds them to the report's labels. */
void rulings_count(const SampleLabel *rulings, int count, UpdateReport *report);

/* As the model pre-trained it. */
void committee_init(Committee *committee, const Model *model, CommitteeKind committee_kind,
                    float voice);

/* Keeps what the stumps know, but makes it weigh no more than this many new samples. */
void committee_cap_weight(Committee *committee, float experience);

/* Only stumps can be made into a cascade. */
bool committee_member_is_stumps(const Committee *committee, int seat);

/* Writes one seat's opinion of each case. False when out of memory. */
bool committee_predict(const Committee *committee, int seat, Cases cases, Class *opinions);

/* Stops early once `cancel`, which may be NULL, is set. False when out of memory. */
bool committee_train(Committee *committee, int seat, Cases cases, const SampleLabel *rulings,
                     int count, Random *random, const atomic_bool *cancel);
