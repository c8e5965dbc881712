#include "daemon/store/write_batch.h"

#include <criterion/criterion.h>

#include "tests/daemon/store/stock.h"

static void set_up(void)
{
    backlog = write_batch_new();
}

static void tear_down(void)
{
    write_batch_free(backlog);
}

TestSuite(backlog, .init = set_up, .fini = tear_down);

static void tell(EventChange change, int number)
{
    Event draft = stock_event(number);
    draft.ended = change == EVENT_END;
    Event *event = event_new(&draft);
    write_batch_add_event(backlog, &(EventMessage){change, event, event});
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

TestSuite(record, .init = stock_set_up, .fini = stock_tear_down);

static void portray(int second, const char *word)
{
    Event event = stock_event(1);
    event.snapshot.time += second * G_TIME_SPAN_SECOND;
    stock_put(word ? stock_pictured(event, word, 1) : event_new(&event));
    stock_commit();
}

static bool picture_is(const char *word)
{
    g_autoptr(GBytes) stored = search_picture(event_file->view, "1", PICTURE_SNAPSHOT);
    g_autoptr(GBytes) expected = g_bytes_new(word, strlen(word));
    return stored && g_bytes_equal(stored, expected);
}

Test(record, a_better_snapshot_replaces_the_old_unless_that_is_marked)
{
    portray(0, "first");
    portray(1, "second");
    cr_expect(picture_is("second"));
    record_mark(event_file->database, "1", true);
    portray(2, "third");
    cr_expect(picture_is("second"));
    cr_expect_str_eq(stock_ids(event_file->view), "1 ");
}

Test(record, a_picture_stays_only_as_long_as_its_box)
{
    portray(0, "first");
    portray(0, NULL);
    cr_expect(picture_is("first"));
    portray(1, NULL);
    cr_expect_eq(stock_rows("pictures"), 0);
}

Test(record, the_next_run_ends_an_open_event_where_its_path_does)
{
    Event open = stock_event(1), ended = stock_event(2);
    open.ended = false;
    stock_put(event_new(&open));
    stock_put(event_new(&ended));
    stock_put_point("porch", 1, 1, &open);
    stock_put_point("porch", 8, 1, &open);
    stock_commit();
    event_file_close(event_file, true);

    cr_expect_eq(stock_open(), 1);
    Event *event = search_whole_event(event_file->view, "1");
    cr_expect(event->ended && event->seen == DAWN + 8 * G_TIME_SPAN_SECOND);
    event_release(event);
    event_file_close(event_file, true);
    cr_expect_eq(stock_open(), 0);
}
