/* When one camera's next update is due, counted in its analysed frames. All zeros never is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int interval;     /* 0 while the camera does not learn */
    int64_t waited;   /* frames since the last update began */
    int64_t last_gap; /* frames between the last two */
    int64_t turn;     /* the last update's place among those of all cameras */
} Schedule;

/* Frames already waited count toward the new interval. */
void schedule_set_interval(Schedule *schedule, int interval);

void schedule_count_frame(Schedule *schedule);

/* Whether it is due and has gone longer without a turn than `rival`, which may be NULL. */
bool schedule_goes_before(const Schedule *schedule, const Schedule *rival);

/* Turns are numbered upward from 1. */
void schedule_take_turn(Schedule *schedule, int64_t turn);

/* The interval that the camera really gets. */
int schedule_effective_interval(const Schedule *schedule);

/* Whether that is well above the one that it asks for. */
bool schedule_is_behind(const Schedule *schedule);
