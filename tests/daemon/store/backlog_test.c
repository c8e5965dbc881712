#include "daemon/store/backlog.h"

#include <criterion/criterion.h>

#include "tests/daemon/store/stock.h"

static void set_up(void)
{
    backlog = backlog_new();
}

static void tear_down(void)
{
    backlog_free(backlog);
}

TestSuite(backlog, .init = set_up, .fini = tear_down);

static void tell(EventChange change, int number)
{
    Event draft = stock_event(number);
    draft.ended = change == EVENT_END;
    Event *event = event_new(&draft);
    backlog_add_event(backlog, &(Notice){change, event, event});
    event_release(event);
}

static const Event *event_at(guint index)
{
    return g_array_index(backlog->entries, Entry, index).event;
}

Test(backlog, holds_only_the_latest_state_of_an_event)
{
    stock_put(stock_pictured(stock_event(1), "a", 1000));
    stock_put(stock_pictured(stock_event(1), "b", 10));
    cr_expect_eq(backlog->entries->len, 1);
    cr_expect_eq(backlog->picture_bytes, 11);
}

Test(backlog, when_full_drops_whole_events_but_never_the_end_of_a_stored_one)
{
    for (int number = 1; number <= BACKLOG_EVENTS + 3; number++) {
        tell(EVENT_NEW, number);
        tell(EVENT_END, number);
    }
    cr_expect_eq(backlog->entries->len, BACKLOG_EVENTS);
    cr_expect_eq(backlog->lost.events, 3);
    tell(EVENT_END, 0);
    cr_assert_eq(backlog->entries->len, BACKLOG_EVENTS + 1);
    cr_expect_str_eq(event_at(BACKLOG_EVENTS)->id, "0");
}

Test(backlog, gives_up_a_picture_and_keeps_its_event)
{
    char word[1000] = "";
    memset(word, 'a', sizeof word - 1);
    for (int number = 0; number < 2; number++)
        stock_put(stock_pictured(stock_event(number), word, BACKLOG_PICTURE_BYTES / 2));
    cr_expect(event_at(0)->snapshot.picture && !event_at(1)->snapshot.picture);
    cr_expect_eq(backlog->lost.pictures, 1);
}

Test(backlog, counts_the_detections_that_it_has_no_room_for)
{
    for (int i = 0; i < BACKLOG_DETECTIONS + 2; i++)
        stock_put_point("porch", i, 1, NULL);
    cr_expect_eq(backlog->sightings->len, BACKLOG_DETECTIONS);
    cr_expect_eq(backlog->lost.detections, 2);
}
