/* Online boosting (Grabner and Bischof, "On-line Boosting and Vision", 2006).
 *
 * A classifier is a row of selectors, each with its own pool of stumps. A sample passes along the
 * row. Each selector trains all its stumps on it, picks the one with the least error, and hands the
 * sample on with more importance if that one was wrong and less if it was right. */
#pragma once

#include "base/random.h"
#include "detector/model.h"

/* What one selector has chosen. */
typedef struct {
    Node node;
    bool yes_is_object;
    float weight; /* alpha = ln((1 - error) / error), and 0 for one no better than chance */
} Hypothesis;

/* Gives every stump a random feature, and no training. */
void selectors_init(Selector *selectors, int count, const Window *window, Random *random);

/* A sample of ordinary importance has 1. */
void selectors_learn(Selector *selectors, int count, const Window *window, const uint8_t *sample,
                     Class label, float importance, Random *random);

/* Keeps what each stump knows, but makes it weigh no more than this much importance. */
void selectors_cap_weight(Selector *selectors, int count, float max_importance);

void selectors_hypotheses(const Selector *selectors, int count, Hypothesis *hypotheses);

/* The same two, for a pre-trained classifier that detects alone. Nearly all its stumps err about
 * 45% of the time, so the least error is mostly that of a new stump with a lucky start. These
 * choose a stump only on long evidence, and let no sample's importance grow beyond 1. */
void selectors_learn_cautiously(Selector *selectors, int count, const Window *window,
                                const uint8_t *sample, Class label, float importance,
                                Random *random);
void selectors_cautious_hypotheses(const Selector *selectors, int count, Hypothesis *hypotheses);

/* The weights of the hypotheses that say "object", less those of the rest. */
float hypotheses_vote(const Hypothesis *hypotheses, int count, const uint8_t *sample);

/* All their weights, and never zero. */
float hypotheses_weight(const Hypothesis *hypotheses, int count);
