/* The second phase of Triple Online Boosting Training, lines 17 to 25 of Table 1: a member's
 * hypotheses become the layers of a cascade, heaviest first. */
#pragma once

#include "detector/model.h"
#include "learner/boost/online_boost.h"

/* T: a layer ends once its hypotheses weigh more than this. */
#define LAYER_WEIGHT 4.0F

/* Sorts by weight, writes where each layer ends, and returns the number of layers. */
int assemble_layers(Hypothesis *hypotheses, int count, Layer *layers);

/* A cascade of the member's stumps, after the trees of `front` unless that is NULL. The stumps
 * share `weight` log odds in proportion to their alphas. The paper gives no thresholds; they come
 * from the model's anchors. The calibration is the caller's to set. NULL when out of memory. */
Cascade *assemble_cascade(const Model *model, const Cascade *front, const OnlineClassifier *member,
                          float weight);
