#include "daemon/api/event_routes.h"

#include "daemon/api/store_query.h"
#include "daemon/store/delete.h"
#include "media/image/draw.h"
#include "media/image/image.h"

enum {
    DEFAULT_PAGE = 100,
    MAX_PAGE = 1000,
    MAX_PATH_POINTS = 1000, /* points, which is about five minutes before it is thinned */
    LINE_PIXELS = 2,
    MAX_COUNTS = 50000, /* over a year of four busy cameras */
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

static Reply page_of(const char *key, json_t *list, const StoreQuery *query, bool more)
{
    json_t *next = cursor_to_json(more ? &query->filter.before : NULL);
    return reply_written(json_pack("{so so}", key, list, "next", next));
}

static Reply list_events(Database *database, StoreQuery *query)
{
    json_t *list = json_array();
    bool more = query_events(database, &query->filter, query->limit, add_event, list);
    return page_of("events", list, query, more);
}

static Reply list_detections(Database *database, StoreQuery *query)
{
    json_t *list = json_array();
    bool more = query_detections(database, &query->filter, query->limit, add_detection, list);
    return page_of("detections", list, query, more);
}

static Reply count_events(Database *database, StoreQuery *query)
{
    g_autoptr(GArray) counts = query_counts(database, &query->filter, MAX_COUNTS);
    if (!counts)
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request",
                           "that is over %d counts; narrow it with since, until or camera",
                           MAX_COUNTS);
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

static Reply show_event(Database *database, StoreQuery *query)
{
    json_auto_t *found = json_array();
    if (!query_event(database, query->id, add_event, found))
        return no_such_event(query->id);
    json_t *event = json_incref(json_array_get(found, 0));
    json_t *path = json_array();
    query_path(database, query->id, MAX_PATH_POINTS, add_point, path);
    json_object_set_new(event, "path", path);
    return reply_written(event);
}

static Reply no_picture_of(const char *id)
{
    return reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no picture of event %s", id);
}

static Reply show_picture(Database *database, const char *id, PictureKind kind)
{
    GBytes *jpeg = query_picture(database, id, kind);
    return jpeg ? reply_bytes("image/jpeg", jpeg) : no_picture_of(id);
}

static Reply show_snapshot(Database *database, StoreQuery *query)
{
    return show_picture(database, query->id, PICTURE_SNAPSHOT);
}

/* NULL if the picture cannot be decoded, or memory runs out. */
static GBytes *draw_box(const Event *event)
{
    Image *image = image_decode(event->snapshot.picture, INT64_MAX, &(Error){""});
    Outline outline = {event->snapshot.box, event->track, LINE_PIXELS};
    GBytes *jpeg = image && gst_init_check(NULL, NULL, NULL)
                       ? draw_to_jpeg(image_frame(image), &outline, 1)
                       : NULL;
    image_free(image);
    return jpeg;
}

static Reply show_snapshot_with_box(Database *database, StoreQuery *query)
{
    Event *event = query_whole_event(database, query->id);
    GBytes *jpeg = event && event->snapshot.picture ? draw_box(event) : NULL;
    event_release(event);
    return jpeg ? reply_bytes("image/jpeg", jpeg) : no_picture_of(query->id);
}

static Reply show_thumbnail(Database *database, StoreQuery *query)
{
    return show_picture(database, query->id, PICTURE_THUMBNAIL);
}

static Reply make_links(Database *database, StoreQuery *query)
{
    json_auto_t *found = json_array();
    if (!query_event(database, query->id, add_event, found))
        return no_such_event(query->id);
    if (!query->signer.public_url)
        return reply_error(MHD_HTTP_CONFLICT, "no_public_url",
                           "links need public_url under [http] in the configuration");
    bool has_snapshot = json_is_true(json_object_get(json_array_get(found, 0), "snapshot"));
    EventLinks links = event_links_make(&query->signer, query->id, has_snapshot);
    json_t *body = json_pack("{so so so}", "snapshot_url", text_or_null(links.snapshot), "clip_url",
                             text_or_null(links.clip), "expires",
                             time_to_json(links.expires * G_USEC_PER_SEC));
    event_links_clear(&links);
    return reply_ok(body);
}

/* ---- On the loop ---- */

static Reply send_search(const Request *request, StoreQuery query)
{
    int64_t limit = DEFAULT_PAGE;
    Error error;
    if (!request_integer(request, "limit", 1, MAX_PAGE, &limit, &error) ||
        !request_filter(request, &query.filter, &error))
        return bad_request(&error);
    query.limit = (int)limit;
    return store_query_send(request, query);
}

Reply get_events(const Request *request)
{
    return send_search(request, (StoreQuery){list_events, .kind = JOB_READ});
}

Reply get_detections(const Request *request)
{
    return send_search(request, (StoreQuery){list_detections, .kind = JOB_READ_LATEST});
}

Reply get_counts(const Request *request)
{
    return send_search(request, (StoreQuery){count_events, .kind = JOB_READ});
}

Reply get_event(const Request *request)
{
    return store_query_send(request, (StoreQuery){show_event, .kind = JOB_READ_LATEST});
}

Reply get_snapshot(const Request *request)
{
    int64_t boxes = 0;
    Error error;
    if (!request_integer(request, "boxes", 0, 1, &boxes, &error))
        return bad_request(&error);
    return store_query_send(
        request, (StoreQuery){boxes ? show_snapshot_with_box : show_snapshot, .kind = JOB_READ});
}

Reply get_thumbnail(const Request *request)
{
    return store_query_send(request, (StoreQuery){show_thumbnail, .kind = JOB_READ});
}

Reply post_links(const Request *request)
{
    LinkSigner signer = link_signer_copy(&request_context(request)->signer);
    return store_query_send(request, (StoreQuery){make_links, JOB_READ, .signer = signer});
}

/* ---- Deleting ---- */

typedef struct {
    Exchange *exchange;
    DeleteRequest request;
} DeleteJob;

static void deletion_free(DeleteJob *deletion)
{
    query_filter_clear(&deletion->request.filter);
    g_free(deletion->request.id);
    g_free(deletion);
}

static bool run_deletion(Database *database, void *data)
{
    DeleteJob *deletion = data;
    return delete_some(database, &deletion->request);
}

static Reply outcome(const DeleteRequest *request, const Error *error)
{
    if (error) {
        Error longer = *error;
        error_prefix(&longer, "the deletion may be incomplete, so repeat it");
        return store_has_failed(&longer);
    }
    if (request->id && request->deleted == 0)
        return no_such_event(request->id);
    return reply_ok(json_pack("{sI}", "deleted", (json_int_t)request->deleted));
}

static void finish_deletion(void *data, const Error *error)
{
    DeleteJob *deletion = data;
    exchange_answer(deletion->exchange, outcome(&deletion->request, error));
    deletion_free(deletion);
}

static bool is_narrowed(const QueryFilter *filter)
{
    return filter->camera || filter->label || filter->zone || filter->mark != MARK_ANY ||
           filter->min_confidence > 0 || filter->since != FILTER_EVERYTHING.since ||
           filter->before.time != FILTER_EVERYTHING.before.time;
}

Reply delete_events(const Request *request)
{
    QueryFilter filter;
    Error error;
    if (!request_filter(request, &filter, &error))
        return bad_request(&error);
    if (!request->id && !is_narrowed(&filter)) /* a forgotten filter must not delete everything */
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request",
                           "say what to delete: give camera, since, until or another filter");
    DeleteJob *deletion = g_new(DeleteJob, 1);
    *deletion = (DeleteJob){request->exchange, {.id = g_strdup(request->id), .filter = filter}};
    if (store_submit(request_store(request),
                     (StoreJob){JOB_DELETE, run_deletion, finish_deletion, .data = deletion}))
        return reply_later(request);
    deletion_free(deletion);
    return store_is_busy();
}
