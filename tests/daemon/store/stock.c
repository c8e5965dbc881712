#include "tests/daemon/store/stock.h"

#include <criterion/criterion.h>

#include "tests/support/scratch.h"

EventFile *event_file;
WriteBatch *batch;

Event stock_event(int number)
{
    int64_t start = DAWN + number * G_TIME_SPAN_SECOND;
    Event event = {.camera = "porch",
                   .label = "person",
                   .start = start,
                   .seen = start,
                   .ended = true,
                   .confidence = 0.75F,
                   .snapshot.time = start};
    g_snprintf(event.id, sizeof event.id, "%d", number);
    return event;
}

Event *stock_pictured(Event draft, const char *word, size_t bytes)
{
    GString *text = g_string_new(word);
    while (text->len < bytes)
        g_string_append(text, word);
    g_autoptr(GBytes) picture = g_string_free_to_bytes(text);
    g_autoptr(GBytes) thumbnail = g_bytes_new_from_bytes(picture, 0, strlen(word));
    draft.snapshot.picture = picture;
    draft.snapshot.thumbnail = thumbnail;
    return event_new(&draft);
}

static bool file_holds(const char *path, const char *word)
{
    g_autofree char *bytes = NULL;
    gsize size;
    return g_file_get_contents(path, &bytes, &size, NULL) &&
           memmem(bytes, size, word, strlen(word));
}

bool stock_files_hold(const char *word)
{
    return file_holds(DATABASE_FILE, word) || file_holds(DATABASE_FILE "-wal", word);
}

void stock_set_up(void)
{
    scratch_enter();
    batch = write_batch_new();
    stock_open();
}

void stock_tear_down(void)
{
    if (event_file)
        event_file_close(event_file, false);
    write_batch_free(batch);
    scratch_leave();
}

guint stock_open(void)
{
    Error error;
    GQueue orphans = G_QUEUE_INIT;
    event_file = event_file_open(FOLDER, &error);
    cr_assert(event_file && event_file_recover(event_file, &orphans, &error), "%s", error.message);
    guint count = orphans.length;
    g_queue_clear_full(&orphans, (GDestroyNotify)undelivered_free);
    return count;
}

void stock_put(Event *event)
{
    write_batch_add_event(batch, &(EventMessage){EVENT_UPDATE, event, event});
    event_release(event);
}

void stock_put_point(const char *camera, int second, float confidence, const Event *event)
{
    FrameStamp stamp = {camera, .frame = second, .time = DAWN + second * G_TIME_SPAN_SECOND,
                        .seconds = second};
    write_batch_add_detection(batch, &stamp,
                              &(Detection){.confidence = confidence, .label = "person"}, event);
}

void stock_commit(void)
{
    Error error;
    cr_assert(event_file_add(event_file, batch, ROOMY, &error), "%s", error.message);
    write_batch_free(batch);
    batch = write_batch_new();
}

static void add_id(void *ids, const Event *event, bool has_snapshot G_GNUC_UNUSED)
{
    g_string_append_printf(ids, "%s ", event->id);
}

const char *stock_page(Database *database, QueryFilter *filter, int limit)
{
    static GString *ids;
    ids = ids ? g_string_truncate(ids, 0) : g_string_new(NULL);
    query_events(database, filter, limit, add_id, ids);
    return ids->str;
}

const char *stock_ids(Database *database)
{
    QueryFilter filter = FILTER_EVERYTHING;
    return stock_page(database, &filter, G_MAXINT16);
}

int64_t stock_rows(const char *table)
{
    g_autofree char *sql = g_strconcat("SELECT count(*) FROM ", table, NULL);
    return database_integer(event_file->database, g_intern_string(sql), "");
}
