#include "daemon/api/parameter.h"
#include "daemon/api/routes.h"

enum { DEFAULT_PAGE = 100, LARGEST_PAGE = 1000 };

static Reply get_past_detections(const Request *request)
{
    HistoryQuery query = HISTORY_EVERYTHING;
    query.camera = request_parameter(request, "camera");
    int64_t limit = DEFAULT_PAGE;
    Error error;
    if (!parameter_time(request, "since", &query.since, &error) ||
        !parameter_time(request, "until", &query.until, &error) ||
        !parameter_confidence(request, "min_confidence", &query.min_confidence, &error) ||
        !parameter_integer(request, "limit", LARGEST_PAGE, &limit, &error) ||
        !parameter_integer(request, "cursor", INT64_MAX, &query.cursor, &error))
        return bad_request(&error);

    const Sighting *page[LARGEST_PAGE];
    int64_t next;
    int count = history_find(herald_history(daemon_herald(request->context)), &query, page,
                             (int)limit, &next);
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, detection_to_json(&page[i]->stamp, &page[i]->detection));
    json_t *cursor = next ? json_sprintf("%" G_GINT64_FORMAT, next) : json_null();
    return reply_ok(json_pack("{so so}", "detections", list, "next", cursor));
}

const Route EVENT_ROUTES[] = {
    {"GET", "/api/v1/detections", get_past_detections, .needs = ACCESS_READ},
    {0},
};
