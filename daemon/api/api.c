#include "daemon/api/api.h"

#include <unistd.h>

#include "base/log.h"
#include "daemon/api/camera_routes.h"
#include "daemon/api/clip_routes.h"
#include "daemon/api/correction_routes.h"
#include "daemon/api/crossing_routes.h"
#include "daemon/api/deepstack.h"
#include "daemon/api/edit_routes.h"
#include "daemon/api/event_csv.h"
#include "daemon/api/event_routes.h"
#include "daemon/api/live_routes.h"
#include "daemon/api/probe_routes.h"
#include "daemon/api/system_routes.h"
#include "daemon/api/webhook_routes.h"
#include "daemon/http/server.h"
#include "daemon/http/token.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FILTERS "camera", "since", "until", "label", "min_confidence"
#define EVENT_FILTERS FILTERS, "zone", "false_positive", "under_way"
#define CROSSING_FILTERS "camera", "since", "until", "label", "line"
#define PAGING "limit", "cursor"
#define DEEPSTACK                                                                                  \
    .max_body = DEEPSTACK_MAX_BODY, .token_field = "api_key", .format_error = deepstack_format_error

const Route API_ROUTES[] = {
    {"GET", "/", get_page, .needs = ACCESS_NONE},
    {"GET", "/page/{name}", get_page_file, .needs = ACCESS_NONE},

    {"GET", "/healthz", get_health, .needs = ACCESS_NONE},
    {"GET", "/metrics", get_metrics, .needs = ACCESS_READ},
    {"GET", "/api/v1/openapi.json", get_description, .needs = ACCESS_READ},
    {"GET", "/api/v1/teacher", get_teacher, .needs = ACCESS_READ},
    {"GET", "/api/v1/reload", get_reload, .needs = ACCESS_READ},
    {"POST", "/api/v1/reload", post_reload, .needs = ACCESS_FULL},

    {"POST", "/api/v1/login", post_login, .needs = ACCESS_NONE},
    {"POST", "/api/v1/logout", post_logout, .needs = ACCESS_NONE},
    {"GET", "/api/v1/session", get_session, .needs = ACCESS_READ},

    {"GET", "/api/v1/cameras", get_cameras, .needs = ACCESS_READ},
    {"POST", "/api/v1/cameras", post_camera, .needs = ACCESS_FULL},
    {"GET", "/api/v1/cameras/{name}", get_camera, .needs = ACCESS_READ},
    {"PATCH", "/api/v1/cameras/{name}", patch_camera, .needs = ACCESS_FULL},
    {"DELETE", "/api/v1/cameras/{name}", delete_camera, .needs = ACCESS_FULL},
    {"GET", "/api/v1/cameras/{name}/settings", get_camera_settings, .needs = ACCESS_FULL},
    {"PATCH", "/api/v1/cameras/{name}/settings", patch_camera_settings, .needs = ACCESS_FULL},
    {"GET", "/api/v1/cameras/{name}/zones", get_zones, .needs = ACCESS_READ},
    {"PUT", "/api/v1/cameras/{name}/zones", put_zones, .needs = ACCESS_FULL},
    {"GET", "/api/v1/cameras/{name}/detections", get_newest_detections, .needs = ACCESS_READ},
    {"GET", "/api/v1/cameras/{name}/learner", get_updates, .needs = ACCESS_READ},
    {"POST", "/api/v1/cameras/{name}/learner/pause", post_pause, .needs = ACCESS_FULL},
    {"POST", "/api/v1/cameras/{name}/learner/resume", post_resume, .needs = ACCESS_FULL},
    {"POST", "/api/v1/cameras/{name}/learner/rollback", post_rollback, .needs = ACCESS_FULL},
    {"POST", "/api/v1/cameras/{name}/learner/reset", post_reset, .needs = ACCESS_FULL},
    {"GET", "/api/v1/cameras/{name}/learner/export", get_export, .needs = ACCESS_READ},
    {"GET", "/api/v1/cameras/{name}/corrections", get_corrections, .needs = ACCESS_READ},
    {"POST", "/api/v1/cameras/{name}/corrections", post_correction, .needs = ACCESS_FULL},
    {"DELETE", "/api/v1/cameras/{name}/corrections/{id}", delete_correction, .needs = ACCESS_FULL},

    {"POST", "/api/v1/test-picture", post_test_picture, .needs = ACCESS_FULL, KEYS("camera")},
    {"POST", "/api/v1/onvif/discover", post_onvif_discover, .needs = ACCESS_FULL},
    {"POST", "/api/v1/onvif/streams", post_onvif_streams, .needs = ACCESS_FULL},

    {"GET", "/api/v1/stream", get_event_stream, .needs = ACCESS_READ, KEYS("camera", "frames")},
    {"GET", "/api/v1/cameras/{name}/picture.jpg", get_picture, .needs = ACCESS_READ},
    {"GET", "/api/v1/cameras/{name}/stream.mjpeg", get_mjpeg, .needs = ACCESS_READ,
     .asks_for_basic = true},
    {"GET", "/api/v1/cameras/{name}/last.jpg", get_last_picture, .needs = ACCESS_READ},

    {"GET", "/api/v1/detections", get_detections, .needs = ACCESS_READ, KEYS(FILTERS, PAGING)},
    {"GET", "/api/v1/events", get_events, .needs = ACCESS_READ, KEYS(EVENT_FILTERS, PAGING)},
    {"DELETE", "/api/v1/events", delete_events, .needs = ACCESS_FULL, KEYS(EVENT_FILTERS)},
    {"GET", "/api/v1/events.csv", get_events_csv, .needs = ACCESS_READ, KEYS(EVENT_FILTERS)},
    /* Before {id}, which would take it. */
    {"GET", "/api/v1/events/counts", get_counts, .needs = ACCESS_READ, KEYS(EVENT_FILTERS)},
    {"GET", "/api/v1/events/{id}", get_event, .needs = ACCESS_READ},
    {"DELETE", "/api/v1/events/{id}", delete_events, .needs = ACCESS_FULL, KEYS(NULL)},
    {"GET", "/api/v1/events/{id}/snapshot.jpg", get_snapshot, .needs = ACCESS_READ,
     .takes_links = true},
    {"GET", "/api/v1/events/{id}/thumbnail.jpg", get_thumbnail, .needs = ACCESS_READ},
    {"GET", "/api/v1/events/{id}/clip", get_clip_facts, .needs = ACCESS_READ},
    {"GET", "/api/v1/events/{id}/clip.mp4", get_clip, .needs = ACCESS_READ, .takes_links = true},
    {"POST", "/api/v1/events/{id}/feedback", post_feedback, .needs = ACCESS_FULL},
    {"POST", "/api/v1/events/{id}/links", post_links, .needs = ACCESS_FULL},

    {"GET", "/api/v1/webhooks", get_webhooks, .needs = ACCESS_READ},
    {"POST", "/api/v1/webhooks", post_webhook, .needs = ACCESS_FULL},
    {"DELETE", "/api/v1/webhooks/{name}", delete_webhook, .needs = ACCESS_FULL},
    {"POST", "/api/v1/webhooks/{name}/test", post_webhook_test, .needs = ACCESS_FULL},

    {"GET", "/api/v1/crossings", get_crossings, .needs = ACCESS_READ, KEYS(CROSSING_FILTERS)},
    {"GET", "/api/v1/crossings.csv", get_crossings_csv, .needs = ACCESS_READ,
     KEYS(CROSSING_FILTERS)},

    {"POST", "/v1/vision/detection", post_detection, .needs = ACCESS_READ, DEEPSTACK},
    {"POST", "/v1/vision/{name}", post_other_model, .needs = ACCESS_READ, DEEPSTACK},
    {"POST", "/v1/vision/{name}/{id}", post_other_model, .needs = ACCESS_READ, DEEPSTACK},
    {0},
};

struct Api {
    HttpServer *server;
    char *address;
    ApiContext context;
    WorkQueue *preview_queue, *deepstack_queue;

    /* As at start-up. */
    char *listen;
    Tls tls;

    /* As last prepared. */
    Tokens tokens;
    bool tls_differs;
};

static bool open_server(Api *api, uv_loop_t *loop, const Config *config, Error *error)
{
    Endpoint endpoint;
    if (endpoint_parse(config->listen, &endpoint, error))
        api->server = http_start(loop, &endpoint, &api->tls, API_ROUTES, &api->context, error);
    if (!api->server)
        return config_locate_error(config, "http", "listen", error);
    g_autofree char *bound = endpoint_to_text(&endpoint);
    api->address = g_strconcat(api->tls.key ? "https://" : "http://", bound, NULL);
    api->listen = g_strdup(config->listen);
    return true;
}

static void destroy(Api *api)
{
    work_queue_free(api->preview_queue);
    work_queue_free(api->deepstack_queue);
    tokens_clear(&api->tokens);
    link_signer_clear(&api->context.signer);
    tls_clear(&api->tls);
    g_free(api->address);
    g_free(api->listen);
    g_free(api);
}

Api *api_start(ApiContext context, uv_async_t *wake, const Config *config, Error *error)
{
    Api *api = g_new0(Api, 1);
    api->preview_queue = work_queue_new("egret-clerk", PRIORITY_LOW, wake, error);
    if (api->preview_queue)
        api->deepstack_queue = work_queue_new("egret-clerk", PRIORITY_LOW, wake, error);
    if (!api->deepstack_queue || !tls_load(config, &api->tls, error) ||
        !open_server(api, wake->loop, config, error)) {
        destroy(api);
        return NULL;
    }
    context.picture_queue = api->preview_queue;
    context.previews =
        previews_new(context.bus, context.camera_set, api->preview_queue, wake->loop);
    context.sse = sse_new(context.bus, context.camera_set, wake->loop);
    context.metrics = metrics_new(context.bus, context.camera_set, context.teacher);
    context.deepstack = deepstack_new(api->deepstack_queue);
    context.probes = probes_new(wake);
    api->context = context;
    return api;
}

bool api_prepare(Api *api, const Config *config, Error *error)
{
    Tls tls;
    if (!tls_load(config, &tls, error))
        return false;
    api->tls_differs = !tls_equal(&tls, &api->tls);
    tls_clear(&tls);
    tokens_clear(&api->tokens);
    return tokens_obtain(config, &api->tokens, error);
}

bool api_commit(Api *api, const LoadedConfig *loaded)
{
    const Config *config = loaded->config;
    deepstack_configure(api->context.deepstack, loaded->teacher.network, config->deepstack_labels);
    api->context.config = config;
    link_signer_clear(&api->context.signer);
    api->context.signer = link_signer_copy(&(LinkSigner){
        config->public_url, api->tokens.link_key,
        .lifetime = (int64_t)(config->link_hours * G_TIME_SPAN_HOUR / G_TIME_SPAN_SECOND),
        .has_clips = config->clips.enabled});
    http_set_link_key(api->server, api->tokens.link_key);
    http_set_tokens(api->server, api->tokens.full, api->tokens.read);
    http_set_keyless_clients(api->server, config->deepstack_clients);
    return g_str_equal(config->listen, api->listen) && !api->tls_differs;
}

/* Browsers do not send what follows the #, so the token reaches no proxy's log. */
static void offer_login(const Api *api)
{
    g_autoptr(GString) address = g_string_new(api->address);
    g_string_replace(address, "//0.0.0.0:", "//127.0.0.1:", 1);
    g_string_replace(address, "//[::]:", "//[::1]:", 1);
    g_autofree char *token = g_uri_escape_string(api->tokens.full, NULL, false);
    log_line(LOG_INFO, "open %s/#token=%s", address->str, token);
}

void api_announce(const Api *api, const Config *config)
{
    g_autofree char *token_file = token_path(config);
    log_line(LOG_INFO, "listening on %s; the token is in %s", api->address, token_file);
    if (isatty(STDERR_FILENO))
        offer_login(api);
}

const char *api_address(const Api *api)
{
    return api->address;
}

const LinkSigner *api_link_signer(const Api *api)
{
    return &api->context.signer;
}

Previews *api_previews(const Api *api)
{
    return api->context.previews;
}

void api_poll(Api *api)
{
    work_queue_poll(api->preview_queue);
    work_queue_poll(api->deepstack_queue);
    probes_poll(api->context.probes);
}

void api_stop(Api *api)
{
    http_stop(api->server);
    probes_free(api->context.probes);
    previews_free(api->context.previews);
    sse_free(api->context.sse);
    metrics_free(api->context.metrics);
    deepstack_free(api->context.deepstack);
    destroy(api);
}
