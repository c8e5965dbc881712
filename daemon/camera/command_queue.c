#include "daemon/camera/command_queue.h"

bool command_queue_add(CommandQueue *queue, LearnerCommand command, Job done)
{
    if (queue->command != COMMAND_UPDATE)
        return false;
    queue->command = command;
    queue->done = done;
    return true;
}

void command_queue_add_correction(CommandQueue *queue)
{
    queue->corrected = true;
}

bool command_queue_is_empty(const CommandQueue *queue)
{
    return queue->command == COMMAND_UPDATE && !queue->corrected;
}

LearnerCommand command_queue_take(CommandQueue *queue)
{
    LearnerCommand command = queue->command;
    queue->command = COMMAND_UPDATE;
    queue->running_done = queue->done;
    queue->done = (Job){0};
    if (command != COMMAND_UPDATE || !queue->corrected)
        return command;
    queue->corrected = false;
    return COMMAND_CORRECT;
}

void command_queue_finish(CommandQueue *queue, WorkQueue *work_queue)
{
    if (queue->running_done.finish)
        work_queue_send(work_queue, queue->running_done);
}
