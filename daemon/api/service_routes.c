#include "daemon/api/routes.h"
#include "daemon/assets.h"

static Reply get_health(const Request *request)
{
    if (!fleet_is_healthy(fleet_of(request)))
        return reply_error(MHD_HTTP_SERVICE_UNAVAILABLE, "stuck",
                           "detection is making no progress");
    /* The fault's own words may name a path, and this route is open. */
    bool stores = !herald_fault(daemon_herald(request->context));
    return reply_ok(json_pack("{ss ss}", "status", "ok", "storage", stores ? "ok" : "failing"));
}

static Reply get_metrics(const Request *request)
{
    return reply_bytes(METRICS_TYPE, metrics_report(services_of(request)->metrics));
}

static Reply get_description(const Request *request G_GNUC_UNUSED)
{
    return reply_bytes("application/json", asset_find("openapi.json"));
}

static Reply post_reload(const Request *request)
{
    ReloadSummary summary;
    Error error;
    if (!daemon_reload(request->context, &summary, &error))
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_configuration", "%s", error.message);
    return reply_ok(reload_to_json(&summary));
}

const Route SERVICE_ROUTES[] = {
    {"GET", "/healthz", get_health, .needs = ACCESS_NONE},
    {"GET", "/metrics", get_metrics, .needs = ACCESS_READ},
    {"GET", "/api/v1/openapi.json", get_description, .needs = ACCESS_READ},
    {"POST", "/api/v1/reload", post_reload, .needs = ACCESS_FULL},
    {0},
};
