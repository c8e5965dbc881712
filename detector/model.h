/* Everything that egret knows about one class before it sees a camera, and its file.
 * A finished model is immutable, so any number of threads may share it. */
#pragma once

#include "detector/archive.h"
#include "detector/block.h"
#include "detector/cascade.h"
#include "detector/error.h"
#include "detector/samples.h"

enum {
    MODEL_FORMAT = 1,
    LABEL_MAX = 63, /* bytes */
};

/* Indexes whatever is kept for each side of a decision. */
typedef enum { BACKGROUND, OBJECT, SIDES } Side;

enum { COMMITTEE_SIZE = 3, SELECTORS = 320, SELECTOR_STUMPS = 32, VERIFIER_BLOCKS = 100 };

/* A weak classifier of online boosting (learner/online.h). Sums are of sample importance. */
typedef struct {
    Feature feature;
    float means[SIDES];  /* of the feature */
    float masses[SIDES]; /* behind each mean */
    float right, wrong;
} Stump;

typedef struct {
    Stump stumps[SELECTOR_STUMPS];
} Selector;

/* One of the three online classifiers. */
typedef struct {
    Selector selectors[SELECTORS];
} Member;

typedef struct {
    char label[LABEL_MAX + 1]; /* UTF-8 */
    Cascade *cascade;          /* the offline-trained trees */
    Samples anchors[SIDES];    /* labelled samples that nothing was trained on */
    Member committee[COMMITTEE_SIZE];
    Block verifier[VERIFIER_BLOCKS];
    Packed learned;    /* in an export, what a camera had learned (learner/state.h); else empty */
    uint32_t checksum; /* of the file that it was loaded from */
} Model;

/* Refuses a file that is foreign, damaged or of a later format. */
Model *model_load(const char *path, Error *error);

/* The file of a model that has learned this in place of what it had. */
Packed model_pack(const Model *model, Section learned);

/* Replaces the file atomically. */
bool model_save(const Model *model, const char *path, Error *error);

/* Takes a committee and then a verifier from an archive, and refuses them unless they are sound. */
bool classifiers_take(Archive *archive, const Window *window, Member committee[COMMITTEE_SIZE],
                      Block verifier[VERIFIER_BLOCKS], Error *error);

/* Accepts NULL and a model that is only partly filled in. */
void model_free(Model *model);
