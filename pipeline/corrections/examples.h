/* Turns the operator's corrections into examples for the camera's own cascades, so that they reach
 * beyond their own places. */
#pragma once

#include "pipeline/corrections/set.h"

/* Appends Examples of the model's label, from the newest few of each kind. Accepts NULL. False when
 * out of memory. */
bool corrections_examples(const Corrections *corrections, const Model *model, Samples *examples);
