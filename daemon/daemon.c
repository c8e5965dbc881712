#include "daemon/daemon.h"

#include <systemd/sd-daemon.h>

#include "daemon/api.h"
#include "daemon/log.h"
#include "daemon/token.h"

/* Pings in each of systemd's watchdog periods. It advises two; a third forgives a slow reload. */
enum { PINGS_PER_PERIOD = 3 };

struct Daemon {
    const char *config_path;
    const char *const *sources;
    uv_loop_t loop;
    uv_timer_t watchdog;
    uv_async_t wake; /* every other thread's only way to the loop */

    /* Set by any thread before it sends `wake`, which merges sends and carries no reason. */
    atomic_bool stop_requested, reload_requested;

    char *listen; /* as configured at start-up */
    HttpServer *http;
    Fleet *fleet;
    Plan *plan; /* the one in force */
};

/* Takes the plan over. On failure nothing has changed. */
static bool follow_plan(Daemon *daemon, Plan *plan, ReloadSummary *summary, Error *error)
{
    g_autofree char *token = token_obtain(plan->config, error);
    if (!token || !fleet_apply(daemon->fleet, plan, summary, error)) {
        plan_free(plan);
        return false;
    }
    summary->needs_restart = !g_str_equal(plan->config->listen, daemon->listen);
    http_set_token(daemon->http, token);
    plan_free(daemon->plan);
    daemon->plan = plan;
    return true;
}

bool daemon_reload(Daemon *daemon, ReloadSummary *summary, Error *error)
{
    sd_notify(false, "RELOADING=1");
    Plan *plan = plan_make(daemon->config_path, daemon->sources, daemon->plan, error);
    bool reloaded = plan && follow_plan(daemon, plan, summary, error);
    if (reloaded)
        log_line(LOG_INFO, "reloaded: %d cameras added, %d removed, %d restarted, %d retuned",
                 summary->added, summary->removed, summary->restarted, summary->retuned);
    else
        log_line(LOG_ERR, "not reloaded, and the old settings stay: %s", error->message);
    if (reloaded && summary->needs_restart)
        log_line(LOG_WARNING, "the new listen address takes effect when egret restarts");
    sd_notify(false, "READY=1");
    return reloaded;
}

static void on_wake(uv_async_t *wake)
{
    Daemon *daemon = wake->data;
    if (atomic_load(&daemon->stop_requested)) {
        uv_stop(&daemon->loop);
        return;
    }
    if (atomic_exchange(&daemon->reload_requested, false))
        daemon_reload(daemon, &(ReloadSummary){0}, &(Error){""});
    fleet_poll(daemon->fleet);
}

static void on_watchdog(uv_timer_t *timer)
{
    if (fleet_is_healthy(daemon_fleet(timer->data)))
        sd_notify(false, "WATCHDOG=1");
}

static void announce(Daemon *daemon, const Endpoint *endpoint)
{
    g_autofree char *address = endpoint_to_text(endpoint);
    g_autofree char *token_file = token_path(daemon->plan->config);
    log_line(LOG_INFO, "listening on http://%s; the token is in %s", address, token_file);
    if (daemon->plan->config->camera_count == 0)
        log_line(LOG_WARNING, "there are no cameras; add a [camera NAME] section and reload");
    sd_notifyf(false, "READY=1\nSTATUS=Listening on %s", address);

    uint64_t microseconds;
    if (sd_watchdog_enabled(false, &microseconds) > 0) {
        uint64_t milliseconds = MAX(1, microseconds / 1000 / PINGS_PER_PERIOD);
        uv_timer_start(&daemon->watchdog, on_watchdog, 0, milliseconds);
    }
}

/* The port comes first, so that a second daemon stops before it writes or connects to anything. */
static bool open_services(Daemon *daemon, const Config *config, Endpoint *endpoint, Error *error)
{
    daemon->listen = g_strdup(config->listen);
    if (endpoint_parse(config->listen, endpoint, error))
        daemon->http = http_start(&daemon->loop, endpoint, API_ROUTES, daemon, error);
    if (!daemon->http)
        return config_blame(config, "http", "listen", error);
    daemon->fleet = fleet_new(&daemon->wake, error);
    return daemon->fleet != NULL;
}

static bool start(Daemon *daemon, Error *error)
{
    Plan *plan = plan_make(daemon->config_path, daemon->sources, NULL, error);
    Endpoint endpoint;
    if (!plan || !open_services(daemon, plan->config, &endpoint, error)) {
        plan_free(plan);
        return false;
    }
    if (!follow_plan(daemon, plan, &(ReloadSummary){0}, error))
        return false;
    announce(daemon, &endpoint);
    return true;
}

bool daemon_run(Daemon *daemon, Error *error)
{
    bool started = start(daemon, error);
    if (started) {
        uv_run(&daemon->loop, UV_RUN_DEFAULT);
        sd_notify(false, "STOPPING=1");
        log_line(LOG_INFO, "stopping");
    }
    g_clear_pointer(&daemon->http, http_stop);
    g_clear_pointer(&daemon->fleet, fleet_free);
    g_clear_pointer(&daemon->plan, plan_free);
    return started;
}

Daemon *daemon_new(const char *config_path, const char *const *sources, Error *error)
{
    Daemon *daemon = g_new0(Daemon, 1);
    daemon->config_path = config_path;
    daemon->sources = sources;
    int fault = uv_loop_init(&daemon->loop);
    if (fault) {
        error_set(error, "cannot start the event loop: %s", uv_strerror(fault));
        g_free(daemon);
        return NULL;
    }
    uv_async_init(&daemon->loop, &daemon->wake, on_wake);
    uv_timer_init(&daemon->loop, &daemon->watchdog);
    daemon->wake.data = daemon->watchdog.data = daemon;
    return daemon;
}

void daemon_free(Daemon *daemon)
{
    uv_close((uv_handle_t *)&daemon->watchdog, NULL);
    uv_close((uv_handle_t *)&daemon->wake, NULL);
    uv_run(&daemon->loop, UV_RUN_DEFAULT); /* until every handle has closed */
    uv_loop_close(&daemon->loop);
    g_free(daemon->listen);
    g_free(daemon);
}

void daemon_request_stop(Daemon *daemon)
{
    atomic_store(&daemon->stop_requested, true);
    uv_async_send(&daemon->wake);
}

void daemon_request_reload(Daemon *daemon)
{
    atomic_store(&daemon->reload_requested, true);
    uv_async_send(&daemon->wake);
}

Fleet *daemon_fleet(Daemon *daemon)
{
    return daemon->fleet;
}
