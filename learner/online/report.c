#include "learner/online/report.h"

#include <stddef.h>

const char *const METHOD_NAMES[] = {[METHOD_SCENE] = "scene", [METHOD_PAPER] = "paper", NULL};

const char *const COMMITTEE_NAMES[] = {
    [COMMITTEE_MIXED] = "mixed", [COMMITTEE_STUMPS] = "stumps", NULL};

const char *const PART_NAMES[] = {[PART_CASCADE] = "cascade",
                                  [PART_MOTION] = "motion",
                                  [PART_PERSPECTIVE] = "perspective",
                                  [PART_BLOCKS] = "blocks",
                                  [PART_STUDENT] = "student",
                                  [PART_STATIC] = "static",
                                  NULL};

UpdateReport update_report(UpdateOutcome outcome)
{
    UpdateReport report = {.outcome = outcome};
    for (Part part = 0; part < PARTS; part++)
        report.parts[part] = outcome;
    return report;
}

const char *update_outcome_name(UpdateOutcome outcome)
{
    static const char *const names[] = {
        [UPDATE_KEPT] = "kept",           [UPDATE_NO_SAMPLES] = "no_samples",
        [UPDATE_UNCHANGED] = "unchanged", [UPDATE_LOST_RECALL] = "lost_recall",
        [UPDATE_UNPROVEN] = "unproven",   [UPDATE_NO_BETTER] = "no_better",
        [UPDATE_CANCELLED] = "cancelled", [UPDATE_ROLLED_BACK] = "rolled_back",
        [UPDATE_RESET] = "reset",         [UPDATE_CORRECTED] = "corrected",
    };
    return names[outcome];
}
