#include "daemon/api/routes.h"

const Route *const API_ROUTES[] = {SERVICE_ROUTES, CAMERA_ROUTES, EVENT_ROUTES,
                                   SESSION_ROUTES, PAGE_ROUTES,   NULL};

Fleet *fleet_of(const Request *request)
{
    return daemon_fleet(request->context);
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

Reply bad_request(const Error *error)
{
    return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "%s", error->message);
}
