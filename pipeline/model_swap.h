/* Hands a scene model and corrections from a camera's learner to its analysis, without a lock. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "learner/online/scene_model.h"
#include "pipeline/corrections/set.h"

typedef struct {
    SceneModel scene_model;
    Corrections *corrections; /* may be NULL */
    int version;              /* from 1 */
} ModelVersion;

/* Starts zeroed. The atomics are only ever exchanged, so a version has one owner at a time. */
typedef struct {
    /* Settles whether the analysis side takes a version, or a newer one replaces it first. */
    _Atomic(ModelVersion *) published;
    /* Takes the old one back, so that the learner is the one to free it. */
    _Atomic(ModelVersion *) retired;
    ModelVersion *live; /* the analysis side's */
} ModelSwap;

/* Learner side. Keeps the scene model and the corrections. False when out of memory. */
bool model_swap_publish(ModelSwap *swap, const SceneModel *scene_model, Corrections *corrections,
                        int version);

/* Analysis side, after a first publication. The newest version, valid until the next call. */
const ModelVersion *model_swap_newest(ModelSwap *swap);

/* Neither side may be running. */
void model_swap_clear(ModelSwap *swap);
