#include "daemon/store/query.h"

#include <criterion/criterion.h>

#include "tests/daemon/store/stock.h"

TestSuite(query, .init = stock_set_up, .fini = stock_tear_down);

#define PICK(random, list) (list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]

static char *CAMERAS[] = {"porch", "it's \"%\"; --", "Porch"}, *LABELS[] = {"person", "cat"};
static char *ZONES[][3] = {{NULL}, {"a"}, {"a\"b"}, {"a\"b", "a"}};
static const float CONFIDENCES[] = {0.5F, 0.7F, 0.71F, 0.9F, 0.9999F, 1};

/* Three begin at each moment, ten minutes apart. */
static Event random_event(GRand *random, int number)
{
    Event event = stock_event(number);
    event.start = DAWN + number / 3 * (10 * G_TIME_SPAN_MINUTE);
    event.camera = PICK(random, CAMERAS);
    event.label = PICK(random, LABELS);
    return event;
}

static QueryFilter random_filter(GRand *random)
{
    static char *const NAMES[] = {"a", "a\"b", "%"};
    QueryFilter filter = FILTER_EVERYTHING;
    if (g_rand_boolean(random))
        filter.camera = PICK(random, CAMERAS);
    if (g_rand_boolean(random))
        filter.label = PICK(random, LABELS);
    if (g_rand_boolean(random))
        filter.zone = PICK(random, NAMES);
    if (g_rand_boolean(random))
        filter.min_confidence = confidence_as_written(PICK(random, CONFIDENCES));
    if (g_rand_boolean(random))
        filter.since = DAWN + g_rand_int_range(random, 0, 5) * G_TIME_SPAN_HOUR;
    if (g_rand_boolean(random))
        filter.before.time = DAWN + g_rand_int_range(random, 2, 9) * G_TIME_SPAN_HOUR;
    return filter;
}

static bool matches(const QueryFilter *filter, const Event *event)
{
    return (!filter->camera || filter->camera == event->camera) &&
           (!filter->label || filter->label == event->label) &&
           (!filter->zone || g_strv_contains((const char **)event->zones, filter->zone)) &&
           confidence_as_written(event->confidence) >= filter->min_confidence &&
           event->start >= filter->since && event->start < filter->before.time;
}

static int64_t sum_of_counts(const QueryFilter *filter)
{
    g_autoptr(GArray) counts = query_counts(event_file->read_connection, filter, G_MAXUINT);
    int64_t sum = 0;
    for (guint i = 0; i < counts->len; i++)
        sum += g_array_index(counts, HourCount, i).count;
    return sum;
}

/* Each event is stored twice, so that most have moved in the index. */
Test(query, any_filter_pages_through_just_what_a_plain_scan_finds)
{
    enum { EVENTS = 150, FILTERS = 300, PAGE = 7 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Event events[EVENTS];
    for (int i = 0; i < 2 * EVENTS; i++) {
        Event *event = &events[i % EVENTS];
        *event = i < EVENTS ? random_event(random, i) : *event;
        event->zones = PICK(random, ZONES);
        event->confidence = PICK(random, CONFIDENCES);
        stock_put(event_new(event));
        stock_commit();
    }
    for (int holdout = 0; holdout < FILTERS; holdout++) {
        QueryFilter filter = random_filter(random);
        g_autoptr(GString) expected = g_string_new(NULL);
        g_autoptr(GString) found = g_string_new(NULL);
        int count = 0;
        for (int i = EVENTS; i-- > 0;) {
            if (matches(&filter, &events[i]) && ++count)
                g_string_append_printf(expected, "%d ", i);
        }
        cr_assert_eq(sum_of_counts(&filter), count);
        for (const char *page; *(page = stock_page(event_file->read_connection, &filter, PAGE));)
            g_string_append(found, page);
        cr_assert(g_string_equal(found, expected), "%s, not %s", found->str, expected->str);
    }
}

static void put_events(int first, int last, const char *camera)
{
    for (int number = first; number <= last; number++) {
        Event event = stock_event(number);
        event.camera = camera;
        stock_put(event_new(&event));
    }
    stock_commit();
}

Test(query, a_cursor_holds_while_events_come_and_its_own_goes)
{
    put_events(1, 5, "porch");
    QueryFilter filter = FILTER_EVERYTHING;
    cr_expect_str_eq(stock_page(event_file->read_connection, &filter, 2), "5 4 ");
    put_events(6, 9, "porch");
    cr_assert(database_run(event_file->database, "DELETE FROM events WHERE id = '4'", ""));
    cr_expect_str_eq(stock_page(event_file->read_connection, &filter, 2), "3 2 ");
}

Test(query, counts_go_by_hour_and_then_camera_up_to_a_limit)
{
    put_events(3597, 3601, "yard");
    put_events(0, 0, "porch");
    const HourCount expected[] = {
        {DAWN, "porch", 1}, {DAWN, "yard", 3}, {DAWN + G_TIME_SPAN_HOUR, "yard", 2}};
    g_autoptr(GArray) counts = query_counts(event_file->read_connection, &FILTER_EVERYTHING, 3);
    cr_assert_eq(counts->len, 3);
    for (guint i = 0; i < counts->len; i++) {
        HourCount count = g_array_index(counts, HourCount, i);
        cr_expect(count.hour == expected[i].hour && count.count == expected[i].count);
        cr_expect_str_eq(count.camera, expected[i].camera);
    }
    cr_expect_null(query_counts(event_file->read_connection, &FILTER_EVERYTHING, 2));
}

static void add_frame(void *frames, const FrameStamp *stamp,
                      const Detection *detection G_GNUC_UNUSED)
{
    g_string_append_printf(frames, "%d ", (int)stamp->frame);
}

Test(query, detections_are_filtered_and_paged)
{
    for (int second = 0; second < 12; second++)
        stock_put_point(second % 2 ? "porch" : "yard", second, second == 7 ? 0.6F : 0.7F, NULL);
    stock_commit();
    QueryFilter filter = {"porch", .since = DAWN + 3 * G_TIME_SPAN_SECOND,
                          .before.time = DAWN + 11 * G_TIME_SPAN_SECOND, .min_confidence = 0.7};
    g_autoptr(GString) frames = g_string_new(NULL);
    cr_expect(query_detections(event_file->read_connection, &filter, 2, add_frame, frames));
    cr_expect_not(query_detections(event_file->read_connection, &filter, 1, add_frame, frames));
    cr_expect_str_eq(frames->str, "9 5 3 ");
}

Test(query, a_long_path_is_thinned_evenly)
{
    Event event = stock_event(0);
    stock_put(event_new(&event));
    for (int second = 0; second < 10; second++)
        stock_put_point("porch", second, 1, &event);
    stock_commit();
    g_autoptr(GString) frames = g_string_new(NULL);
    query_path(event_file->read_connection, event.id, 4, add_frame, frames);
    cr_expect_str_eq(frames->str, "0 3 6 9 ");
}

/* Counted in SQLite's own instructions, so that a worse query plan shows on any machine. */
static int instructions_for(QueryFilter filter)
{
    stock_page(event_file->read_connection, &filter, 10);
    sqlite3 *handle =
        sqlite3_db_handle(database_query(event_file->read_connection, "SELECT 1", ""));
    int count = 0;
    for (Rows *rows = NULL; (rows = sqlite3_next_stmt(handle, rows));)
        count += sqlite3_stmt_status(rows, SQLITE_STMTSTATUS_VM_STEP, true);
    return count;
}

Test(query, a_page_costs_no_more_among_many_events)
{
    enum { MANY = 2000 };
    put_events(0, 0, "rare");
    put_events(1, MANY / 2, "porch");
    put_events(MANY / 2 + 1, MANY, "yard");
    const Cursor latest = FILTER_EVERYTHING.before;
    const QueryFilter filters[] = {
        {.before = latest},
        {.before = latest, .camera = "porch", .label = "person"},
        {.before = latest, .camera = "rare"},
        {.before = latest, .label = "none"},
        {.before = latest, .zone = "none"},
        {.before = latest, .min_confidence = 0.751},
        {.before = latest, .since = INT64_MAX},
        {.before = {DAWN + 20 * G_TIME_SPAN_SECOND, 1}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        cr_expect_lt(instructions_for(filters[i]), MANY, "filter %zu", i);
}
