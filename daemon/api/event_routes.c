#include "daemon/api/event_routes.h"

#include "daemon/api/request_util.h"
#include "daemon/api/store_query.h"
#include "daemon/store/delete.h"

enum {
    DEFAULT_PAGE = 100,
    LARGEST_PAGE = 1000,
    LONGEST_PATH = 1000, /* points, which is about five minutes before it is thinned */
    MOST_COUNTS = 50000, /* over a year of four busy cameras */
};

/* ---- On the reader's thread ---- */

static void add_event(void *list, const Event *event, bool has_snapshot)
{
    json_array_append_new(list, event_to_json(event, has_snapshot));
}

static void add_detection(void *list, const FrameStamp *stamp, const Detection *detection)
{
    json_array_append_new(list, detection_to_json(stamp, detection));
}

static void add_point(void *path, const FrameStamp *stamp, const Detection *detection)
{
    json_array_append_new(path, point_to_json(stamp->time, detection));
}

static Reply page_of(const char *key, json_t *list, const StoreQuery *store_query, bool more)
{
    json_t *next = cursor_to_json(more ? &store_query->filter.before : NULL);
    return reply_written(json_pack("{so so}", key, list, "next", next));
}

static Reply list_events(Database *database, StoreQuery *store_query)
{
    json_t *list = json_array();
    bool more = search_events(database, &store_query->filter, store_query->limit, add_event, list);
    return page_of("events", list, store_query, more);
}

static Reply list_detections(Database *database, StoreQuery *store_query)
{
    json_t *list = json_array();
    bool more =
        search_detections(database, &store_query->filter, store_query->limit, add_detection, list);
    return page_of("detections", list, store_query, more);
}

static Reply count_events(Database *database, StoreQuery *store_query)
{
    g_autoptr(GArray) counts = search_counts(database, &store_query->filter, MOST_COUNTS);
    if (!counts)
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request",
                           "that is over %d counts; narrow it with since, until or camera",
                           MOST_COUNTS);
    json_t *list = json_array();
    for (guint i = 0; i < counts->len; i++) {
        const HourCount *count = &g_array_index(counts, HourCount, i);
        g_autofree char *hour = time_to_text(count->hour); /* the first of 1970 is NO_TIME */
        json_array_append_new(list, json_pack("{ss so sI}", "hour", hour, "camera",
                                              text_or_null(count->camera), "count",
                                              (json_int_t)count->count));
    }
    return reply_written(json_pack("{so}", "counts", list));
}

static Reply show_event(Database *database, StoreQuery *store_query)
{
    json_auto_t *found = json_array();
    if (!search_event(database, store_query->id, add_event, found))
        return no_such_event(store_query->id);
    json_t *event = json_incref(json_array_get(found, 0));
    json_t *path = json_array();
    search_path(database, store_query->id, LONGEST_PATH, add_point, path);
    json_object_set_new(event, "path", path);
    return reply_written(event);
}

static Reply show_picture(Database *database, const char *id, PictureKind kind)
{
    GBytes *jpeg = search_picture(database, id, kind);
    return jpeg ? reply_bytes("image/jpeg", jpeg)
                : reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no picture of event %s",
                              id);
}

static Reply show_snapshot(Database *database, StoreQuery *store_query)
{
    return show_picture(database, store_query->id, PICTURE_SNAPSHOT);
}

static Reply show_thumbnail(Database *database, StoreQuery *store_query)
{
    return show_picture(database, store_query->id, PICTURE_THUMBNAIL);
}

/* ---- On the loop ---- */

static Reply search(const Request *request, StoreQuery store_query)
{
    int64_t limit = DEFAULT_PAGE;
    Error error;
    if (!parameter_integer(request, "limit", 1, LARGEST_PAGE, &limit, &error) ||
        !parameter_filter(request, &store_query.filter, &error))
        return bad_request(&error);
    store_query.limit = (int)limit;
    return store_query_send(request, store_query);
}

Reply get_events(const Request *request)
{
    return search(request, (StoreQuery){list_events, .kind = JOB_READ});
}

Reply get_detections(const Request *request)
{
    return search(request, (StoreQuery){list_detections, .kind = JOB_READ_LATEST});
}

Reply get_counts(const Request *request)
{
    return search(request, (StoreQuery){count_events, .kind = JOB_READ});
}

Reply get_event(const Request *request)
{
    return store_query_send(request, (StoreQuery){show_event, .kind = JOB_READ_LATEST});
}

Reply get_snapshot(const Request *request)
{
    return store_query_send(request, (StoreQuery){show_snapshot, .kind = JOB_READ});
}

Reply get_thumbnail(const Request *request)
{
    return store_query_send(request, (StoreQuery){show_thumbnail, .kind = JOB_READ});
}

typedef struct {
    Exchange *exchange;
    DeleteRequest erasure;
} Deletion;

static void deletion_free(Deletion *deletion)
{
    filter_clear(&deletion->erasure.filter);
    g_free(deletion->erasure.id);
    g_free(deletion);
}

static bool work(Database *database, void *data)
{
    Deletion *deletion = data;
    return erase_some(database, &deletion->erasure);
}

static Reply outcome(const DeleteRequest *erasure, const Error *failure)
{
    if (failure) {
        Error error = *failure;
        error_prefix(&error, "the deletion may be incomplete, so repeat it");
        return store_has_failed(&error);
    }
    if (erasure->id && erasure->deleted == 0)
        return no_such_event(erasure->id);
    return reply_ok(json_pack("{sI}", "deleted", (json_int_t)erasure->deleted));
}

static void finish(void *data, const Error *failure)
{
    Deletion *deletion = data;
    exchange_answer(deletion->exchange, outcome(&deletion->erasure, failure));
    deletion_free(deletion);
}

/* A forgotten filter must not delete everything. */
static bool check_scope(const Request *request, Error *error)
{
    return request->id || request_parameter(request, "camera") ||
           request_parameter(request, "since") || request_parameter(request, "until") ||
           error_set(error, "say what to delete: give camera, since or until");
}

Reply deletion_request(const Request *request)
{
    Filter filter;
    Error error;
    if (!check_scope(request, &error) || !parameter_filter(request, &filter, &error))
        return bad_request(&error);
    Deletion *deletion = g_new(Deletion, 1);
    *deletion = (Deletion){request->exchange, {.id = g_strdup(request->id), .filter = filter}};
    if (store_submit(store_of(request), (StoreJob){JOB_ERASE, work, finish, .data = deletion}))
        return reply_later(request);
    deletion_free(deletion);
    return store_is_busy();
}
