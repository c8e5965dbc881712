/* One camera's learning from its teacher and its operator: the store of examples, and when to grow
 * cascades from it. Serves one thread at a time. */
#pragma once

#include "learner/online/report.h"
#include "learner/scene/learned_cascades.h"
#include "learner/student/kept_frames.h"

typedef struct Student Student;

typedef struct {
    const char *folder; /* where the examples are kept, and read from; NULL for nowhere */
    bool tritrain;      /* otherwise only the teacher and the operator give labels */
    uint64_t seed;
} StudentSettings;

/* Borrows the model. Serial numbers go on from `newest` at least. NULL when out of memory. */
Student *student_new(const Model *model, StudentSettings settings, int64_t newest);

/* Accepts NULL. */
void student_free(Student *student);

/* What has come since the last update, all of one light. */
typedef struct {
    int light;
    const Samples *examples;
    const Samples *corrected; /* Examples from all of the operator's corrections */
    bool corrections_added, corrections_removed;
    const KeptFrameList *kept_frames;
} Lesson;

/* Stores the examples. For each label that the live cascades get wrong, grows others, and puts them
 * in their place if they pass. Sets the report's PART_STUDENT. False when out of memory. */
bool student_update(Student *student, const Lesson *lesson, LearnedCascades *live,
                    const atomic_bool *cancel, UpdateReport *report);

/* After a rollback or reset to these, drops the examples that would bring back what was undone. */
void student_return_to(Student *student, int light, const LearnedCascades *live);
