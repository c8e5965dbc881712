#include "daemon/store/delete.h"

enum { TIME_SLICE_MICROSECONDS = 20000, TIME_SLICE_BYTES = 1000000, EVENTS_AT_ONCE = 200 };

TimeSlice time_slice_begin(Database *database)
{
    return (TimeSlice){g_get_monotonic_time() + TIME_SLICE_MICROSECONDS,
                       database_used(database) - TIME_SLICE_BYTES};
}

bool time_slice_is_over(const TimeSlice *time_slice, Database *database)
{
    return g_get_monotonic_time() > time_slice->deadline ||
           database_used(database) < time_slice->least_used;
}

bool erase_event(Database *database, int64_t event)
{
    int points = database_run(database,
                              "DELETE FROM detections WHERE detection IN"
                              " (SELECT detection FROM detections WHERE event = ? LIMIT ?)",
                              "Ii", event, DETECTIONS_AT_ONCE);
    return points < DETECTIONS_AT_ONCE &&
           database_run(database, "DELETE FROM events WHERE event = ?", "I", event);
}

/* Returns false if the time slice ended first. */
static bool erase_by_id(Database *database, const char *id, const TimeSlice *time_slice,
                        DeleteRequest *erasure)
{
    int64_t event = database_integer(database, "SELECT event FROM events WHERE id = ?", "s", id);
    if (!event)
        return true;
    while (!erase_event(database, event)) {
        if (time_slice_is_over(time_slice, database))
            return false;
    }
    erasure->deleted++;
    return true;
}

static void collect_id(void *ids, const Event *event, bool has_snapshot G_GNUC_UNUSED)
{
    g_ptr_array_add(ids, g_strdup(event->id));
}

/* These two return whether more remains. */

static bool erase_events(Database *database, DeleteRequest *erasure)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    Filter filter = erasure->filter;
    search_events(database, &filter, EVENTS_AT_ONCE, collect_id, ids);
    TimeSlice time_slice = time_slice_begin(database);
    for (guint i = 0; i < ids->len; i++) {
        if (!erase_by_id(database, ids->pdata[i], &time_slice, erasure) ||
            time_slice_is_over(&time_slice, database))
            return true;
    }
    return ids->len == EVENTS_AT_ONCE;
}

static bool erase_detections(Database *database, const Filter *filter)
{
    TimeSlice time_slice = time_slice_begin(database);
    while (
        database_run(database,
                     "DELETE FROM detections WHERE detection IN"
                     " (SELECT detection FROM detections WHERE time >= ?2 AND time < ?3"
                     "  AND source IN (SELECT source FROM sources WHERE ?1 ISNULL OR camera = ?1)"
                     "  LIMIT ?4)",
                     "sIIi", filter->camera, filter->since, filter->before.time,
                     DETECTIONS_AT_ONCE) == DETECTIONS_AT_ONCE) {
        if (time_slice_is_over(&time_slice, database))
            return true;
    }
    return false;
}

bool erase_some(Database *database, DeleteRequest *erasure)
{
    if (!erasure->id)
        return erase_events(database, erasure) || erase_detections(database, &erasure->filter);
    TimeSlice time_slice = time_slice_begin(database);
    return !erase_by_id(database, erasure->id, &time_slice, erasure);
}
