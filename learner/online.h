/* Online boosting (Grabner and Bischof, "On-line Boosting and Vision", 2006).
 *
 * A member is a row of selectors, each with its own pool of stumps. A sample passes along the row.
 * Each selector trains all its stumps on it, picks the one with the least error, and hands the
 * sample on with more importance if that one was wrong and less if it was right. */
#pragma once

#include "detector/model.h"
#include "learner/random.h"

/* What one selector has chosen. */
typedef struct {
    Node node;
    bool yes_is_object;
    float weight; /* alpha = ln((1 - error) / error), and 0 for one no better than chance */
} Hypothesis;

/* Gives every stump a random feature, and no experience. */
void member_init(Member *member, const Window *window, Random *random);

/* A sample of ordinary importance has 1. */
void member_learn(Member *member, const Window *window, const uint8_t *sample, Side side,
                  float importance, Random *random);

void member_hypotheses(const Member *member, Hypothesis hypotheses[SELECTORS]);

/* The weights of the hypotheses that say "object", less those of the rest. */
float hypotheses_margin(const Hypothesis hypotheses[SELECTORS], const uint8_t *sample);

/* The same four, for a row of any length. */
void selectors_init(Selector *selectors, int count, const Window *window, Random *random);
void selectors_learn(Selector *selectors, int count, const Window *window, const uint8_t *sample,
                     Side side, float importance, Random *random);
void selectors_hypotheses(const Selector *selectors, int count, Hypothesis *hypotheses);
float hypotheses_vote(const Hypothesis *hypotheses, int count, const uint8_t *sample);
