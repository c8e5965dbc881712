#include "daemon/store/retention.h"

#include <criterion/criterion.h>

#include "tests/daemon/store/stock.h"

enum { DAY = 86400, MEGABYTE = 1000000, PICTURE_BYTES = 100000 };

static const Limits TIGHT = {.keep_days = 14, .max_megabytes = 1};

TestSuite(retention, .init = stock_set_up, .fini = stock_tear_down);

static void sweep(Limits limits)
{
    Error error;
    for (vault->sweep_at = 0; vault->sweep_at == 0;)
        cr_assert(vault_sweep(vault, limits, &error), "%s", error.message);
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
    vault->tenure.at_boot += (int64_t)days * DAY;
}

/* By the wall clock. */
static void stay_off_for(int days)
{
    database_run(vault->database, "UPDATE tenure SET time = time - ?", "I", days * G_TIME_SPAN_DAY);
    vault_close(vault, true);
    stock_open();
}

/* The clock has stepped back between the two, so the older has the later start. */
Test(retention, age_counts_from_when_an_event_was_stored)
{
    add(9, true);
    run_for(10);
    add(1, true);
    run_for(3);
    sweep(ROOMY);
    cr_expect_str_eq(stock_ids(vault->view), "9 1 ");
    run_for(2);
    sweep(ROOMY);
    cr_expect_str_eq(stock_ids(vault->view), "1 ");
    cr_expect(stock_rows("pictures") == 1 && stock_rows("detections") == 2);
    cr_expect(vault_log_is_due(vault, ROOMY));
}

Test(retention, an_open_event_outstays_its_time)
{
    add(1, false);
    add(2, true);
    run_for(15);
    sweep(ROOMY);
    cr_expect_str_eq(stock_ids(vault->view), "1 ");
}

Test(retention, time_switched_off_counts_if_it_is_believable)
{
    static const int DAYS[] = {3650, -3650, 13, 2};
    add(1, true);
    for (size_t i = 0; i < G_N_ELEMENTS(DAYS); i++) {
        cr_assert_str_eq(stock_ids(vault->view), "1 ");
        stock_commit();
        stay_off_for(DAYS[i]);
        sweep(ROOMY);
    }
    cr_expect_str_empty(stock_ids(vault->view));
}

Test(retention, a_lowered_size_takes_the_oldest_and_shrinks_the_file)
{
    for (int number = 1; number <= 20; number++)
        add(number, true);
    cr_assert(retention_is_cramped(vault->database, TIGHT));
    sweep(TIGHT);
    cr_expect_str_eq(stock_ids(vault->view), "20 19 18 17 16 ");
    cr_expect_lt(database_size(vault->database) + retention_log_size(TIGHT), MEGABYTE);
}

Test(retention, open_events_that_fill_the_file_lose_only_pictures)
{
    for (int number = 1; number <= 10; number++)
        add(number, false);
    sweep(TIGHT);
    cr_expect(stock_rows("events") == 10 && stock_rows("pictures") == 5);
    cr_expect_not(retention_is_cramped(vault->database, TIGHT));
}
