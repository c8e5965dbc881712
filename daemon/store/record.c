#include "daemon/store/record.h"

#include <float.h>
#include <math.h>

#include "daemon/store/schema.h"
#include "daemon/store/search.h"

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

void record_backlog(Database *database, const Backlog *backlog, int64_t tenure)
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
