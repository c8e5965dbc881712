/* The newest of a camera's labelled samples that were kept from training. A candidate must do no
 * worse on them than what it would replace. */
#pragma once

#include "learner/evidence.h"
#include "learner/knowledge.h"

enum {
    TRIAL_ONE_IN = 4,    /* labelled samples are held out */
    TRIAL_CAPACITY = 48, /* of each side */
    TRIAL_QUORUM = 3,    /* of each side; a quiet scene has few false alarms to give */
};

typedef struct {
    const Window *window;
    Samples held[SIDES];
    int64_t offered[SIDES];
} Trial;

Trial trial_start(const Window *window);
void trial_clear(Trial *trial);

/* Holds the sample out, or leaves it for training, and says which. False when out of memory. */
bool trial_offer(Trial *trial, const uint8_t *sample, Side side, bool *held);

bool trial_has_quorum(const Trial *trial, Side side);

/* The logistic loss of the confidence by appearance and motion, with the sides weighed alike. */
float trial_loss(const Trial *trial, const Lore *lore);
