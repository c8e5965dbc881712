/* Grows one label's cascades for one light from the stored examples: fit the shapes, train, mine
 * the kept frames and train again, and check the result on what it was not trained on. */
#pragma once

#include "learner/online/report.h"
#include "learner/student/example_store.h"
#include "learner/student/miner.h"

typedef struct {
    const char *label; /* interned */
    int light;
    ExampleStore *store;              /* gains the background that is mined */
    const Samples *corrected;         /* Examples of either kind that are not stored */
    const KeptFrameList *kept_frames; /* which must suffice */
    Miner *miner;
    bool tritrain;
    const atomic_bool *cancel; /* may be NULL */
} Growth;

/* The stored and the corrected examples of a kind. */
void growth_select(const Growth *growth, Class kind, ExampleList *list);

/* Moves the miner's background to the store. False when out of memory. */
bool growth_store_mined(const Growth *growth);

/* The highest that any of a label's cascades gives it; -INFINITY if all reject it. */
float learned_log_odds(const LearnedCascades *learned, const char *label, const Example *example);

/* Replaces the label's cascades if the new ones pass. Adds its labels and rounds to the report.
 * False when out of memory. */
bool growth_run(const Growth *growth, LearnedCascades *live, UpdateOutcome *outcome,
                UpdateReport *report);
