#include "daemon/camera/update_schedule.h"

#include <criterion/criterion.h>

static UpdateSchedule after_frames(int interval, int frames)
{
    UpdateSchedule schedule = {0};
    update_schedule_set_interval(&schedule, interval);
    for (int i = 0; i < frames; i++)
        update_schedule_count_frame(&schedule);
    return schedule;
}

Test(update_schedule, falls_due_at_the_interval)
{
    UpdateSchedule schedule = after_frames(3, 2);
    cr_expect_not(update_schedule_goes_before(&schedule, NULL));
    update_schedule_count_frame(&schedule);
    cr_expect(update_schedule_goes_before(&schedule, NULL));
    update_schedule_take_turn(&schedule, 1);
    cr_expect_not(update_schedule_goes_before(&schedule, NULL));
}

Test(update_schedule, is_never_due_at_interval_zero)
{
    UpdateSchedule schedule = after_frames(3, 50);
    update_schedule_set_interval(&schedule, 0);
    update_schedule_count_frame(&schedule);
    cr_expect_not(update_schedule_goes_before(&schedule, NULL));
    cr_expect_eq(update_schedule_effective_interval(&schedule), 0);
}

Test(update_schedule, applies_a_shorter_interval_at_once_and_is_not_behind_for_it)
{
    UpdateSchedule schedule = after_frames(1000, 500);
    update_schedule_set_interval(&schedule, 10);
    cr_expect(update_schedule_goes_before(&schedule, NULL));
    cr_expect_not(update_schedule_is_behind(&schedule));
}

Test(update_schedule, does_not_let_a_greedy_camera_starve_another)
{
    UpdateSchedule greedy = after_frames(1, 1);
    UpdateSchedule modest = after_frames(100, 100);
    update_schedule_take_turn(&greedy, 1);
    update_schedule_count_frame(&greedy);
    cr_expect(update_schedule_goes_before(&modest, &greedy));
    cr_expect_not(update_schedule_goes_before(&greedy, &modest));
}

Test(update_schedule, reports_the_interval_that_it_got)
{
    UpdateSchedule schedule = after_frames(10, 25);
    update_schedule_take_turn(&schedule, 1);
    cr_expect_eq(update_schedule_effective_interval(&schedule), 25);
    cr_expect(update_schedule_is_behind(&schedule));
}
