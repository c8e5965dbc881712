#include "daemon/store/retention.h"

#include <criterion/criterion.h>

#include "tests/daemon/store/stock.h"

enum { DAY = 86400, MEGABYTE = 1000000, PICTURE_BYTES = 100000 };

static const StoreLimits TIGHT = {.keep_days = 14, .max_megabytes = 1};

TestSuite(retention, .init = stock_set_up, .fini = stock_tear_down);

static void run_retention(StoreLimits limits)
{
    Error error;
    for (event_file->retention_at = 0; event_file->retention_at == 0;)
        cr_assert(event_file_run_retention(event_file, limits, &error), "%s", error.message);
}

/* With a point of its path, and a detection that is part of no event. */
static void add(int number, bool ended)
{
    Event event = stock_event(number);
    event.ended = ended;
    stock_put(stock_pictured(event, "a face in a crowd", PICTURE_BYTES));
    stock_put_point("porch", number, 1, &event);
    stock_put_point("porch", number, 1, NULL);
    stock_commit();
}

static void run_for(int days)
{
    event_file->clock.at_boot += (int64_t)days * DAY;
}

/* Without a last write, and with a wall clock that has moved by that many days. */
static void kill_and_restart(int days)
{
    database_run(event_file->database, "UPDATE tenure SET time = time - ?", "I",
                 days * G_TIME_SPAN_DAY);
    event_file_close(event_file, true);
    stock_open();
    run_retention(ROOMY);
}

/* The clock has stepped back between the two, so the older has the later start. */
Test(retention, age_counts_from_when_an_event_was_stored)
{
    add(9, true);
    run_for(10);
    add(1, true);
    run_for(3);
    run_retention(ROOMY);
    cr_expect_str_eq(stock_ids(event_file->read_connection), "9 1 ");
    run_for(2);
    run_retention(ROOMY);
    cr_expect_str_eq(stock_ids(event_file->read_connection), "1 ");
    cr_expect(stock_rows("pictures") == 1 && stock_rows("detections") == 2);
    cr_expect(event_file_log_is_due(event_file, ROOMY));
}

Test(retention, an_open_event_outstays_its_time)
{
    add(1, false);
    add(2, true);
    run_for(15);
    run_retention(ROOMY);
    cr_expect_str_eq(stock_ids(event_file->read_connection), "1 ");
}

Test(retention, a_start_with_a_wrong_clock_deletes_nothing)
{
    static const int DAYS[] = {1, 2, 15, 89, 91, 3650, -1, -30, -3650};
    add(1, true);
    run_for(13);
    for (size_t i = 0; i < G_N_ELEMENTS(DAYS); i++) {
        stock_commit();
        kill_and_restart(DAYS[i]);
        cr_assert_str_eq(stock_ids(event_file->read_connection), "1 ", "%d days", DAYS[i]);
    }
    cr_expect(stock_rows("pictures") == 1 && stock_rows("detections") == 2);
}

Test(retention, a_clock_that_was_behind_and_is_put_right_deletes_nothing)
{
    add(1, true);
    kill_and_restart(-30);
    add(2, true);
    kill_and_restart(30);
    cr_expect_str_eq(stock_ids(event_file->read_connection), "2 1 ");
}

Test(retention, events_expire_though_an_idle_daemon_is_killed_daily)
{
    add(1, true);
    for (int day = 1; day <= 15; day++) {
        if (day <= 14)
            cr_assert_str_eq(stock_ids(event_file->read_connection), "1 ", "day %d", day);
        run_for(1);
        run_retention(ROOMY);
        kill_and_restart(0);
    }
    cr_expect_str_empty(stock_ids(event_file->read_connection));
}

Test(retention, events_expire_though_the_daemon_is_stopped_daily)
{
    add(1, true);
    for (int day = 1; day <= 15; day++) {
        run_for(1);
        event_file_close(event_file, false);
        stock_open();
    }
    run_retention(ROOMY);
    cr_expect_str_empty(stock_ids(event_file->read_connection));
}

Test(retention, an_empty_file_is_not_written_to)
{
    int64_t size = database_log_size(event_file->database);
    run_for(1);
    run_retention(ROOMY);
    cr_expect_eq(database_log_size(event_file->database), size);
}

Test(retention, a_lowered_size_takes_the_oldest_and_shrinks_the_file)
{
    for (int number = 1; number <= 20; number++)
        add(number, true);
    cr_assert(retention_is_over_size(event_file->database, TIGHT));
    run_retention(TIGHT);
    cr_expect_str_eq(stock_ids(event_file->read_connection), "20 19 18 17 16 ");
    cr_expect_lt(database_size(event_file->database) + retention_log_size(TIGHT), MEGABYTE);
}

Test(retention, open_events_that_fill_the_file_lose_only_pictures)
{
    for (int number = 1; number <= 10; number++)
        add(number, false);
    run_retention(TIGHT);
    cr_expect(stock_rows("events") == 10 && stock_rows("pictures") == 5);
    cr_expect_not(retention_is_over_size(event_file->database, TIGHT));
}
