/* Fits the window to a dataset: its shape to the labels, and the power law to the images. */
#pragma once

#include "learner/offline/dataset.h"

/* Refuses a dataset with too few objects to train on. */
bool fit_window_shape(const Dataset *dataset, Window *window, Error *error);

/* Sets each exponent from the ratio of the channel's mean at two real scales an octave apart
 * (Dollár et al., 2014, section 3). */
bool fit_power_law(const Dataset *dataset, Window *window, Random *random, const Progress *progress,
                   Error *error);
