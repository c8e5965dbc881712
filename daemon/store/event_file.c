#include "daemon/store/event_file.h"

#include <float.h>
#include <math.h>

#include "base/log.h"
#include "daemon/store/crossings.h"
#include "daemon/store/query.h"
#include "daemon/store/schema.h"

/* ---- Rows. These are for use inside a transaction. ---- */

/* Grades of confidence to each halving of doubt. A search looks at every grade, and may have to
 * read through the one that its least confidence falls in. */
enum { GRADES_PER_HALVING = 3 };

static int grade_of(float confidence)
{
    return (int)(-GRADES_PER_HALVING * log2f(fmaxf(1 - confidence, FLT_EPSILON)));
}

static int64_t in_parts(float pixels)
{
    return llround((double)pixels * PARTS_PER_PIXEL);
}

#define BOX_VALUES(box) in_parts((box).x), in_parts((box).y), in_parts((box).w), in_parts((box).h)

static int64_t source_of(Database *database, const char *camera, const char *label)
{
    int64_t source = database_integer(
        database, "SELECT source FROM sources WHERE camera = ? AND label = ?", "ss", camera, label);
    if (source)
        return source;
    return database_integer(database,
                            "INSERT INTO sources (camera, label) VALUES (?, ?) RETURNING source",
                            "ss", camera, label);
}

static void insert_snapshot(Database *database, int64_t event, const Snapshot *snapshot)
{
    bool replaced = database_run(database,
                                 "UPDATE events SET (taken, x, y, w, h) = (?2, ?3, ?4, ?5, ?6)"
                                 " WHERE event = ?1 AND taken IS NOT ?2 AND NOT false_positive",
                                 "IIIIII", event, snapshot->time, BOX_VALUES(snapshot->box));
    if (replaced)
        database_run(database, "DELETE FROM pictures WHERE event = ?", "I", event);
    if (snapshot->picture)
        database_run(database,
                     "INSERT OR IGNORE INTO pictures"
                     " SELECT event, ?, ? FROM events WHERE event = ? AND taken = ?",
                     "bbII", snapshot->thumbnail, snapshot->picture, event, snapshot->time);
}

static bool was_deleted(Database *database, const Event *event)
{
    const char *sql = event->ended ? "DELETE FROM erased WHERE id = ? RETURNING true"
                                   : "SELECT true FROM erased WHERE id = ?";
    return database_integer(database, sql, "s", event->id);
}

/* Any state of an event may be the first that this file sees. */
static void insert_event(Database *database, const Event *event, int64_t kept)
{
    if (was_deleted(database, event))
        return;
    json_auto_t *names = names_to_json(event->zones);
    g_autofree char *zones = json_dumps(names, JSON_COMPACT);
    int64_t number = database_integer(
        database,
        "INSERT INTO events (id, kept, source, track, start,"
        "                    seen, ended, confidence, grade, zones, width, height)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) ON CONFLICT DO UPDATE"
        " SET (seen, ended, confidence, grade, zones, width, height)"
        "   = (?6, ?7, ?8, ?9, ?10, ?11, ?12) RETURNING event",
        "sIIiIIifisii", event->id, kept, source_of(database, event->camera, event->label),
        event->track, event->start, event->seen, event->ended,
        confidence_as_written(event->confidence), grade_of(event->confidence), zones, event->width,
        event->height);
    insert_snapshot(database, number, &event->snapshot);
}

static void insert_detection(Database *database, const WaitingDetection *waiting, int64_t kept)
{
    int64_t event =
        database_integer(database, "SELECT event FROM events WHERE id = ?", "s", waiting->event);
    if (*waiting->event && !event)
        return;
    const FrameStamp *stamp = &waiting->stamp;
    const Detection *detection = &waiting->detection;
    database_run(
        database,
        "INSERT INTO detections VALUES (NULL, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        "IIIIIIiifIIII", kept, source_of(database, stamp->camera, detection->label), event,
        stamp->time, stamp->frame, (int64_t)llround(stamp->seconds * PARTS_PER_SECOND),
        stamp->model_version, detection->track, confidence_as_written(detection->confidence),
        BOX_VALUES(detection->box));
}

/* Events that were deleted while open stay deleted. */
static void insert_batch(Database *database, const WriteBatch *batch, int64_t kept)
{
    for (guint i = 0; i < batch->entries->len; i++)
        insert_event(database, g_array_index(batch->entries, WaitingEvent, i).event, kept);
    for (guint i = 0; i < batch->detections->len; i++)
        insert_detection(database, &g_array_index(batch->detections, WaitingDetection, i), kept);
    for (guint i = 0; i < batch->crossings->len; i++)
        crossings_add(database, &g_array_index(batch->crossings, Crossings, i));
    for (guint i = 0; i < batch->deliveries->len; i++)
        deliveries_record(database, &g_array_index(batch->deliveries, DeliveryProgress, i));
}

void event_file_mark(Database *database, const char *id, bool false_positive)
{
    database_run(database, "UPDATE events SET false_positive = ? WHERE id = ?", "is",
                 false_positive, id);
}

/* Ends every open event at the last point of its path, which is written more often than the event.
 * Stream time is safe from a stepping clock. Returns the events, with their pictures. */
static GPtrArray *end_open_events(Database *database)
{
    database_run(database, "DELETE FROM erased WHERE true", "");
    Rows *rows =
        database_query(database,
                       "UPDATE events SET ended = true, seen = max(seen, start + ? * ("
                       "  SELECT ifnull(max(stream_time) - min(stream_time), 0) FROM detections"
                       "  WHERE event = events.event)) WHERE NOT ended RETURNING id",
                       "i", G_USEC_PER_SEC / PARTS_PER_SECOND);
    GPtrArray *events = g_ptr_array_new_with_free_func((GDestroyNotify)event_release);
    while (database_next(database, rows)) {
        Event *event = query_whole_event(database, (const char *)sqlite3_column_text(rows, 0));
        if (event)
            g_ptr_array_add(events, event);
    }
    return events;
}

/* ---- Transactions ---- */

EventFile *event_file_open(const char *folder, Error *error)
{
    Database *database = schema_open(folder, error);
    if (!database)
        return NULL;
    g_autofree char *path = schema_path(folder);
    EventFile *file = g_new(EventFile, 1);
    /* A run that was killed may have left anything in the log. */
    *file = (EventFile){database, database_open(path, DATABASE_READ), .wal_has_deleted = true};
    if (database_check(file->read_connection, error))
        return file;
    event_file_close(file, true);
    return NULL;
}

void event_file_close(EventFile *file, bool damaged)
{
    database_close(file->read_connection, false);
    if (file->recovered && !damaged) {
        database_begin(file->database);
        g_ptr_array_unref(end_open_events(file->database));
        retention_clock_save(file->clock, file->database);
        database_end(file->database, &(Error){""}); /* or else the next run ends them */
    }
    database_close(file->database, !damaged);
    g_free(file);
}

bool event_file_recover(EventFile *file, GQueue *undelivered, Error *error)
{
    database_begin(file->database);
    file->clock = retention_clock_resume(file->database);
    g_autoptr(GPtrArray) ended = end_open_events(file->database);
    deliveries_recover(file->database, ended, undelivered);
    file->recovered = database_end(file->database, error);
    if (!file->recovered)
        g_queue_clear_full(undelivered, (GDestroyNotify)undelivered_free);
    return file->recovered;
}

static void log_losses(const WriteBatch *batch)
{
    if (batch->lost.events || batch->lost.pictures || batch->lost.detections)
        log_line(LOG_WARNING,
                 "storage fell too far behind, and %" G_GINT64_FORMAT " events, %" G_GINT64_FORMAT
                 " snapshots and %" G_GINT64_FORMAT " detections were not stored",
                 batch->lost.events, batch->lost.pictures, batch->lost.detections);
}

bool event_file_add(EventFile *file, const WriteBatch *batch, StoreLimits limits, Error *error)
{
    database_begin(file->database);
    insert_batch(file->database, batch, retention_clock_now(file->clock));
    retention_clock_save(file->clock, file->database);
    if (retention_is_over_size(file->database, limits))
        file->retention_at = 0;
    if (!database_end(file->database, error))
        return false;
    log_losses(batch);
    return true;
}

bool event_file_run_retention(EventFile *file, StoreLimits limits, Error *error)
{
    RetentionPass pass = file->pass;
    database_begin(file->database);
    bool more = retention_run(file->database, limits, file->clock, &pass);
    if (!database_end(file->database, error))
        return false;
    file->pass = more ? pass : (RetentionPass){0};
    if (!more) {
        file->wal_has_deleted |= pass.deleted;
        file->retention_at = g_get_monotonic_time() + retention_interval(limits);
    }
    return true;
}

bool event_file_log_is_due(const EventFile *file, StoreLimits limits)
{
    return file->wal_has_deleted || database_log_size(file->database) >= retention_log_size(limits);
}
