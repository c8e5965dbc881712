#include "daemon/store/delete.h"

enum { TIME_SLICE_MICROSECONDS = 20000, TIME_SLICE_BYTES = 1000000, EVENTS_AT_ONCE = 200 };

TimeSlice time_slice_begin(Database *database)
{
    return (TimeSlice){g_get_monotonic_time() + TIME_SLICE_MICROSECONDS,
                       database_used(database) - TIME_SLICE_BYTES};
}

bool time_slice_is_over(const TimeSlice *slice, Database *database)
{
    return g_get_monotonic_time() > slice->deadline || database_used(database) < slice->least_used;
}

bool delete_event(Database *database, int64_t event)
{
    int points = database_run(database,
                              "DELETE FROM detections WHERE detection IN"
                              " (SELECT detection FROM detections WHERE event = ? LIMIT ?)",
                              "Ii", event, DETECTIONS_AT_ONCE);
    return points < DETECTIONS_AT_ONCE &&
           database_run(database, "DELETE FROM events WHERE event = ?", "I", event);
}

/* Returns false if the time slice ended first. */
static bool delete_by_id(Database *database, const char *id, const TimeSlice *slice,
                         DeleteRequest *request)
{
    int64_t event = database_integer(database, "SELECT event FROM events WHERE id = ?", "s", id);
    if (!event)
        return true;
    while (!delete_event(database, event)) {
        if (time_slice_is_over(slice, database))
            return false;
    }
    request->deleted++;
    return true;
}

static void collect_id(void *ids, const Event *event, bool has_snapshot G_GNUC_UNUSED)
{
    g_ptr_array_add(ids, g_strdup(event->id));
}

/* These two return whether more remains. */

static bool delete_events(Database *database, DeleteRequest *request)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    QueryFilter filter = request->filter;
    query_events(database, &filter, EVENTS_AT_ONCE, collect_id, ids);
    TimeSlice slice = time_slice_begin(database);
    for (guint i = 0; i < ids->len; i++) {
        if (!delete_by_id(database, ids->pdata[i], &slice, request) ||
            time_slice_is_over(&slice, database))
            return true;
    }
    return ids->len == EVENTS_AT_ONCE;
}

/* Those of no event. They have neither zones nor marks, so such a filter leaves them all. */
static bool delete_detections(Database *database, const QueryFilter *filter)
{
    if (filter->zone || filter->mark == MARK_FALSE_POSITIVE)
        return false;
    TimeSlice slice = time_slice_begin(database);
    while (database_run(
               database,
               "DELETE FROM detections WHERE detection IN"
               " (SELECT detection FROM " MATCHING_DETECTIONS " AND event ISNULL LIMIT ?11)",
               FILTER_TYPES "i", FILTER_VALUES(filter), DETECTIONS_AT_ONCE) == DETECTIONS_AT_ONCE) {
        if (time_slice_is_over(&slice, database))
            return true;
    }
    return false;
}

bool delete_some(Database *database, DeleteRequest *request)
{
    if (!request->id)
        return delete_events(database, request) || delete_detections(database, &request->filter);
    TimeSlice slice = time_slice_begin(database);
    return !delete_by_id(database, request->id, &slice, request);
}
