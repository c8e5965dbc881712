/* What a camera hands its learner. */
#pragma once

#include "detector/model.h"

typedef enum {
    VERDICT_BACKGROUND = BACKGROUND,
    VERDICT_OBJECT = OBJECT,
    VERDICT_AMBIGUOUS,
    VERDICTS,
} Verdict;

/* The samples of recent finds, by what the scene says of them. */
typedef struct {
    const Samples *of[VERDICTS];
    bool witnessed; /* otherwise the scene is never asked, and all are ambiguous */
} Evidence;
