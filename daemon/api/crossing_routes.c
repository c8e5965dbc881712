#include "daemon/api/crossing_routes.h"

#include "daemon/api/request_util.h"
#include "daemon/store/crossings.h"

enum { MAX_ROWS = 100000 }; /* a year of ten lines that are crossed in every hour */

typedef struct {
    Reply (*format)(const GArray *list);
    Exchange *exchange;
    QueryFilter filter;
    char *line;
    Reply reply;
} CrossingsQuery;

static Reply as_json(const GArray *list)
{
    return reply_written(crossings_to_json(list));
}

static Reply as_csv(const GArray *list)
{
    return reply_with_header(reply_bytes("text/csv; charset=utf-8", crossings_to_csv(list)),
                             MHD_HTTP_HEADER_CONTENT_DISPOSITION,
                             "attachment; filename=\"crossings.csv\"");
}

static bool read_crossings(Database *database, void *data)
{
    CrossingsQuery *query = data;
    g_autoptr(GArray) list = crossings_by_hour(database, &query->filter, query->line, MAX_ROWS);
    query->reply =
        list ? query->format(list)
             : reply_error(MHD_HTTP_BAD_REQUEST, "bad_request",
                           "that is over %d rows; narrow it with since, until or line", MAX_ROWS);
    return false;
}

static void crossings_query_free(CrossingsQuery *query)
{
    query_filter_clear(&query->filter);
    g_free(query->line);
    g_free(query);
}

static void answer(void *data, const Error *error)
{
    CrossingsQuery *query = data;
    if (error)
        reply_discard(query->reply);
    exchange_answer(query->exchange, error ? store_has_failed(error) : query->reply);
    crossings_query_free(query);
}

static Reply send_query(const Request *request, Reply (*format)(const GArray *list))
{
    QueryFilter filter;
    Error error;
    if (!request_filter(request, &filter, &error))
        return bad_request(&error);
    CrossingsQuery *query = g_new(CrossingsQuery, 1);
    *query = (CrossingsQuery){format, request->exchange, filter,
                              .line = g_strdup(request_parameter(request, "line"))};
    if (store_submit(request_store(request),
                     (StoreJob){JOB_READ_LATEST, read_crossings, answer, .data = query}))
        return reply_later(request);
    crossings_query_free(query);
    return store_is_busy();
}

Reply get_crossings(const Request *request)
{
    return send_query(request, as_json);
}

Reply get_crossings_csv(const Request *request)
{
    return send_query(request, as_csv);
}
