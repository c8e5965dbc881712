#include "daemon/history.h"

#include <criterion/criterion.h>

static History *history;
static const Sighting *page[10];
static int64_t next;

/* Odd frames are camera a's. A frame's time is its number, and its confidence a hundredth of it. */
static void add_frames(int first, int last)
{
    for (int i = first; i <= last; i++)
        history_add(history, &(FrameStamp){.camera = i % 2 ? "a" : "b", .frame = i, .time = i},
                    &(Detection){.confidence = (float)i / 100});
}

static void set_up(void)
{
    history = history_new(8);
    add_frames(1, 6);
}

static void clean_up(void)
{
    history_free(history);
}

TestSuite(history, .init = set_up, .fini = clean_up);

/* The frames found, as the digits of a number. */
static int64_t find(const HistoryQuery *query, int limit)
{
    int64_t digits = 0;
    int count = history_find(history, query, page, limit, &next);
    for (int i = 0; i < count; i++)
        digits = 10 * digits + page[i]->stamp.frame;
    return digits;
}

Test(history, pages_without_gaps_or_repeats_while_more_arrive)
{
    HistoryQuery query = HISTORY_EVERYTHING;
    cr_expect_eq(find(&query, 3), 654);
    add_frames(7, 8);
    query.cursor = next;
    cr_expect_eq(find(&query, 3), 321);
    cr_expect_eq(next, 0);
}

Test(history, forgets_the_oldest)
{
    add_frames(7, 9);
    cr_expect_eq(find(&HISTORY_EVERYTHING, 10), 98765432);
    HistoryQuery query = HISTORY_EVERYTHING;
    query.cursor = 1;
    cr_expect_eq(find(&query, 10), 0);
}

Test(history, filters_by_camera_time_and_confidence)
{
    HistoryQuery query = HISTORY_EVERYTHING;
    query.since = 2;
    query.until = 6;
    cr_expect_eq(find(&query, 10), 5432);
    query.camera = "a";
    cr_expect_eq(find(&query, 10), 53);
    query.min_confidence = 0.045;
    cr_expect_eq(find(&query, 10), 5);
}
