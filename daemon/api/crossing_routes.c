#include "daemon/api/crossing_routes.h"

#include "daemon/api/store_query.h"
#include "daemon/store/crossings.h"

enum { MAX_ROWS = 100000 }; /* a year of ten lines that are crossed in every hour */

static Reply too_many_rows(void)
{
    return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request",
                       "that is over %d rows; narrow it with since, until or line", MAX_ROWS);
}

static Reply list_as_json(Database *database, StoreQuery *query)
{
    g_autoptr(GArray) list = crossings_by_hour(database, &query->filter, MAX_ROWS);
    return list ? reply_written(crossings_to_json(list)) : too_many_rows();
}

static Reply list_as_csv(Database *database, StoreQuery *query)
{
    g_autoptr(GArray) list = crossings_by_hour(database, &query->filter, MAX_ROWS);
    if (!list)
        return too_many_rows();
    return reply_with_header(reply_bytes("text/csv; charset=utf-8", crossings_to_csv(list)),
                             MHD_HTTP_HEADER_CONTENT_DISPOSITION,
                             "attachment; filename=\"crossings.csv\"");
}

static Reply send_filtered(const Request *request, StoreQuery query)
{
    Error error;
    return request_filter(request, &query.filter, &error) ? store_query_send(request, query)
                                                          : bad_request(&error);
}

Reply get_crossings(const Request *request)
{
    return send_filtered(request, (StoreQuery){list_as_json, .kind = JOB_READ_LATEST});
}

Reply get_crossings_csv(const Request *request)
{
    return send_filtered(request, (StoreQuery){list_as_csv, .kind = JOB_READ_LATEST});
}
