#include "daemon/api/request_util.h"

#include "config/number.h"
#include "proto/json.h"

const ApiContext *request_context(const Request *request)
{
    return request->context;
}

Store *request_store(const Request *request)
{
    return event_bus_store(request_context(request)->bus);
}

Camera *request_camera(const Request *request)
{
    return camera_set_find(request_context(request)->camera_set, request->name);
}

Reply no_such_camera(const Request *request)
{
    return reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no camera %s", request->name);
}

Reply not_stored(const Error *error)
{
    return reply_error(MHD_HTTP_INTERNAL_SERVER_ERROR, "not_stored", "nothing has changed: %s",
                       error->message);
}

Reply no_such_event(const char *id)
{
    return reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no event %s", id);
}

Reply store_is_busy(void)
{
    Reply reply = reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "busy",
                              "%d requests are waiting for storage already; try again shortly",
                              MAX_WAITING_JOBS);
    return reply_with_header(reply, MHD_HTTP_HEADER_RETRY_AFTER, "1");
}

Reply store_has_failed(const Error *error)
{
    return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "storage_failed", "%s", error->message);
}

bool request_integer(const Request *request, const char *key, int64_t min, int64_t max,
                     int64_t *number, Error *error)
{
    const char *text = request_parameter(request, key);
    return !text || number_parse_integer(text, min, max, number, error) ||
           error_prefix(error, "%s", key);
}

bool request_real(const Request *request, const char *key, double min, double max, double *number,
                  Error *error)
{
    const char *text = request_parameter(request, key);
    return !text || number_parse_real(text, min, max, number, error) ||
           error_prefix(error, "%s", key);
}

static bool parameter_time(const Request *request, const char *key, int64_t *time, Error *error)
{
    const char *text = request_parameter(request, key);
    return !text || time_from_text(text, time) ||
           error_set(error, "%s: expected a time such as 2030-01-31T18:00:00Z; write + as %%2B",
                     key);
}

json_t *cursor_to_json(const Cursor *cursor)
{
    return cursor ? json_sprintf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, cursor->time,
                                 cursor->number)
                  : json_null();
}

/* Moves `before` only to an earlier place. */
static bool parameter_cursor(const Request *request, Cursor *before, Error *error)
{
    const char *text = request_parameter(request, "cursor");
    if (!text)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, "-", 2);
    Cursor cursor;
    if (g_strv_length(parts) != 2 ||
        !number_parse_integer(parts[0], 0, INT64_MAX, &cursor.time, error) ||
        !number_parse_integer(parts[1], 1, INT64_MAX, &cursor.number, error))
        return error_set(error, "cursor: expected the \"next\" of the page before");
    if (cursor.time < before->time)
        *before = cursor;
    return true;
}

bool request_filter(const Request *request, QueryFilter *filter, Error *error)
{
    *filter = FILTER_EVERYTHING;
    int64_t marked = -1, under_way = 0;
    if (!request_integer(request, "false_positive", 0, 1, &marked, error) ||
        !request_integer(request, "under_way", 0, 1, &under_way, error) ||
        !parameter_time(request, "since", &filter->since, error) ||
        !parameter_time(request, "until", &filter->before.time, error) ||
        !request_real(request, "min_confidence", 0, 1, &filter->min_confidence, error) ||
        !parameter_cursor(request, &filter->before, error))
        return false;
    filter->camera = g_strdup(request_parameter(request, "camera"));
    filter->one_camera =
        filter->camera && config_find_camera(request_context(request)->config, filter->camera);
    if (marked >= 0)
        filter->mark = marked ? MARK_FALSE_POSITIVE : MARK_UNMARKED;
    filter->under_way = under_way;
    filter->label = g_strdup(request_parameter(request, "label"));
    filter->zone = g_strdup(request_parameter(request, "zone"));
    filter->line = g_strdup(request_parameter(request, "line"));
    return true;
}
