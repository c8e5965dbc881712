#include "daemon/camera/update_schedule.h"

#include <glib.h>

/* Cameras that fall due together wait a little even when the learner has time for all. */
static const double TOLERATED_STRETCH = 1.5;

void update_schedule_set_interval(UpdateSchedule *schedule, int interval)
{
    if (interval == schedule->interval)
        return;
    schedule->interval = interval;
    schedule->waited = MIN(schedule->waited, interval);
    schedule->last_gap = 0;
}

void update_schedule_count_frame(UpdateSchedule *schedule)
{
    if (schedule->interval > 0)
        schedule->waited++;
}

bool update_schedule_goes_before(const UpdateSchedule *schedule, const UpdateSchedule *other)
{
    bool due = schedule->interval > 0 && schedule->waited >= schedule->interval;
    return due && (!other || schedule->turn < other->turn);
}

void update_schedule_take_turn(UpdateSchedule *schedule, int64_t turn)
{
    schedule->last_gap = schedule->waited;
    schedule->waited = 0;
    schedule->turn = turn;
}

int update_schedule_effective_interval(const UpdateSchedule *schedule)
{
    int64_t gap = MAX(schedule->waited, schedule->last_gap);
    return (int)CLAMP(gap, schedule->interval, G_MAXINT);
}

bool update_schedule_is_behind(const UpdateSchedule *schedule)
{
    return update_schedule_effective_interval(schedule) > TOLERATED_STRETCH * schedule->interval;
}
