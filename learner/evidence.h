/* What a camera hands its learner. */
#pragma once

#include "learner/silhouette.h"

typedef enum {
    VERDICT_BACKGROUND = BACKGROUND,
    VERDICT_OBJECT = OBJECT,
    VERDICT_AMBIGUOUS,
    VERDICTS,
} Verdict;

/* Samples of recent finds, by what the scene says of them. Each is followed by its silhouette. */
typedef struct {
    const Samples *of[VERDICTS];
    bool witnessed;           /* otherwise the scene is never asked, and all are ambiguous */
    const Samples *corrected; /* the operator's, for each side, with no silhouettes; may be NULL */
} Evidence;

static inline int evidence_size(const Window *window)
{
    return window_size(window) + (int)sizeof(Silhouette);
}

static inline Silhouette *evidence_silhouette(const Window *window, uint8_t *sample)
{
    return (Silhouette *)(sample + window_size(window));
}
