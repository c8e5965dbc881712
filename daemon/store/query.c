#include "daemon/store/query.h"

#include "daemon/store/schema.h"

#define MATCHING_SHELVES                                                                           \
    "shelves JOIN sources USING (source)"                                                          \
    " WHERE zone = ifnull(?3, '') AND best >= ?7 AND " SOURCE_MATCHES
#define LISTED_EVENT(columns) "(SELECT " columns " FROM events WHERE event = listings.event)"
#define LISTING_MATCHES                                                                            \
    "start >= ?9 AND (start, event) < (?5, ?6) AND confidence >= ?7"                               \
    " AND (start >= ?4 OR " LISTED_EVENT(                                                          \
        "seen >= ?4 OR NOT ended") ")"                                                             \
                                   " AND (NOT ?8 OR ?8 = " LISTED_EVENT("1 + false_positive") ")"

/* Events and detections begin with the same columns. */
enum { TIME, NUMBER, CAMERA, LABEL, TRACK, CONFIDENCE, BOX, SHARED_COLUMNS = BOX + 4 };

#define SELECT_EVENTS                                                                              \
    "SELECT start, event, camera, label, track, confidence, x, y, w, h,"                           \
    " id, seen, ended, zones, width, height, taken, false_positive,"                               \
    " event IN (SELECT event FROM pictures) FROM events JOIN sources USING (source)"
enum { ID = SHARED_COLUMNS, SEEN, ENDED, ZONES, WIDTH, HEIGHT, TAKEN, FALSE_POSITIVE, PICTURED };

#define SELECT_DETECTIONS                                                                          \
    "SELECT time, detection, camera, label, track, confidence, x, y, w, h,"                        \
    " frame, stream_time, model_version FROM detections JOIN sources USING (source)"
enum { FRAME = SHARED_COLUMNS, STREAM_TIME, MODEL_VERSION };

const QueryFilter FILTER_EVERYTHING = {.since = INT64_MIN, .before = {INT64_MAX, 0}};

/* The index is by start, so the search for events that were under way needs a bound. */
int64_t query_earliest_start(const QueryFilter *filter)
{
    return filter->under_way && filter->since > 0 ? filter->since - G_TIME_SPAN_DAY : filter->since;
}

void query_filter_clear(QueryFilter *filter)
{
    g_free(filter->camera);
    g_free(filter->label);
    g_free(filter->zone);
    g_free(filter->line);
}

/* A damaged file may hold NULL anywhere. */
static const char *text_at(Rows *rows, int column)
{
    const char *text = (const char *)sqlite3_column_text(rows, column);
    return text ? text : "";
}

static float pixels_at(Rows *rows, int column)
{
    return (float)(sqlite3_column_double(rows, column) / PARTS_PER_PIXEL);
}

static Box box_of(Rows *rows)
{
    return (Box){pixels_at(rows, BOX), pixels_at(rows, BOX + 1), pixels_at(rows, BOX + 2),
                 pixels_at(rows, BOX + 3)};
}

static void visit_event(Rows *rows, EventVisitor *visit, void *data)
{
    json_auto_t *names = json_loads(text_at(rows, ZONES), 0, NULL);
    g_autofree const char **zones = g_new0(const char *, json_array_size(names) + 1);
    for (size_t i = 0; i < json_array_size(names); i++)
        zones[i] = json_string_value(json_array_get(names, i));
    Event event = {
        .camera = g_intern_string(text_at(rows, CAMERA)),
        .label = g_intern_string(text_at(rows, LABEL)),
        .track = sqlite3_column_int(rows, TRACK),
        .start = sqlite3_column_int64(rows, TIME),
        .seen = sqlite3_column_int64(rows, SEEN),
        .ended = sqlite3_column_int(rows, ENDED),
        .confidence = (float)sqlite3_column_double(rows, CONFIDENCE),
        .width = sqlite3_column_int(rows, WIDTH),
        .height = sqlite3_column_int(rows, HEIGHT),
        .false_positive = sqlite3_column_int(rows, FALSE_POSITIVE),
        .zones = (char **)zones,
        .snapshot = {.time = sqlite3_column_int64(rows, TAKEN), .box = box_of(rows)},
    };
    g_strlcpy(event.id, text_at(rows, ID), sizeof event.id);
    /* The latest are not kept, so the best stand in for them. */
    event.score = event.confidence;
    event.box = event.snapshot.box;
    visit(data, &event, sqlite3_column_int(rows, PICTURED));
}

static void visit_detection(Rows *rows, DetectionVisitor *visit, void *data)
{
    FrameStamp stamp = {
        .camera = text_at(rows, CAMERA),
        .frame = sqlite3_column_int64(rows, FRAME),
        .time = sqlite3_column_int64(rows, TIME),
        .seconds = sqlite3_column_double(rows, STREAM_TIME) / PARTS_PER_SECOND,
        .model_version = sqlite3_column_int(rows, MODEL_VERSION),
    };
    Detection detection = {
        .label = g_intern_string(text_at(rows, LABEL)),
        .box = box_of(rows),
        .confidence = (float)sqlite3_column_double(rows, CONFIDENCE),
        .track = sqlite3_column_int(rows, TRACK),
    };
    visit(data, &stamp, &detection);
}

static Cursor cursor_of(Rows *rows)
{
    return (Cursor){sqlite3_column_int64(rows, TIME), sqlite3_column_int64(rows, NUMBER)};
}

/* With IN, ORDER BY and LIMIT, SQLite leaves each shelf at its first row that is too old for the
 * page. Its plans for the equivalent joins read them all. */
bool query_events(Database *database, QueryFilter *filter, int limit, EventVisitor *visit,
                  void *data)
{
    Rows *rows = database_query(
        database,
        SELECT_EVENTS " WHERE event IN (SELECT event FROM listings"
                      "  WHERE shelf IN (SELECT shelf FROM " MATCHING_SHELVES ")"
                      "  AND " LISTING_MATCHES " ORDER BY start DESC, event DESC LIMIT ?11)"
                      " ORDER BY start DESC, event DESC",
        FILTER_TYPES "i", FILTER_VALUES(filter), limit + 1);
    for (int count = 0; database_next(database, rows); count++) {
        if (count == limit)
            return true;
        visit_event(rows, visit, data);
        filter->before = cursor_of(rows);
    }
    return false;
}

bool query_detections(Database *database, QueryFilter *filter, int limit, DetectionVisitor *visit,
                      void *data)
{
    Rows *rows = database_query(database,
                                SELECT_DETECTIONS
                                " WHERE detection IN (SELECT detection FROM " MATCHING_DETECTIONS
                                "  ORDER BY time DESC, detection DESC LIMIT ?11)"
                                " ORDER BY time DESC, detection DESC",
                                FILTER_TYPES "i", FILTER_VALUES(filter), limit + 1);
    for (int count = 0; database_next(database, rows); count++) {
        if (count == limit)
            return true;
        visit_detection(rows, visit, data);
        filter->before = cursor_of(rows);
    }
    return false;
}

bool query_event(Database *database, const char *id, EventVisitor *visit, void *data)
{
    Rows *rows = database_query(database, SELECT_EVENTS " WHERE id = ?", "s", id);
    bool found = database_next(database, rows);
    if (found)
        visit_event(rows, visit, data);
    return found;
}

static void copy_event(void *data, const Event *event, bool has_snapshot G_GNUC_UNUSED)
{
    *(Event **)data = event_new(event);
}

Event *query_whole_event(Database *database, const char *id)
{
    Event *event = NULL;
    if (!query_event(database, id, copy_event, &event))
        return NULL;
    Snapshot *snapshot = &event->snapshot;
    snapshot->thumbnail = query_picture(database, id, PICTURE_THUMBNAIL);
    snapshot->picture = snapshot->thumbnail ? query_picture(database, id, PICTURE_SNAPSHOT) : NULL;
    if (!snapshot->picture)
        g_clear_pointer(&snapshot->thumbnail, g_bytes_unref);
    return event;
}

#define OF_EVENT " WHERE event = (SELECT event FROM events WHERE id = ?)"

void query_path(Database *database, const char *id, int limit, DetectionVisitor *visit, void *data)
{
    int64_t count = database_integer(database, "SELECT count(*) FROM detections" OF_EVENT, "s", id);
    int64_t stride = MAX(1, (count + limit - 1) / limit);
    Rows *rows =
        database_query(database, SELECT_DETECTIONS OF_EVENT " ORDER BY detection", "s", id);
    for (int64_t i = 0; database_next(database, rows); i++) {
        if (i % stride == 0)
            visit_detection(rows, visit, data);
    }
}

GBytes *query_picture(Database *database, const char *id, PictureKind kind)
{
    const char *sql = kind == PICTURE_SNAPSHOT ? "SELECT snapshot FROM pictures" OF_EVENT
                                               : "SELECT thumbnail FROM pictures" OF_EVENT;
    Rows *rows = database_query(database, sql, "s", id);
    const void *bytes = database_next(database, rows) ? sqlite3_column_blob(rows, 0) : NULL;
    return bytes ? g_bytes_new(bytes, (gsize)sqlite3_column_bytes(rows, 0)) : NULL;
}

static int compare_hours(const void *first, const void *second)
{
    const HourCount *a = first, *b = second;
    return a->hour != b->hour ? (a->hour > b->hour) - (a->hour < b->hour)
                              : strcmp(a->camera, b->camera);
}

/* `hours` is a set of HourCount. Adds one if need be. */
static HourCount *find_hour(GTree *hours, HourCount key)
{
    HourCount *found = g_tree_lookup(hours, &key);
    if (!found) {
        found = g_memdup2(&key, sizeof key);
        g_tree_insert(hours, found, found);
    }
    return found;
}

static void count_shelf(Database *database, const QueryFilter *filter, Rows *shelf, GTree *hours)
{
    const char *camera = g_intern_string(text_at(shelf, 1));
    Rows *rows = database_query(
        database, "SELECT start FROM listings WHERE " LISTING_MATCHES " AND shelf = ?11",
        FILTER_TYPES "I", FILTER_VALUES(filter), (int64_t)sqlite3_column_int64(shelf, 0));
    for (HourCount *current = NULL; database_next(database, rows); current->count++) {
        int64_t hour = sqlite3_column_int64(rows, 0) / G_TIME_SPAN_HOUR * G_TIME_SPAN_HOUR;
        if (!current || current->hour != hour)
            current = find_hour(hours, (HourCount){hour, camera, 0});
    }
}

static gboolean move_hour(void *key, void *value G_GNUC_UNUSED, void *counts)
{
    g_array_append_vals(counts, key, 1);
    g_free(key);
    return false;
}

/* GROUP BY would sort every event, in memory. */
GArray *query_counts(Database *database, const QueryFilter *filter, guint limit)
{
    g_autoptr(GTree) hours = g_tree_new(compare_hours);
    Rows *shelves = database_query(database, "SELECT shelf, camera FROM " MATCHING_SHELVES,
                                   FILTER_TYPES, FILTER_VALUES(filter));
    while ((guint)g_tree_nnodes(hours) <= limit && database_next(database, shelves))
        count_shelf(database, filter, shelves, hours);
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(HourCount));
    g_tree_foreach(hours, move_hour, counts);
    return counts->len <= limit ? g_steal_pointer(&counts) : NULL;
}
