#include "config/schedule.h"

#include <string.h>

enum { MINUTES_PER_HOUR = 60, MINUTES_PER_DAY = 24 * MINUTES_PER_HOUR, DAYS_PER_WEEK = 7 };

/* Accepts NULL. */
static char **split_list(const char *text)
{
    return g_regex_split_simple("\\s*,[\\s,]*", text ? text : "", 0, 0);
}

static char **split_range(const char *text)
{
    return g_regex_split_simple("\\s*[-–]\\s*", text, 0, 0);
}

/* -1 unless it is H or H:MM, up to 24:00. */
static int minute_of(const char *text)
{
    if (!g_regex_match_simple("^[0-9]{1,2}(:[0-5][0-9])?$", text, 0, 0))
        return -1;
    char *rest;
    int minute = (int)g_ascii_strtoll(text, &rest, 10) * MINUTES_PER_HOUR;
    minute += *rest ? (int)g_ascii_strtoll(rest + 1, NULL, 10) : 0;
    return minute <= MINUTES_PER_DAY ? minute : -1;
}

static bool parse_range(const char *text, TimeRange *range, Error *error)
{
    g_auto(GStrv) ends = split_range(text);
    *range = g_strv_length(ends) == 2 ? (TimeRange){minute_of(ends[0]), minute_of(ends[1])}
                                      : (TimeRange){-1, -1};
    if (range->from < 0 || range->until < 0)
        return error_set(error,
                         "expected a range of the 24-hour clock such as 22:00-06:30, "
                         "not \"%s\"",
                         text);
    if (range->from == range->until)
        return error_set(error, "%s ends where it begins; for the whole day write 0-24", text);
    range->from %= MINUTES_PER_DAY;
    if (range->until <= range->from)
        range->until += MINUTES_PER_DAY;
    return true;
}

bool schedule_parse_hours(const char *text, Schedule *schedule, Error *error)
{
    g_auto(GStrv) ranges = split_list(text);
    for (char **range = ranges; *range; range++) {
        if (!**range && range > ranges)
            continue; /* after a last comma */
        if (schedule->range_count == SCHEDULE_MAX_RANGES)
            return error_set(error, "at most %d ranges", SCHEDULE_MAX_RANGES);
        if (!parse_range(*range, &schedule->ranges[schedule->range_count++], error))
            return false;
    }
    return true;
}

/* -1 unless it is a day's name, or at least three of its letters. */
static int day_of(const char *text)
{
    static const char *const NAMES[DAYS_PER_WEEK] = {"monday", "tuesday",  "wednesday", "thursday",
                                                     "friday", "saturday", "sunday"};
    size_t length = strlen(text);
    for (int day = 0; length >= 3 && day < DAYS_PER_WEEK; day++) {
        if (g_ascii_strncasecmp(text, NAMES[day], length) == 0)
            return day;
    }
    return -1;
}

bool schedule_parse_days(const char *text, Schedule *schedule, Error *error)
{
    g_auto(GStrv) ranges = split_list(text);
    for (char **range = ranges; *range; range++) {
        if (!**range && range > ranges)
            continue; /* after a last comma */
        g_auto(GStrv) ends = split_range(*range);
        guint count = g_strv_length(ends);
        int day = count == 1 || count == 2 ? day_of(ends[0]) : -1;
        int last = day < 0 ? -1 : day_of(ends[count - 1]);
        if (last < 0)
            return error_set(error, "expected days such as mon-fri, sun, not \"%s\"", *range);
        for (; day != last; day = (day + 1) % DAYS_PER_WEEK)
            schedule->days |= 1U << day;
        schedule->days |= 1U << last;
    }
    return true;
}

/* The minute counts from that day's midnight. */
static bool day_includes(const Schedule *schedule, int day, int minute)
{
    if (schedule->days && !(schedule->days & 1U << day))
        return false;
    for (int i = 0; i < schedule->range_count; i++) {
        if (schedule->ranges[i].from <= minute && minute < schedule->ranges[i].until)
            return true;
    }
    return schedule->range_count == 0 && minute < MINUTES_PER_DAY;
}

bool schedule_includes(const Schedule *schedule, GDateTime *time)
{
    int today = g_date_time_get_day_of_week(time) - 1;
    int yesterday = (today + DAYS_PER_WEEK - 1) % DAYS_PER_WEEK;
    int minute = g_date_time_get_hour(time) * MINUTES_PER_HOUR + g_date_time_get_minute(time);
    return day_includes(schedule, today, minute) ||
           day_includes(schedule, yesterday, minute + MINUTES_PER_DAY);
}
