/* People draw boxes differently: some tight, some loose, some around half an object. A cascade that
 * was trained on good boxes can redraw the rest in the same style. */
#pragma once

#include "learner/offline/dataset.h"

/* Fills `aligned` with a dataset whose labels have moved to the cascade's detections of them. Those
 * that it cannot find become ignored. It borrows the images of the original. */
bool align_labels(const Dataset *dataset, const Cascade *cascade, const Progress *progress,
                  Dataset *aligned, Error *error);

/* Accepts a zeroed dataset, and one that align_labels failed to fill. */
void aligned_release(Dataset *aligned);
