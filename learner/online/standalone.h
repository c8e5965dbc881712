/* How a classifier of stumps labels and learns in tri-training when no trees stand before it, as in
 * the paper. Its vote is then all there is, and the only labels are those of its two peers. */
#pragma once

#include "learner/online/committee.h"

/* In place of a class: the member gives no label. */
#define UNSURE CLASSES

/* Writes a prediction for each sample. Learning shifts all of a member's votes, so they are read
 * against its votes on the anchors: an object from the average object's up, background below the
 * middle between the two classes, and UNSURE between. */
void standalone_predict(const OnlineClassifier *member, const ScoredSamples anchors[CLASSES],
                        const Samples *samples, Class *predictions);

/* The classes alternate, and the rarer one is repeated until the other has all been learned. Stops
 * early once `cancel`, which may be NULL, is set. */
void standalone_train(OnlineClassifier *member, const Window *window, const Samples *samples,
                      const SampleLabel *labels, int count, Random *random,
                      const atomic_bool *cancel);
