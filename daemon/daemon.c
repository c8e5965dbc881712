#include "daemon/daemon.h"

#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "config/reader.h"
#include "daemon/api/api.h"
#include "daemon/http/token.h"
#include "daemon/mqtt/connection.h"
#include "daemon/mqtt/mqtt.h"
#include "daemon/util/dir_lock.h"
#include "daemon/webhook/sender.h"

/* Pings in each of systemd's watchdog periods. It advises two; a third forgives a slow reload. */
enum { PINGS_PER_PERIOD = 3 };

/* For the last event messages: less than half of what the daemon has for stopping. */
enum { FLUSH_MILLISECONDS = 600 };

struct Daemon {
    const char *config_path;
    const char *const *sources;
    uv_loop_t loop;
    uv_timer_t watchdog, flush_timer;
    uv_async_t wake; /* every other thread's only way to the loop */

    /* Set by any thread before it sends `wake`, which merges sends and carries no reason. */
    atomic_bool stop_requested, reload_requested;

    EventBus *bus;
    Api *api;
    CameraSet *camera_set;
    Mqtt *mqtt;
    WebhookSender *webhooks; /* NULL until there has been a webhook */
    DirLock *dir_lock;
    LoadedConfig *loaded; /* the one in force */
    Error reload_error;   /* of the last reload; empty unless it failed */
};

LoadedConfig *daemon_load_config(const char *path, const char *const *sources,
                                 const LoadedConfig *previous, Error *error)
{
    Config *config = config_read(path, sources, error);
    if (config && tokens_check(config, error) && tls_check(config, error) &&
        connection_check_ca_file(config, error))
        return loaded_config_new(config, previous, error);
    config_free(config);
    return NULL;
}

static bool prepare_webhooks(Daemon *daemon, const Config *config, Error *error)
{
    if (config->webhook_count > 0 && !daemon->webhooks)
        daemon->webhooks = webhook_sender_new(daemon->bus, error);
    return config->webhook_count == 0 || daemon->webhooks;
}

/* Takes the configuration over. On failure nothing has changed. */
static bool apply_config(Daemon *daemon, LoadedConfig *loaded, ReloadSummary *summary, Error *error)
{
    DirLock *dir_lock = dir_lock_take(loaded->config, daemon->dir_lock, error);
    if (!dir_lock || !prepare_webhooks(daemon, loaded->config, error) ||
        !mqtt_prepare(daemon->mqtt, loaded->config, error) ||
        !api_prepare(daemon->api, loaded->config, error) ||
        !camera_set_apply(daemon->camera_set, loaded, summary, error)) {
        dir_lock_free(dir_lock);
        loaded_config_free(loaded);
        return false;
    }
    if (daemon->webhooks)
        webhook_sender_apply(daemon->webhooks, loaded->config, daemon->camera_set);
    mqtt_apply(daemon->mqtt, loaded->config);
    event_bus_apply(daemon->bus, loaded->config);
    summary->needs_restart = !api_commit(daemon->api, loaded->config);
    dir_lock_free(daemon->dir_lock);
    daemon->dir_lock = dir_lock;
    loaded_config_free(daemon->loaded);
    daemon->loaded = loaded;
    event_bus_publish_change(daemon->bus, NULL);
    return true;
}

/* Reads the configuration again and logs the result. On failure nothing has changed. */
static bool reload(void *data, ReloadSummary *summary, Error *error)
{
    Daemon *daemon = data;
    if (atomic_load(
            &daemon->stop_requested)) /* the API answers while the last event messages go out */
        return error_set(error, "egret is stopping");
    sd_notify(false, "RELOADING=1");
    LoadedConfig *loaded =
        daemon_load_config(daemon->config_path, daemon->sources, daemon->loaded, error);
    bool reloaded = loaded && apply_config(daemon, loaded, summary, error);
    daemon->reload_error = reloaded ? (Error){""} : *error;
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
        reload(daemon, &(ReloadSummary){0}, &(Error){""});
    camera_set_poll(daemon->camera_set);
    event_bus_poll(daemon->bus);
    api_poll(daemon->api);
}

static void on_watchdog(uv_timer_t *timer)
{
    if (camera_set_is_healthy(((Daemon *)timer->data)->camera_set))
        sd_notify(false, "WATCHDOG=1");
}

static void announce(Daemon *daemon)
{
    api_announce(daemon->api, daemon->loaded->config);
    if (daemon->loaded->config->camera_count == 0)
        log_line(LOG_WARNING, "there are no cameras; add a [camera NAME] section and reload");
    sd_notifyf(false, "READY=1\nSTATUS=Listening on %s", api_address(daemon->api));

    uint64_t microseconds;
    if (sd_watchdog_enabled(false, &microseconds) > 0) {
        uint64_t milliseconds = MAX(1, microseconds / 1000 / PINGS_PER_PERIOD);
        uv_timer_start(&daemon->watchdog, on_watchdog, 0, milliseconds);
    }
}

/* Takes the port, so that a second daemon stops before it writes or connects to anything. */
static bool open_services(Daemon *daemon, const Config *config, Error *error)
{
    daemon->camera_set = camera_set_new(daemon->bus, &daemon->wake, error);
    ApiContext context = {daemon->camera_set, daemon->bus, reload, .reload_data = daemon,
                          .reload_error = &daemon->reload_error};
    if (daemon->camera_set)
        daemon->api = api_start(context, &daemon->wake, config, error);
    if (daemon->api)
        daemon->mqtt = mqtt_new(&daemon->loop, daemon->bus, daemon->camera_set);
    return daemon->api != NULL;
}

static bool start(Daemon *daemon, Error *error)
{
    LoadedConfig *loaded = daemon_load_config(daemon->config_path, daemon->sources, NULL, error);
    if (!loaded || !open_services(daemon, loaded->config, error)) {
        loaded_config_free(loaded);
        return false;
    }
    if (!apply_config(daemon, loaded, &(ReloadSummary){0}, error))
        return false;
    announce(daemon);
    return true;
}

static void on_flush_timer(uv_timer_t *timer)
{
    uv_stop(timer->loop); /* or this turn would go on to wait for something else */
}

/* Gives the last event messages a moment to get out, and closes MQTT and the webhooks. */
static void flush_messages(Daemon *daemon)
{
    if (daemon->webhooks)
        webhook_sender_stop(daemon->webhooks,
                            g_get_monotonic_time() + FLUSH_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    uv_update_time(&daemon->loop);
    uv_timer_start(&daemon->flush_timer, on_flush_timer, FLUSH_MILLISECONDS, 0);
    while (uv_is_active((uv_handle_t *)&daemon->flush_timer) && mqtt_is_busy(daemon->mqtt))
        uv_run(&daemon->loop, UV_RUN_ONCE);
    g_clear_pointer(&daemon->mqtt, mqtt_free);
    g_clear_pointer(&daemon->webhooks, webhook_sender_free);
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
    /* Events end and are published before anything waits on a camera or the disk. */
    if (daemon->api) {
        camera_set_end_events(daemon->camera_set);
        event_bus_finish(daemon->bus);
        flush_messages(daemon);
        camera_set_stop(daemon->camera_set);
    }
    g_clear_pointer(&daemon->api, api_stop);
    g_clear_pointer(&daemon->camera_set, camera_set_free);
    g_clear_pointer(&daemon->bus, event_bus_free);
    g_clear_pointer(&daemon->dir_lock, dir_lock_free);
    g_clear_pointer(&daemon->loaded, loaded_config_free);
    return started;
}

Daemon *daemon_new(const char *config_path, const char *const *sources, Error *error)
{
    Daemon *daemon = g_new0(Daemon, 1);
    daemon->config_path = config_path;
    daemon->sources = sources;
    int cause = uv_loop_init(&daemon->loop);
    if (cause) {
        error_set(error, "cannot start the event loop: %s", uv_strerror(cause));
        g_free(daemon);
        return NULL;
    }
    uv_async_init(&daemon->loop, &daemon->wake, on_wake);
    uv_timer_init(&daemon->loop, &daemon->watchdog);
    uv_timer_init(&daemon->loop, &daemon->flush_timer);
    daemon->wake.data = daemon->watchdog.data = daemon;
    return daemon;
}

void daemon_free(Daemon *daemon)
{
    uv_close((uv_handle_t *)&daemon->watchdog, NULL);
    uv_close((uv_handle_t *)&daemon->flush_timer, NULL);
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
