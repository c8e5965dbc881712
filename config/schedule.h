/* The local hours and weekdays in which a webhook starts alerts. */
#pragma once

#include <glib.h>

#include "base/error.h"

enum { SCHEDULE_MAX_RANGES = 8 };

/* Minutes after midnight. One that passes midnight ends after 24 hours. */
typedef struct {
    int from, until;
} TimeRange;

/* All zeros is always. */
typedef struct {
    TimeRange ranges[SCHEDULE_MAX_RANGES];
    int range_count;
    unsigned days; /* bit 0 is Monday */
} Schedule;

/* Reads "22:00-06:30, 12-13". Accepts NULL, for the whole day. */
bool schedule_parse_hours(const char *text, Schedule *schedule, Error *error);

/* Reads "mon-fri, sunday". Accepts NULL, for every day. */
bool schedule_parse_days(const char *text, Schedule *schedule, Error *error);

/* A range that passes midnight belongs to the day on which it begins. */
bool schedule_includes(const Schedule *schedule, GDateTime *time);
