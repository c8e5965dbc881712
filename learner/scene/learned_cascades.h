/* The cascades that one camera has grown for one light, each for a label and a window shape. */
#pragma once

#include <glib.h>

#include "base/binary_file.h"
#include "detector/model.h"
#include "detector/scanner.h"

enum { MAX_LEARNED_CASCADES = 12 };

typedef struct {
    const char *label; /* interned */
    Cascade *cascade;
    float smallest, largest; /* the cells to scan with, as shares of the picture's height */
    float recall;            /* of the label's cascades together, on held-out examples */
    float model_recall;      /* of the model's own cascade, on all of the label's examples */
    int taught;              /* the teacher's objects among those */
} LearnedCascade;

/* A value that keeps its cascades. All zeros is empty. */
typedef struct {
    LearnedCascade items[MAX_LEARNED_CASCADES];
    int count;
    int64_t newest; /* the serial number of the last example that they could have learned from */
} LearnedCascades;

void learned_cascades_keep(const LearnedCascades *learned);
void learned_cascades_release(LearnedCascades *learned);

bool learned_cascades_equal(const LearnedCascades *a, const LearnedCascades *b);

/* Replaces those of a label with `others`, which it keeps, as far as there is room. */
void learned_cascades_replace(LearnedCascades *learned, const char *label,
                              const LearnedCascades *others);

/* Whether the model's own cascade finds so much here that those of its label only fill its gaps. */
bool learned_cascades_follow_model(const LearnedCascades *learned);

/* The levels at which it scans a picture of this height. */
Levels learned_cascade_levels(const LearnedCascade *learned, float height);

/* As a part of a binary file. What is taken is refused unless it is valid. */
void learned_cascades_append(const LearnedCascades *learned, GByteArray *bytes);
bool learned_cascades_take(BinaryReader *reader, LearnedCascades *learned, Error *error);
