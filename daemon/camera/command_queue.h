/* What one camera has waiting for the learner's thread besides its updates: at most one rollback or
 * reset, and behind that its changed corrections. For the loop's thread. */
#pragma once

#include "daemon/util/work_queue.h"
#include "pipeline/pipeline.h"

/* All zeros is empty. */
typedef struct {
    LearnerCommand command; /* COMMAND_UPDATE if none waits */
    Job done, running_done; /* of the one that waits, and of the one that the learner has */
    bool corrected;         /* since the last COMMAND_CORRECT was taken */
} CommandQueue;

/* A rollback or reset. False if one is waiting already. */
bool command_queue_add(CommandQueue *queue, LearnerCommand command, Job done);

/* Any number of these make one COMMAND_CORRECT. */
void command_queue_add_correction(CommandQueue *queue);

bool command_queue_is_empty(const CommandQueue *queue);

/* The next command, or else COMMAND_UPDATE. */
LearnerCommand command_queue_take(CommandQueue *queue);

/* Once what was taken has ended. Sends its `done`, if it has one, to the work queue. */
void command_queue_finish(CommandQueue *queue, WorkQueue *work_queue);
