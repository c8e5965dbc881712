#include "daemon/store/write_batch.h"
#include "daemon/store/query.h"
#include "daemon/store/schema.h"

#include <float.h>
#include <math.h>

static void clear_entry(void *data)
{
    const Entry *entry = data;
    event_release(entry->event);
}

WriteBatch *write_batch_new(void)
{
    WriteBatch *backlog = g_new0(WriteBatch, 1);
    backlog->entries = g_array_new(false, false, sizeof(Entry));
    backlog->sightings = g_array_new(false, false, sizeof(WaitingDetection));
    g_array_set_clear_func(backlog->entries, clear_entry);
    return backlog;
}

void write_batch_free(WriteBatch *backlog)
{
    if (!backlog)
        return;
    g_array_unref(backlog->entries);
    g_array_unref(backlog->sightings);
    g_free(backlog);
}

static size_t picture_bytes(const Event *event)
{
    if (!event || !event->snapshot.picture)
        return 0;
    return g_bytes_get_size(event->snapshot.picture) + g_bytes_get_size(event->snapshot.thumbnail);
}

/* Adds an empty one if need be. Open events are near the end. */
static guint find_entry(WriteBatch *backlog, const EventMessage *event_message)
{
    for (guint i = backlog->entries->len; i-- > 0;) {
        if (g_str_equal(g_array_index(backlog->entries, Entry, i).event->id,
                        event_message->after->id))
            return i;
    }
    g_array_append_vals(backlog->entries, &(Entry){.begins = event_message->change == EVENT_NEW},
                        1);
    return backlog->entries->len - 1;
}

/* Keeps the event, or a copy without the pictures that there is no room for. */
static Event *admit(WriteBatch *backlog, Event *event)
{
    if (backlog->picture_bytes + picture_bytes(event) <= BACKLOG_PICTURE_BYTES) {
        backlog->picture_bytes += picture_bytes(event);
        return event_keep(event);
    }
    backlog->lost.pictures += event->ended;
    Event bare = *event;
    bare.snapshot.picture = bare.snapshot.thumbnail = NULL;
    return event_new(&bare);
}

void write_batch_add_event(WriteBatch *backlog, const EventMessage *event_message)
{
    guint index = find_entry(backlog, event_message);
    Entry *entry = &g_array_index(backlog->entries, Entry, index);
    backlog->picture_bytes -= picture_bytes(entry->event);
    if (entry->begins && event_message->after->ended && backlog->entries->len > BACKLOG_EVENTS) {
        g_array_remove_index(backlog->entries, index);
        backlog->lost.events++;
        return;
    }
    event_release(entry->event);
    entry->event = admit(backlog, event_message->after);
}

void write_batch_add_detection(WriteBatch *backlog, const FrameStamp *stamp,
                               const Detection *detection, const Event *event)
{
    if (backlog->sightings->len == BACKLOG_DETECTIONS) {
        backlog->lost.detections++;
        return;
    }
    WaitingDetection sighting = {*stamp, *detection, ""};
    if (event)
        g_strlcpy(sighting.event, event->id, sizeof sighting.event);
    g_array_append_val(backlog->sightings, sighting);
}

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

static void record_snapshot(Database *database, int64_t event, const Snapshot *snapshot)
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

static bool was_erased(Database *database, const Event *event)
{
    const char *sql = event->ended ? "DELETE FROM erased WHERE id = ? RETURNING true"
                                   : "SELECT true FROM erased WHERE id = ?";
    return database_integer(database, sql, "s", event->id);
}

/* Any state of an event may be the first that this file sees. */
static void record_event(Database *database, const Event *event, int64_t tenure)
{
    if (was_erased(database, event))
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
        "sIIiIIifisii", event->id, tenure, source_of(database, event->camera, event->label),
        event->track, event->start, event->seen, event->ended,
        confidence_as_written(event->confidence), grade_of(event->confidence), zones, event->width,
        event->height);
    record_snapshot(database, number, &event->snapshot);
}

static void record_sighting(Database *database, const WaitingDetection *sighting, int64_t tenure)
{
    int64_t event =
        database_integer(database, "SELECT event FROM events WHERE id = ?", "s", sighting->event);
    if (*sighting->event && !event)
        return;
    const FrameStamp *stamp = &sighting->stamp;
    const Detection *detection = &sighting->detection;
    database_run(
        database,
        "INSERT INTO detections VALUES (NULL, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        "IIIIIIiifIIII", tenure, source_of(database, stamp->camera, stamp->label), event,
        stamp->time, stamp->frame, (int64_t)llround(stamp->seconds * PARTS_PER_SECOND),
        stamp->model_version, detection->track, confidence_as_written(detection->confidence),
        BOX_VALUES(detection->box));
}

void record_backlog(Database *database, const WriteBatch *backlog, int64_t tenure)
{
    for (guint i = 0; i < backlog->entries->len; i++)
        record_event(database, g_array_index(backlog->entries, Entry, i).event, tenure);
    for (guint i = 0; i < backlog->sightings->len; i++)
        record_sighting(database, &g_array_index(backlog->sightings, WaitingDetection, i), tenure);
}

void record_mark(Database *database, const char *id, bool false_positive)
{
    database_run(database, "UPDATE events SET false_positive = ? WHERE id = ?", "is",
                 false_positive, id);
}

/* Its path is written more often than the event. Stream time is proof against a stepping clock. */
GPtrArray *record_end_all(Database *database)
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
        Event *event = search_whole_event(database, (const char *)sqlite3_column_text(rows, 0));
        if (event)
            g_ptr_array_add(events, event);
    }
    return events;
}
