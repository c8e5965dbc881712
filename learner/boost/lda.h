/* Fits a block's direction by weighted linear discriminant analysis, and searches its threshold
 * (Liu and Yu, 2007, section 3). */
#pragma once

#include "detector/hog.h"

enum { LDA_MAX_SAMPLES = 1024 };

/* For a block whose corners are set, and at most LDA_MAX_SAMPLES whose weights sum to 1. Returns
 * the weighted least squares error. Any number of threads may call it. */
float lda_fit(HogBlock *block, const HogSample *samples, int count);

/* Divides a step of the block's direction by the scatter within the classes, as a fit divides the
 * difference of their means. There may be any number of samples. */
void lda_whiten(HogDescriptor *step, const HogBlock *block, const HogSample *samples, int count);
