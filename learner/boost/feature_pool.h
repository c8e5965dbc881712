/* Where boosting, offline and online, gets the features that it tries. */
#pragma once

#include "base/random.h"
#include "detector/window.h"

/* A lone cell, or the contrast between two that are worth comparing. */
Feature feature_random(const Window *window, Random *random);

/* A small change to a feature that did well. */
Feature feature_near(const Window *window, Feature feature, Random *random);
