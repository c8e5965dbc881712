/* Everything that egret knows about one class before it sees a camera, and its file.
 * A finished model is immutable, so any number of threads may share it. */
#pragma once

#include "base/binary_file.h"
#include "base/error.h"
#include "detector/cascade.h"
#include "detector/hog.h"
#include "detector/window.h"

enum {
    MODEL_FORMAT = 2, /* of an export; a model that has learned nothing is still of format 1 */
    LABEL_MAX = 63,   /* bytes */
};

enum { COMMITTEE_SIZE = 3, SELECTORS = 320, SELECTOR_STUMPS = 32, VERIFIER_BLOCKS = 100 };

/* A weak classifier of online boosting (learner/boost/online_boost.h). Sums are of sample
 * importance. */
typedef struct {
    Feature feature;
    float means[CLASSES];  /* of the feature */
    float masses[CLASSES]; /* behind each mean */
    float right, wrong;
} Stump;

typedef struct {
    Stump stumps[SELECTOR_STUMPS];
} Selector;

/* One of the three online classifiers. */
typedef struct {
    Selector selectors[SELECTORS];
} OnlineClassifier;

typedef struct {
    char label[LABEL_MAX + 1]; /* UTF-8 */
    Cascade *cascade;          /* the offline-trained trees */
    Samples anchors[CLASSES];  /* labelled samples that nothing was trained on */
    OnlineClassifier committee[COMMITTEE_SIZE];
    HogBlock verifier[VERIFIER_BLOCKS];
    OwnedBytes learned;        /* in an export, an encoded scene model; else empty */
    uint32_t format, checksum; /* of the file that it was loaded from */
} Model;

/* Refuses a file that is foreign, damaged or of a later format. */
Model *model_load(const char *path, Error *error);

/* The file of a model that has learned this in place of what it had. */
OwnedBytes model_pack(const Model *model, Bytes learned);

/* Replaces the file atomically. */
bool model_save(const Model *model, const char *path, Error *error);

/* Accepts NULL and a model that is only partly filled in. */
void model_free(Model *model);

/* A cascade as part of a binary file: this header, its trees and its layers. */
typedef struct {
    Window window;
    Calibration calibration;
    int32_t tree_count, layer_count;
} CascadeHeader;

CascadeHeader cascade_header(const Cascade *cascade);

/* Takes the trees and then the layers, and refuses them unless they are valid. The trees of
 * `front`, unless that is NULL, come first and are not in the file. */
Cascade *cascade_take(BinaryReader *reader, const CascadeHeader *header, const Cascade *front,
                      Error *error);

/* Those after the trees of `front`, which may be NULL. */
Bytes cascade_trees(const Cascade *cascade, const Cascade *front);
Bytes cascade_layers(const Cascade *cascade);

/* Takes a verifier's blocks from a binary file, and refuses them unless they are valid. */
bool blocks_take(BinaryReader *reader, const Window *window, HogBlock blocks[VERIFIER_BLOCKS],
                 Error *error);

/* Takes a committee and then a verifier from a binary file, and refuses them unless they are valid.
 */
bool classifiers_take(BinaryReader *reader, const Window *window,
                      OnlineClassifier committee[COMMITTEE_SIZE],
                      HogBlock verifier[VERIFIER_BLOCKS], Error *error);
