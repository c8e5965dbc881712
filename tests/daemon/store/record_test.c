#include "daemon/store/record.h"

#include <criterion/criterion.h>

#include "tests/daemon/store/stock.h"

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
    g_autoptr(GBytes) stored = search_picture(vault->view, "1", PICTURE_SNAPSHOT);
    g_autoptr(GBytes) expected = g_bytes_new(word, strlen(word));
    return stored && g_bytes_equal(stored, expected);
}

Test(record, a_better_snapshot_replaces_the_old_unless_that_is_marked)
{
    portray(0, "first");
    portray(1, "second");
    cr_expect(picture_is("second"));
    record_mark(vault->database, "1", true);
    portray(2, "third");
    cr_expect(picture_is("second"));
    cr_expect_str_eq(stock_ids(vault->view), "1 ");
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
    vault_close(vault, true);

    cr_expect_eq(stock_open(), 1);
    Event *event = search_whole_event(vault->view, "1");
    cr_expect(event->ended && event->seen == DAWN + 8 * G_TIME_SPAN_SECOND);
    event_release(event);
    vault_close(vault, true);
    cr_expect_eq(stock_open(), 0);
}
