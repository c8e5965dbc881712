/* Cuts a sample of a box as a scan might meet it: at some level of the pyramid, a little off in
 * place and size, perhaps mirrored, relit or cut off by the edge of the frame. */
#pragma once

#include "learner/survey.h"

/* Appends the sample to the visit's. False when out of memory. */
bool example_cut(Visit *visit, const Window *window, Box box);
