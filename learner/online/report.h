/* The options of online learning, and the report of one update. */
#pragma once

#include <stdatomic.h>

#include "detector/model.h"

typedef enum {
    METHOD_SCENE, /* online stumps behind the offline-trained trees */
    METHOD_PAPER, /* online stumps alone */
    METHOD_COUNT,
} Method;

/* Indexed by Method and ended by NULL. */
extern const char *const METHOD_NAMES[METHOD_COUNT + 1];

/* What the committee's members are. */
typedef enum {
    COMMITTEE_MIXED,  /* a classifier of stumps, GOB's blocks, and motion */
    COMMITTEE_STUMPS, /* three classifiers of stumps, as in the paper */
    COMMITTEE_KINDS,
} CommitteeKind;

extern const char *const COMMITTEE_NAMES[COMMITTEE_KINDS + 1];

/* Each goes live, or does not, on its own merits. */
typedef enum {
    PART_CASCADE,
    PART_MOTION,
    PART_PERSPECTIVE,
    PART_BLOCKS,
    PART_STUDENT,
    PART_STATIC,
    PARTS
} Part;

extern const char *const PART_NAMES[PARTS + 1];

typedef enum {
    UPDATE_KEPT,        /* a change was published */
    UPDATE_NO_SAMPLES,  /* nothing was buffered since the last update */
    UPDATE_UNCHANGED,   /* training left it as it was, or there was nothing new */
    UPDATE_LOST_RECALL, /* refused: the candidate misses too many anchors */
    UPDATE_UNPROVEN,    /* held back: too few labelled samples yet to try it on */
    UPDATE_NO_BETTER,   /* held back: it does worse on them than what is live */
    UPDATE_CANCELLED,
    UPDATE_ROLLED_BACK, /* these three were asked for, and took the place of an update */
    UPDATE_RESET,
    UPDATE_CORRECTED,
} UpdateOutcome;

typedef struct {
    UpdateOutcome outcome; /* kept if any part was; otherwise the cascade's */
    UpdateOutcome parts[PARTS];
    int model_version;             /* the newest published, after this update */
    int samples;                   /* windows taken from the buffer */
    int positives, negatives;      /* labels trained on, over all members and rounds */
    int rounds;                    /* of tri-training that changed a member */
    float errors[COMMITTEE_SIZE];  /* of the other two, for each member */
    int chosen;                    /* the member that the candidate was built from */
    int layers;                    /* that were cut from its stumps */
    float recall, required_recall; /* the candidate's on the anchors, and the least accepted */
} UpdateReport;

/* With this outcome for every part, and nothing else. */
UpdateReport update_report(UpdateOutcome outcome);

/* A word for logs and JSON, such as "lost_recall". */
const char *update_outcome_name(UpdateOutcome outcome);

static inline bool update_went_live(UpdateOutcome outcome)
{
    return outcome == UPDATE_KEPT || outcome == UPDATE_ROLLED_BACK || outcome == UPDATE_RESET ||
           outcome == UPDATE_CORRECTED;
}

/* Another thread sets the flag to end an update early. It may be NULL. */
static inline bool is_cancelled(const atomic_bool *cancel)
{
    return cancel && atomic_load(cancel);
}
