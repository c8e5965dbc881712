#include "config/schedule.h"

#include <criterion/criterion.h>

enum { MONDAY = 1, FRIDAY = 5, SATURDAY, SUNDAY }; /* of January 2024 */

static bool includes(const char *hours, const char *days, int day, int hour, int minute)
{
    Schedule schedule = {0};
    Error error;
    cr_assert(schedule_parse_hours(hours, &schedule, &error) &&
              schedule_parse_days(days, &schedule, &error));
    g_autoptr(GDateTime) time = g_date_time_new_utc(2024, 1, day, hour, minute, 0);
    return schedule_includes(&schedule, time);
}

Test(schedule, a_range_has_its_start_and_not_its_end)
{
    cr_expect(includes(NULL, NULL, SUNDAY, 0, 0));
    cr_expect(includes("0-24", NULL, SUNDAY, 23, 59));
    cr_expect(includes("8:30 - 12, 13–17,", NULL, MONDAY, 8, 30));
    cr_expect(includes("8:30 - 12, 13–17,", NULL, MONDAY, 16, 59));
    cr_expect_not(includes("8:30-12, 13-17", NULL, MONDAY, 8, 29));
    cr_expect_not(includes("8:30-12, 13-17", NULL, MONDAY, 12, 0));
}

Test(schedule, a_night_belongs_to_the_day_on_which_it_begins)
{
    cr_expect(includes("22:00-06:00", "mon-fri", SATURDAY, 5, 59));
    cr_expect_not(includes("22:00-06:00", "mon-fri", SATURDAY, 22, 0));
    cr_expect_not(includes("22:00-06:00", "mon-fri", MONDAY, 3, 0));
    cr_expect_not(includes(NULL, "Friday", SATURDAY, 0, 0));
}

Test(schedule, days_may_pass_the_end_of_the_week)
{
    cr_expect(includes(NULL, "sat-mon", MONDAY, 12, 0));
    cr_expect(includes(NULL, "sat-mon", SUNDAY, 12, 0));
    cr_expect_not(includes(NULL, "sat-mon", FRIDAY, 12, 0));
}

Test(schedule, refuses_what_it_would_have_to_guess)
{
    const char *const bad[] = {"22", "22-", "8-8", "25-3", "8:60-9", "1-2-3", ",", "mo", "mon tue"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        cr_expect_not(schedule_parse_hours(bad[i], &(Schedule){0}, &(Error){""}), "%s", bad[i]);
        cr_expect_not(schedule_parse_days(bad[i], &(Schedule){0}, &(Error){""}), "%s", bad[i]);
    }
}
