#include "daemon/store/delete.h"

#include <criterion/criterion.h>

#include "tests/daemon/store/stock.h"

TestSuite(delete, .init = stock_set_up, .fini = stock_tear_down);

static int64_t erase(DeleteRequest request)
{
    for (bool more = true; more;) {
        Error error;
        database_begin(event_file->database);
        more = delete_some(event_file->database, &request);
        cr_assert(database_end(event_file->database, &error), "%s", error.message);
    }
    return request.deleted;
}

Test(delete, takes_only_that_camera_and_time)
{
    for (int number = 0; number < 8; number++) {
        Event event = stock_event(number);
        event.camera = number % 2 ? "porch" : "yard";
        stock_put(stock_pictured(event, "face", 1));
        stock_put_point(event.camera, number, 1, &event);
        stock_put_point(event.camera, number, 1, NULL);
    }
    stock_commit();
    QueryFilter filter = {"porch", .since = stock_event(3).start,
                          .before.time = stock_event(7).start};
    cr_expect_eq(erase((DeleteRequest){.filter = filter}), 2);
    cr_expect_str_eq(stock_ids(event_file->read_connection), "7 6 4 2 1 0 ");
    cr_expect(stock_rows("pictures") == 6 && stock_rows("listings") == 6);
    cr_expect_eq(stock_rows("detections"), 12);
}

Test(delete, goes_on_until_many_events_and_a_long_path_are_gone)
{
    enum { MANY = 2 * DETECTIONS_AT_ONCE + 1 };
    Event first = stock_event(0);
    for (int number = 0; number < MANY; number++) {
        stock_put(stock_pictured(stock_event(number), "a face in a crowd", 5000));
        stock_put_point("porch", number, 1, &first);
        stock_put_point("porch", number, 1, NULL);
    }
    stock_commit();
    cr_expect_eq(erase((DeleteRequest){.filter = FILTER_EVERYTHING}), MANY);
    cr_expect(stock_rows("events") == 0 && stock_rows("pictures") == 0);
    cr_expect(stock_rows("listings") == 0 && stock_rows("detections") == 0);
}

Test(delete, an_open_event_does_not_come_back)
{
    Event event = stock_event(1);
    for (int state = 0; state < 3; state++) {
        event.ended = state == 2;
        stock_put(stock_pictured(event, "face", 1));
        stock_put_point("porch", state, 1, &event);
        stock_commit();
        cr_expect_eq(erase((DeleteRequest){.id = event.id}), state == 0);
    }
    cr_expect(stock_rows("pictures") == 0 && stock_rows("detections") == 0);
    cr_expect_eq(stock_rows("erased"), 0);
}

Test(delete, leaves_whole_the_path_of_an_event_that_began_earlier)
{
    Event earlier = stock_event(0);
    stock_put(stock_pictured(earlier, "face", 1));
    for (int second = 0; second < 8; second++)
        stock_put_point("porch", second, 1, &earlier);
    stock_put_point("porch", 4, 1, NULL);
    stock_commit();
    QueryFilter filter = {.since = stock_event(3).start, .before.time = stock_event(7).start};
    cr_expect_eq(erase((DeleteRequest){.filter = filter}), 0);
    cr_expect_eq(stock_rows("detections"), 8);
}
