#include "daemon/store/deliveries.h"

#include "daemon/store/query.h"

void undelivered_free(Undelivered *undelivered)
{
    event_release(undelivered->event);
    g_free(undelivered);
}

void deliveries_record(Database *database, const DeliveryProgress *progress)
{
    if (progress->delivered == DELIVERED_ALL)
        database_run(database, "DELETE FROM deliveries WHERE id = ? AND receiver = ?", "ss",
                     progress->event, progress->receiver);
    else
        database_run(database, "REPLACE INTO deliveries VALUES (?, ?, ?)", "ssi", progress->event,
                     progress->receiver, (int)progress->delivered);
}

/* No message carries that, and a long outage leaves thousands of events. */
static Event *without_picture_data(const Event *event)
{
    g_autoptr(GBytes) empty = g_bytes_new(NULL, 0);
    Event draft = *event;
    if (draft.snapshot.picture)
        draft.snapshot.picture = draft.snapshot.thumbnail = empty;
    return event_new(&draft);
}

static void add(GQueue *queue, const Event *event, const char *receiver, bool start_delivered)
{
    Undelivered undelivered = {without_picture_data(event), g_intern_string(receiver),
                               start_delivered};
    g_queue_push_tail(queue, g_memdup2(&undelivered, sizeof undelivered));
}

void deliveries_recover(Database *database, const GPtrArray *ended, GQueue *queue)
{
    database_run(database, "DELETE FROM deliveries WHERE id NOT IN (SELECT id FROM events)", "");
    Rows *rows =
        database_query(database,
                       "SELECT id, receiver, start_delivered FROM deliveries"
                       " CROSS JOIN events USING (id) WHERE start_delivered != ? ORDER BY event",
                       "i", DELIVERED_NEVER);
    while (database_next(database, rows)) {
        Event *event = query_whole_event(database, (const char *)sqlite3_column_text(rows, 0));
        if (event)
            add(queue, event, (const char *)sqlite3_column_text(rows, 1),
                sqlite3_column_int(rows, 2));
        event_release(event);
    }
    for (guint i = 0; i < ended->len; i++) {
        const Event *event = ended->pdata[i];
        if (!database_integer(database, "SELECT 1 FROM deliveries WHERE id = ?", "s", event->id))
            add(queue, event, NULL, true);
    }
    database_run(database, "DELETE FROM deliveries WHERE start_delivered = ?", "i",
                 DELIVERED_NEVER);
}
