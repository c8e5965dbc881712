#include "daemon/camera/update_schedule.h"

#include <criterion/criterion.h>

static Schedule after_frames(int interval, int frames)
{
    Schedule schedule = {0};
    schedule_set_interval(&schedule, interval);
    for (int i = 0; i < frames; i++)
        schedule_count_frame(&schedule);
    return schedule;
}

Test(schedule, falls_due_at_the_interval)
{
    Schedule schedule = after_frames(3, 2);
    cr_expect_not(schedule_goes_before(&schedule, NULL));
    schedule_count_frame(&schedule);
    cr_expect(schedule_goes_before(&schedule, NULL));
    schedule_take_turn(&schedule, 1);
    cr_expect_not(schedule_goes_before(&schedule, NULL));
}

Test(schedule, is_never_due_at_interval_zero)
{
    Schedule schedule = after_frames(3, 50);
    schedule_set_interval(&schedule, 0);
    schedule_count_frame(&schedule);
    cr_expect_not(schedule_goes_before(&schedule, NULL));
    cr_expect_eq(schedule_effective_interval(&schedule), 0);
}

Test(schedule, applies_a_shorter_interval_at_once_and_is_not_behind_for_it)
{
    Schedule schedule = after_frames(1000, 500);
    schedule_set_interval(&schedule, 10);
    cr_expect(schedule_goes_before(&schedule, NULL));
    cr_expect_not(schedule_is_behind(&schedule));
}

Test(schedule, does_not_let_a_greedy_camera_starve_another)
{
    Schedule greedy = after_frames(1, 1);
    Schedule modest = after_frames(100, 100);
    schedule_take_turn(&greedy, 1);
    schedule_count_frame(&greedy);
    cr_expect(schedule_goes_before(&modest, &greedy));
    cr_expect_not(schedule_goes_before(&greedy, &modest));
}

Test(schedule, reports_the_interval_that_it_got)
{
    Schedule schedule = after_frames(10, 25);
    schedule_take_turn(&schedule, 1);
    cr_expect_eq(schedule_effective_interval(&schedule), 25);
    cr_expect(schedule_is_behind(&schedule));
}
