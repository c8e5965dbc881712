/* The path from a camera's tracks to its own cascades and its static objects: the buffers that the
 * analysis side fills, and the update that empties them. */
#pragma once

#include "learner/online/scene_learner.h"
#include "pipeline/corrections/set.h"
#include "pipeline/example_collector.h"

typedef struct StudentFeed StudentFeed;

/* Borrows the model. NULL when out of memory. */
StudentFeed *student_feed_new(const Model *model, const LearnerSettings *settings,
                              const SceneModel *live);

/* Neither side may be running. Accepts NULL. */
void student_feed_free(StudentFeed *feed);

/* For the analysis side. */
ExampleCollector *student_feed_collector(StudentFeed *feed);

/* Learner side. Gives the scene learner whatever passes, and adds to the report of its update.
 * `corrections` and `cancel` may be NULL. False when out of memory. */
bool student_feed_update(StudentFeed *feed, SceneLearner *scene_learner, Light light,
                         const Corrections *corrections, const atomic_bool *cancel,
                         UpdateReport *report);

/* Learner side, after a rollback or reset to this: forgets all that came later. */
void student_feed_return_to(StudentFeed *feed, const SceneModel *live);
