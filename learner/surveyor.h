/* One update of a camera's perspective. */
#pragma once

#include "detector/samples.h"
#include "learner/perspective.h"
#include "learner/update.h"

/* Adds most of the footprints to the survey and fits it again. It replaces the live perspective
 * if it does better on the rest. */
UpdateOutcome surveyor_update(Perspective *survey, const Samples *footprints, Perspective *live);
