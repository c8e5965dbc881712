#include "daemon/store/write_batch.h"

#include <criterion/criterion.h>

#include "tests/daemon/store/stock.h"

static void set_up(void)
{
    batch = write_batch_new();
}

static void tear_down(void)
{
    write_batch_free(batch);
}

TestSuite(write_batch, .init = set_up, .fini = tear_down);

static void add_message(EventChange change, int number)
{
    Event draft = stock_event(number);
    draft.ended = change == EVENT_END;
    Event *event = event_new(&draft);
    write_batch_add_event(batch, &(EventMessage){change, event, event});
    event_release(event);
}

static const Event *event_at(guint index)
{
    return g_array_index(batch->entries, WaitingEvent, index).event;
}

Test(write_batch, holds_only_the_latest_state_of_an_event)
{
    stock_put(stock_pictured(stock_event(1), "a", 1000));
    stock_put(stock_pictured(stock_event(1), "b", 10));
    cr_expect_eq(batch->entries->len, 1);
    cr_expect_eq(batch->picture_bytes, 11);
}

Test(write_batch, when_full_drops_whole_events_but_never_the_end_of_a_stored_one)
{
    for (int number = 1; number <= BATCH_MAX_EVENTS + 3; number++) {
        add_message(EVENT_NEW, number);
        add_message(EVENT_END, number);
    }
    cr_expect_eq(batch->entries->len, BATCH_MAX_EVENTS);
    cr_expect_eq(batch->lost.events, 3);
    add_message(EVENT_END, 0);
    cr_assert_eq(batch->entries->len, BATCH_MAX_EVENTS + 1);
    cr_expect_str_eq(event_at(BATCH_MAX_EVENTS)->id, "0");
}

Test(write_batch, gives_up_a_picture_and_keeps_its_event)
{
    char word[1000] = "";
    memset(word, 'a', sizeof word - 1);
    for (int number = 0; number < 2; number++)
        stock_put(stock_pictured(stock_event(number), word, BATCH_MAX_PICTURE_BYTES / 2));
    cr_expect(event_at(0)->snapshot.picture && !event_at(1)->snapshot.picture);
    cr_expect_eq(batch->lost.pictures, 1);
}

Test(write_batch, counts_the_detections_that_it_has_no_room_for)
{
    for (int i = 0; i < BATCH_MAX_DETECTIONS + 2; i++)
        stock_put_point("porch", i, 1, NULL);
    cr_expect_eq(batch->detections->len, BATCH_MAX_DETECTIONS);
    cr_expect_eq(batch->lost.detections, 2);
}

TestSuite(insert, .init = stock_set_up, .fini = stock_tear_down);

static void take_snapshot(int second, const char *word)
{
    Event event = stock_event(1);
    event.snapshot.time += second * G_TIME_SPAN_SECOND;
    stock_put(word ? stock_pictured(event, word, 1) : event_new(&event));
    stock_commit();
}

static bool picture_is(const char *word)
{
    g_autoptr(GBytes) stored = query_picture(event_file->read_connection, "1", PICTURE_SNAPSHOT);
    g_autoptr(GBytes) expected = g_bytes_new(word, strlen(word));
    return stored && g_bytes_equal(stored, expected);
}

Test(insert, a_better_snapshot_replaces_the_old_unless_that_is_marked)
{
    take_snapshot(0, "first");
    take_snapshot(1, "second");
    cr_expect(picture_is("second"));
    event_file_mark(event_file->database, "1", true);
    take_snapshot(2, "third");
    cr_expect(picture_is("second"));
    cr_expect_str_eq(stock_ids(event_file->read_connection), "1 ");
}

Test(insert, a_picture_stays_only_as_long_as_its_box)
{
    take_snapshot(0, "first");
    take_snapshot(0, NULL);
    cr_expect(picture_is("first"));
    take_snapshot(1, NULL);
    cr_expect_eq(stock_rows("pictures"), 0);
}

Test(insert, the_next_run_ends_an_open_event_where_its_path_does)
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
    Event *event = query_whole_event(event_file->read_connection, "1");
    cr_expect(event->ended && event->seen == DAWN + 8 * G_TIME_SPAN_SECOND);
    event_release(event);
    event_file_close(event_file, true);
    cr_expect_eq(stock_open(), 0);
}
