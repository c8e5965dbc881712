#include "daemon/daemon.h"

#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "daemon/alerts.h"
#include "daemon/api/api.h"
#include "daemon/util/dir_lock.h"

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

    EventBus *bus;
    Api *api;
    CameraSet *camera_set;
    Alerts *alerts;
    DirLock *dir_lock;
    LoadedConfig *plan; /* the one in force */
};

/* Takes the plan over. On failure nothing has changed. */
static bool follow_plan(Daemon *daemon, LoadedConfig *plan, ReloadSummary *summary, Error *error)
{
    DirLock *dir_lock = dir_lock_take(plan->config, daemon->dir_lock, error);
    if (!dir_lock || !alerts_prepare(daemon->alerts, plan->config, error) ||
        !api_prepare(daemon->api, plan->config, error) ||
        !camera_set_apply(daemon->camera_set, plan, summary, error)) {
        dir_lock_free(dir_lock);
        loaded_config_free(plan);
        return false;
    }
    alerts_apply(daemon->alerts, plan->config);
    event_bus_apply(daemon->bus, plan->config);
    summary->needs_restart = !api_commit(daemon->api, plan->config);
    dir_lock_free(daemon->dir_lock);
    daemon->dir_lock = dir_lock;
    loaded_config_free(daemon->plan);
    daemon->plan = plan;
    event_bus_publish_change(daemon->bus, NULL);
    return true;
}

bool daemon_reload(Daemon *daemon, ReloadSummary *summary, Error *error)
{
    if (atomic_load(&daemon->stop_requested)) /* the API answers while the last alerts go out */
        return error_set(error, "egret is stopping");
    sd_notify(false, "RELOADING=1");
    LoadedConfig *plan =
        loaded_config_new(daemon->config_path, daemon->sources, daemon->plan, error);
    bool reloaded = plan && follow_plan(daemon, plan, summary, error);
    if (reloaded)
        log_line(LOG_INFO, "reloaded: %d cameras added, %d removed, %d restarted, %d retuned",
                 summary->added, summary->removed, summary->restarted, summary->retuned);
    else
        log_line(LOG_ERR, "not reloaded, and the old settings stay: %s", error->message);
    if (reloaded && summary->needs_restart)
        log_line(LOG_WARNING,
                 "the new listen address or TLS setting takes effect when egret restarts");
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
    camera_set_poll(daemon->camera_set);
    event_bus_poll(daemon->bus);
    api_poll(daemon->api);
}

static void on_watchdog(uv_timer_t *timer)
{
    if (camera_set_is_healthy(daemon_camera_set(timer->data)))
        sd_notify(false, "WATCHDOG=1");
}

static void announce(Daemon *daemon)
{
    api_announce(daemon->api, daemon->plan->config);
    if (daemon->plan->config->camera_count == 0)
        log_line(LOG_WARNING, "there are no cameras; add a [camera NAME] section and reload");
    sd_notifyf(false, "READY=1\nSTATUS=Listening on %s", api_address(daemon->api));

    uint64_t microseconds;
    if (sd_watchdog_enabled(false, &microseconds) > 0) {
        uint64_t milliseconds = MAX(1, microseconds / 1000 / PINGS_PER_PERIOD);
        uv_timer_start(&daemon->watchdog, on_watchdog, 0, milliseconds);
    }
}

/* The port comes first, so that a second daemon stops before it writes or connects to anything. */
static bool open_services(Daemon *daemon, const Config *config, Error *error)
{
    daemon->api = api_start(daemon, &daemon->wake, config, error);
    if (daemon->api)
        daemon->camera_set = camera_set_new(daemon->bus, &daemon->wake, error);
    if (daemon->camera_set)
        daemon->alerts = alerts_new(&daemon->loop, daemon->bus, daemon->camera_set);
    return daemon->camera_set != NULL;
}

static bool start(Daemon *daemon, Error *error)
{
    LoadedConfig *plan = loaded_config_new(daemon->config_path, daemon->sources, NULL, error);
    if (!plan || !open_services(daemon, plan->config, error)) {
        loaded_config_free(plan);
        return false;
    }
    if (!follow_plan(daemon, plan, &(ReloadSummary){0}, error))
        return false;
    announce(daemon);
    return true;
}

bool daemon_run(Daemon *daemon, Error *error)
{
    daemon->bus = event_bus_new(&daemon->wake);
    bool started = start(daemon, error);
    if (started) {
        uv_run(&daemon->loop, UV_RUN_DEFAULT);
        sd_notify(false, "STOPPING=1");
        log_line(LOG_INFO, "stopping");
    }
    /* Events end and are told of before anything waits on a camera or the disk. */
    if (daemon->camera_set) {
        camera_set_end_events(daemon->camera_set);
        event_bus_finish(daemon->bus);
        g_clear_pointer(&daemon->alerts, alerts_stop);
        camera_set_stop(daemon->camera_set);
    }
    g_clear_pointer(&daemon->api, api_stop);
    g_clear_pointer(&daemon->camera_set, camera_set_free);
    g_clear_pointer(&daemon->bus, event_bus_free);
    g_clear_pointer(&daemon->dir_lock, dir_lock_free);
    g_clear_pointer(&daemon->plan, loaded_config_free);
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

CameraSet *daemon_camera_set(Daemon *daemon)
{
    return daemon->camera_set;
}

EventBus *daemon_event_bus(Daemon *daemon)
{
    return daemon->bus;
}

Api *daemon_api(Daemon *daemon)
{
    return daemon->api;
}

const Config *daemon_config(Daemon *daemon)
{
    return daemon->plan->config;
}
