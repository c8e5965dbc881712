#include "daemon/api/event_routes.h"

#include "daemon/api/handler.h"
#include "daemon/api/inquiry.h"
#include "daemon/api/parameter.h"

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

static Reply page_of(const char *key, json_t *list, const Inquiry *inquiry, bool more)
{
    json_t *next = cursor_to_json(more ? &inquiry->filter.before : NULL);
    return reply_written(json_pack("{so so}", key, list, "next", next));
}

static Reply list_events(Database *database, Inquiry *inquiry)
{
    json_t *list = json_array();
    bool more = search_events(database, &inquiry->filter, inquiry->limit, add_event, list);
    return page_of("events", list, inquiry, more);
}

static Reply list_detections(Database *database, Inquiry *inquiry)
{
    json_t *list = json_array();
    bool more = search_detections(database, &inquiry->filter, inquiry->limit, add_detection, list);
    return page_of("detections", list, inquiry, more);
}

static Reply count_events(Database *database, Inquiry *inquiry)
{
    g_autoptr(GArray) counts = search_counts(database, &inquiry->filter, MOST_COUNTS);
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

static Reply show_event(Database *database, Inquiry *inquiry)
{
    json_auto_t *found = json_array();
    if (!search_event(database, inquiry->id, add_event, found))
        return no_such_event(inquiry->id);
    json_t *event = json_incref(json_array_get(found, 0));
    json_t *path = json_array();
    search_path(database, inquiry->id, LONGEST_PATH, add_point, path);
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

static Reply show_snapshot(Database *database, Inquiry *inquiry)
{
    return show_picture(database, inquiry->id, PICTURE_SNAPSHOT);
}

static Reply show_thumbnail(Database *database, Inquiry *inquiry)
{
    return show_picture(database, inquiry->id, PICTURE_THUMBNAIL);
}

/* ---- On the loop ---- */

static Reply search(const Request *request, Inquiry inquiry)
{
    int64_t limit = DEFAULT_PAGE;
    Error error;
    if (!parameter_integer(request, "limit", 1, LARGEST_PAGE, &limit, &error) ||
        !parameter_filter(request, &inquiry.filter, &error))
        return bad_request(&error);
    inquiry.limit = (int)limit;
    return inquiry_send(request, inquiry);
}

Reply get_events(const Request *request)
{
    return search(request, (Inquiry){list_events, .kind = JOB_READ});
}

Reply get_detections(const Request *request)
{
    return search(request, (Inquiry){list_detections, .kind = JOB_READ_LATEST});
}

Reply get_counts(const Request *request)
{
    return search(request, (Inquiry){count_events, .kind = JOB_READ});
}

Reply get_event(const Request *request)
{
    return inquiry_send(request, (Inquiry){show_event, .kind = JOB_READ_LATEST});
}

Reply get_snapshot(const Request *request)
{
    return inquiry_send(request, (Inquiry){show_snapshot, .kind = JOB_READ});
}

Reply get_thumbnail(const Request *request)
{
    return inquiry_send(request, (Inquiry){show_thumbnail, .kind = JOB_READ});
}
