#include "daemon/camera/update_schedule.h"

#include <glib.h>

/* Cameras that fall due together wait a little even when the learner has time for all. */
static const double TOLERATED_STRETCH = 1.5;

void schedule_set_interval(Schedule *schedule, int interval)
{
    if (interval == schedule->interval)
        return;
    schedule->interval = interval;
    schedule->waited = MIN(schedule->waited, interval);
    schedule->last_gap = 0;
}

void schedule_count_frame(Schedule *schedule)
{
    if (schedule->interval > 0)
        schedule->waited++;
}

bool schedule_goes_before(const Schedule *schedule, const Schedule *rival)
{
    bool due = schedule->interval > 0 && schedule->waited >= schedule->interval;
    return due && (!rival || schedule->turn < rival->turn);
}

void schedule_take_turn(Schedule *schedule, int64_t turn)
{
    schedule->last_gap = schedule->waited;
    schedule->waited = 0;
    schedule->turn = turn;
}

int schedule_effective_interval(const Schedule *schedule)
{
    int64_t gap = MAX(schedule->waited, schedule->last_gap);
    return (int)CLAMP(gap, schedule->interval, G_MAXINT);
}

bool schedule_is_behind(const Schedule *schedule)
{
    return schedule_effective_interval(schedule) > TOLERATED_STRETCH * schedule->interval;
}
