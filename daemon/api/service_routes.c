#include "daemon/api/service_routes.h"

#include "daemon/api/handler.h"
#include "daemon/assets.h"

Reply get_health(const Request *request)
{
    if (!fleet_is_healthy(fleet_of(request)))
        return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "stuck",
                           "detection is making no progress");
    /* The fault's own words may name a path, and this route is open. */
    bool stores = !herald_fault(daemon_herald(request->context));
    return reply_ok(json_pack("{ss ss}", "status", "ok", "storage", stores ? "ok" : "failing"));
}

Reply get_metrics(const Request *request)
{
    return reply_bytes(METRICS_TYPE, metrics_report(services_of(request)->metrics));
}

Reply get_description(const Request *request G_GNUC_UNUSED)
{
    return reply_bytes("application/json", asset_find("openapi.json"));
}

Reply post_reload(const Request *request)
{
    ReloadSummary summary;
    Error error;
    if (!daemon_reload(request->context, &summary, &error))
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_configuration", "%s", error.message);
    return reply_ok(reload_to_json(&summary));
}
