/* When one camera's next update is due, counted in its analysed frames. All zeros never is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int interval;     /* 0 while the camera does not learn */
    int64_t waited;   /* frames since the last update began */
    int64_t last_gap; /* frames between the last two */
    int64_t turn;     /* the last update's place among those of all cameras */
} UpdateSchedule;

/* Frames already waited count toward the new interval. */
void update_schedule_set_interval(UpdateSchedule *schedule, int interval);

void update_schedule_count_frame(UpdateSchedule *schedule);

/* Whether it is due and has gone longer without a turn than `other`, which may be NULL. */
bool update_schedule_goes_before(const UpdateSchedule *schedule, const UpdateSchedule *other);

/* Turns are numbered upward from 1. */
void update_schedule_take_turn(UpdateSchedule *schedule, int64_t turn);

/* The interval that the camera really gets. */
int update_schedule_effective_interval(const UpdateSchedule *schedule);

/* Whether that is well above the one that it asks for. */
bool update_schedule_is_behind(const UpdateSchedule *schedule);
