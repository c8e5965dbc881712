/* The three classifiers of tri-training, and the samples that they train on. The members are three
 * online-boosted classifiers of stumps, or else stumps, HOG blocks and the foreground prior, which
 * make different mistakes. */
#pragma once

#include <stdatomic.h>

#include "base/random.h"
#include "detector/model.h"
#include "learner/online/report.h"
#include "learner/scene/foreground_prior.h"

typedef enum {
    LABEL_BACKGROUND = BACKGROUND,
    LABEL_OBJECT = OBJECT,
    LABEL_AMBIGUOUS,
    AUTO_LABELS,
} AutoLabel;

/* Samples of recent detections, by their auto-label. Each is followed by its foreground. */
typedef struct {
    const Samples *of[AUTO_LABELS];
    bool autolabel; /* otherwise all are ambiguous */
} TrainingBatch;

static inline int batch_sample_size(const Window *window)
{
    return window_size(window) + (int)sizeof(Foreground);
}

static inline Foreground *batch_foreground(const Window *window, uint8_t *sample)
{
    return (Foreground *)(sample + window_size(window));
}

enum { MEMBER_STUMPS, MEMBER_BLOCKS, MEMBER_MOTION }; /* with COMMITTEE_MIXED */

/* A plain value of committee_size bytes, so that an update can work on a copy. */
typedef struct {
    const Window *window;
    Method method;
    CommitteeKind committee_kind;
    float weight; /* the log odds that a classifier of stumps adds to a prior when they all agree */
    HogBlock blocks[VERIFIER_BLOCKS];
    ForegroundPrior foreground_prior; /* learns from auto-labels even when not a member */
    OnlineClassifier members[];       /* only those that are stumps */
} Committee;

/* Samples, each with its prior from the offline trees. For MEMBER_MOTION they must have their
 * foreground. */
typedef struct {
    const Samples *samples;
    const float *priors; /* log odds of being an object; zero for no prior */
} ScoredSamples;

/* The label to train on for one of some ScoredSamples. */
typedef struct {
    int index;
    Class label;
} SampleLabel;

/* By the trees, or zeros if `front` is NULL. The caller frees them. NULL when out of memory. */
float *sample_priors(const Cascade *front, const Samples *samples);

/* Adds them to the report's labels. */
void report_add_labels(const SampleLabel *labels, int count, UpdateReport *report);

/* As the model pre-trained it. METHOD_PAPER uses only stumps, whatever is asked. The caller frees
 * it. NULL when out of memory. */
Committee *committee_new(const Model *model, Method method, CommitteeKind committee_kind);

/* In bytes: of its `members`, and of the whole. */
size_t committee_stumps_size(const Committee *committee);
size_t committee_size(const Committee *committee);

/* Only stumps can be made into a cascade. */
bool committee_member_is_stumps(const Committee *committee, int member);

/* Writes one member's prediction for each sample. False when out of memory. */
bool committee_predict(const Committee *committee, int member, ScoredSamples scored,
                       Class *predictions);

/* Stops early once `cancel`, which may be NULL, is set. False when out of memory. */
bool committee_train(Committee *committee, int member, ScoredSamples scored,
                     const SampleLabel *labels, int count, Random *random,
                     const atomic_bool *cancel);
