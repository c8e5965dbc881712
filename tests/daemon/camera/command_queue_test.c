#include "daemon/camera/command_queue.h"

#include <criterion/criterion.h>

Test(command_queue, holds_one_command_and_puts_corrections_behind_it)
{
    CommandQueue queue = {0};
    cr_expect(command_queue_is_empty(&queue));
    command_queue_add_correction(&queue);
    command_queue_add_correction(&queue);
    cr_expect(command_queue_add(&queue, COMMAND_RESET, (Job){0}));
    cr_expect_not(command_queue_add(&queue, COMMAND_ROLL_BACK, (Job){0}));

    cr_expect_eq(command_queue_take(&queue), COMMAND_RESET);
    cr_expect_not(command_queue_is_empty(&queue));
    cr_expect_eq(command_queue_take(&queue), COMMAND_CORRECT);
    cr_expect(command_queue_is_empty(&queue));
    cr_expect_eq(command_queue_take(&queue), COMMAND_UPDATE);
}
