/* A database of each format, as egret once wrote it, must go on opening. It was saved from the
 * values below. Never write it again: a new layout is a new format, with a new fixture. */
#include <criterion/criterion.h>

#include "tests/daemon/store/stock.h"
#include "tests/support/scratch.h"

static const Event ENDED = {
    .id = "1900000800.250000-k3x9qa",
    .camera = "porch",
    .label = "person",
    .track = 7,
    .start = DAWN + 250000,
    .seen = DAWN + 9500000,
    .ended = true,
    .confidence = 0.9375F,
    .width = 640,
    .height = 480,
    .false_positive = true,
    .zones = (char *[]){"steps", "Tür", NULL},
    .snapshot = {.time = DAWN + 2000000, .box = {.x = -2.25F, .y = 20.5F, .w = 36, .h = 89}},
};
static const FrameStamp STAMP = {"porch", .frame = 412, .time = DAWN + 500000, .seconds = 41.125,
                                 .model_version = 4};
static const Detection POINT = {
    .box = {1.5F, 2, 30, 80}, .confidence = 0.875F, .track = 7, .label = "person"};

/* Besides those, it holds stock_event(60), left open. */
static void set_up(void)
{
    g_autofree char *bytes = NULL;
    gsize size;
    cr_assert(g_file_get_contents("tests/fixtures/format-1/events.db", &bytes, &size, NULL));
    scratch_enter();
    cr_assert(g_file_set_contents(scratch_text(DATABASE_FILE, ""), bytes, (gssize)size, NULL));
    batch = write_batch_new();
    cr_assert_eq(stock_open(), 1);
}

TestSuite(database_fixture, .init = set_up, .fini = stock_tear_down);

static void expect_same(json_t *found, json_t *expected)
{
    cr_expect(json_equal(found, expected));
    json_decref(found);
    json_decref(expected);
}

Test(database_fixture, has_every_field_and_picture_of_its_event)
{
    Event *event = query_whole_event(event_file->read_connection, ENDED.id);
    Event *expected = stock_pictured(ENDED, "picture", 20);
    cr_assert(event && event->snapshot.picture);
    expect_same(event_to_json(event, true), event_to_json(expected, true));
    cr_expect(g_bytes_equal(event->snapshot.picture, expected->snapshot.picture));
    cr_expect(g_bytes_equal(event->snapshot.thumbnail, expected->snapshot.thumbnail));
    event_release(event);
    event_release(expected);
}

static void add_point(void *path, const FrameStamp *stamp, const Detection *detection)
{
    json_array_append_new(path, detection_to_json(stamp, detection));
}

Test(database_fixture, has_every_field_of_its_path)
{
    json_t *path = json_array();
    query_path(event_file->read_connection, ENDED.id, 10, add_point, path);
    expect_same(path, json_pack("[o]", detection_to_json(&STAMP, &POINT)));
}

Test(database_fixture, is_searched_and_added_to)
{
    stock_put(stock_pictured(stock_event(30), "new", 1));
    stock_commit();
    cr_expect_str_eq(stock_ids(event_file->read_connection), "60 30 1900000800.250000-k3x9qa ");
    QueryFilter filter = {
        "porch", "person", "Tür", DAWN, FILTER_EVERYTHING.before, .min_confidence = 0.9375};
    cr_expect_str_eq(stock_page(event_file->read_connection, &filter, 10),
                     "1900000800.250000-k3x9qa ");
}

static const char *layout_of(Database *database)
{
    Rows *rows = database_query(database, "SELECT group_concat(sql) FROM sqlite_schema", "");
    cr_assert(database_next(database, rows));
    return (const char *)sqlite3_column_text(rows, 0);
}

Test(database_fixture, has_the_layout_of_a_new_database)
{
    EventFile *fresh = event_file_open("fresh", &(Error){""});
    cr_expect_str_eq(layout_of(fresh->read_connection), layout_of(event_file->read_connection));
    event_file_close(fresh, false);
}
