#include "daemon/daemon.h"

#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "daemon/api/api.h"
#include "daemon/camera/capture.h"
#include "daemon/camera/teacher_service.h"
#include "daemon/http/token.h"
#include "daemon/mqtt/connection.h"
#include "daemon/mqtt/mqtt.h"
#include "daemon/util/dir_lock.h"
#include "daemon/webhook/sender.h"

/* Pings in each of systemd's watchdog periods. It advises two; a third forgives a busy machine. */
enum { PINGS_PER_PERIOD = 3 };

/* The part of the time for stopping that the last event messages get. */
static const double FLUSH_SHARE = 0.4;

enum { SLOW_RELOAD_MILLISECONDS = 5000 };

/* A configuration on its way into force. All zeros is none. */
typedef struct {
    LoadedConfig *loaded;
    DirLock *dir_lock;
    ViewRegistry *view_registry; /* NULL if the storage folder stays */
    bool failed;
    Error error;
} Pending;

typedef struct {
    ReloadDone done;
    void *data;
    SectionEdit *edit; /* NULL for a plain reload */
} ReloadWaiter;

struct Daemon {
    const ConfigArguments *arguments;
    int64_t grace;
    uv_loop_t loop;
    uv_timer_t watchdog, flush_timer, reload_timer;
    uv_async_t wake; /* every other thread's only way to the loop */

    /* Set by any thread before it sends `wake`, which merges sends and carries no reason. */
    atomic_bool stop_requested, reload_requested;

    EventBus *bus;
    Api *api;
    CameraSet *camera_set;
    TeacherService *teacher;
    Clips *clips;
    Mqtt *mqtt;
    WebhookSender *webhooks;
    WorkQueue *loader;
    bool reloading;
    Pending pending;
    GQueue waiters, next_waiters; /* for the reload under way, and for the one after it */
    GQueue edits;                 /* waiters that each get a reload of their own */
    SectionEdit *edit;            /* of the reload under way, or NULL */
    DirLock *dir_lock;
    LoadedConfig *loaded; /* the one in force */
    Error reload_error;   /* of the last reload; empty unless it failed */
};

/* Takes the configuration over. Accepts NULL. */
static LoadedConfig *load_files(Config *config, const LoadedConfig *previous, Error *error)
{
    if (config && tokens_check(config, error) && tls_check(config, error) &&
        connection_check_ca_file(config, error))
        return loaded_config_new(config, previous, error);
    config_free(config);
    return NULL;
}

LoadedConfig *daemon_load_config(const ConfigArguments *arguments, const LoadedConfig *previous,
                                 Error *error)
{
    return load_files(config_read(arguments, error), previous, error);
}

/* ---- Applying a configuration. On failure nothing has changed. ---- */

/* All that waits on the disk, but for the cameras' own folders. The loop changes nothing that this
 * uses while a reload is under way. */
static void prepare_files(Daemon *daemon)
{
    Pending *pending = &daemon->pending;
    const Config *config = pending->loaded->config;
    pending->dir_lock = dir_lock_take(config, daemon->dir_lock, &pending->error);
    pending->failed = !pending->dir_lock ||
                      !capture_reserve_files(config->camera_count, &pending->error) ||
                      !mqtt_prepare(daemon->mqtt, config, &pending->error) ||
                      !api_prepare(daemon->api, config, &pending->error);
    bool moved = !daemon->loaded || !g_str_equal(daemon->loaded->config->storage, config->storage);
    if (!pending->failed && moved)
        pending->view_registry = view_registry_read(config->storage);
}

static void apply_cameras(Daemon *daemon, ReloadDone done)
{
    Pending *pending = &daemon->pending;
    if (pending->failed ||
        !webhook_sender_prepare(daemon->webhooks, pending->loaded->config, &pending->error) ||
        !teacher_service_prepare(daemon->teacher, pending->loaded, &pending->error))
        done(daemon, NULL, &pending->error);
    else
        camera_set_apply(daemon->camera_set, pending->loaded,
                         g_steal_pointer(&pending->view_registry), done, daemon);
}

/* Once the cameras have it. False if some of it has to wait for a restart. */
static bool commit_pending(Daemon *daemon)
{
    const Config *config = daemon->pending.loaded->config;
    teacher_service_apply(daemon->teacher, daemon->pending.loaded);
    mqtt_apply(daemon->mqtt, config);
    event_bus_apply(daemon->bus, config);
    clips_apply(daemon->clips, config);
    bool whole = api_commit(daemon->api, daemon->pending.loaded);
    webhook_sender_apply(daemon->webhooks, config, api_link_signer(daemon->api));
    dir_lock_free(daemon->dir_lock);
    daemon->dir_lock = g_steal_pointer(&daemon->pending.dir_lock);
    loaded_config_free(daemon->loaded);
    daemon->loaded = g_steal_pointer(&daemon->pending.loaded);
    event_bus_publish_change(daemon->bus, NULL);
    return whole;
}

static void clear_pending(Pending *pending)
{
    view_registry_free(pending->view_registry);
    dir_lock_free(pending->dir_lock);
    loaded_config_free(pending->loaded);
    *pending = (Pending){0};
}

/* ---- Reloading ---- */

static const Error STOPPING = {"egret is stopping"};

static void answer_waiters(GQueue *waiters, const ReloadSummary *summary, const Error *error)
{
    for (ReloadWaiter *waiter; (waiter = g_queue_pop_head(waiters)); g_free(waiter))
        waiter->done(waiter->data, summary, error);
}

static void end_reload(void *data, const ReloadSummary *cameras, const Error *error)
{
    Daemon *daemon = data;
    ReloadSummary summary = error ? (ReloadSummary){0} : *cameras;
    if (error && daemon->edit) {
        log_line(LOG_INFO, "a change of a %s was refused: %s", daemon->edit->kind, error->message);
    } else if (error) {
        daemon->reload_error = *error;
        log_line(LOG_ERR, "not reloaded, and the old settings stay: %s", error->message);
    } else {
        daemon->reload_error = (Error){""};
        summary.needs_restart = !commit_pending(daemon);
        log_line(LOG_INFO, "reloaded: %d cameras added, %d removed, %d restarted, %d retuned",
                 summary.added, summary.removed, summary.restarted, summary.retuned);
    }
    if (summary.needs_restart)
        log_line(LOG_WARNING,
                 "the new listen address or TLS setting takes effect when egret restarts");
    if (!atomic_load(&daemon->stop_requested))
        sd_notify(false, "READY=1");
    answer_waiters(&daemon->waiters, error ? NULL : &summary, error);
    clear_pending(&daemon->pending);
    uv_timer_stop(&daemon->reload_timer);
    daemon->reloading = false;
    uv_async_send(&daemon->wake); /* another may have been asked for */
}

static void load(void *data)
{
    Daemon *daemon = data;
    Pending *pending = &daemon->pending;
    Config *config = config_read_edited(daemon->arguments, daemon->edit, &pending->error);
    pending->loaded = load_files(config, daemon->loaded, &pending->error);
    pending->failed = !pending->loaded;
    if (pending->loaded)
        prepare_files(daemon);
    if (daemon->edit && !pending->failed)
        pending->failed = daemon->edit->write_failed =
            !added_write(config->storage, config->added, &pending->error);
}

static void finish_loading(void *data)
{
    Daemon *daemon = data;
    if (atomic_load(&daemon->stop_requested))
        end_reload(daemon, NULL, &STOPPING);
    else
        apply_cameras(daemon, end_reload);
}

static void on_slow_reload(uv_timer_t *timer G_GNUC_UNUSED)
{
    log_line(LOG_WARNING,
             "the reload is still waiting, perhaps for a disk; the old settings hold meanwhile");
}

/* For these waiters, which it takes over. */
static void begin_reload(Daemon *daemon, GQueue *waiters, SectionEdit *edit)
{
    sd_notify(false, "RELOADING=1");
    daemon->reloading = true;
    daemon->edit = edit;
    daemon->waiters = *waiters;
    g_queue_init(waiters);
    uv_timer_start(&daemon->reload_timer, on_slow_reload, SLOW_RELOAD_MILLISECONDS, 0);
    work_queue_send(daemon->loader, (Job){load, finish_loading, daemon});
}

static void begin_next_reload(Daemon *daemon)
{
    if (atomic_exchange(&daemon->reload_requested, false)) {
        begin_reload(daemon, &daemon->next_waiters, NULL);
    } else if (daemon->edits.length > 0) {
        ReloadWaiter *waiter = g_queue_pop_head(&daemon->edits);
        GQueue alone = G_QUEUE_INIT;
        g_queue_push_tail(&alone, waiter);
        begin_reload(daemon, &alone, waiter->edit);
    }
}

static void edit_section(void *data, SectionEdit *edit, ReloadDone done, void *done_data)
{
    Daemon *daemon = data;
    g_queue_push_tail(&daemon->edits,
                      g_memdup2(&(ReloadWaiter){done, done_data, edit}, sizeof(ReloadWaiter)));
    uv_async_send(&daemon->wake);
}

static void reload(void *data, ReloadDone done, void *done_data)
{
    Daemon *daemon = data;
    g_queue_push_tail(&daemon->next_waiters,
                      g_memdup2(&(ReloadWaiter){done, done_data, NULL}, sizeof(ReloadWaiter)));
    daemon_request_reload(daemon);
}

/* ---- Running ---- */

static void on_wake(uv_async_t *wake)
{
    Daemon *daemon = wake->data;
    if (atomic_load(&daemon->stop_requested)) {
        uv_stop(&daemon->loop);
        return;
    }
    if (!daemon->reloading)
        begin_next_reload(daemon);
    work_queue_poll(daemon->loader);
    camera_set_poll(daemon->camera_set);
    teacher_service_poll(daemon->teacher);
    event_bus_poll(daemon->bus);
    clips_poll(daemon->clips);
    webhook_sender_poll(daemon->webhooks);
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
        log_line(LOG_WARNING, "there are no cameras yet; add one in the web page");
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
    daemon->loader = work_queue_new("egret-loader", PRIORITY_NORMAL, &daemon->wake, error);
    if (daemon->loader)
        daemon->camera_set = camera_set_new(daemon->bus, &daemon->wake, error);
    if (daemon->camera_set)
        daemon->clips = clips_new(daemon->bus, daemon->camera_set, &daemon->wake, error);
    daemon->teacher = teacher_service_new(daemon->camera_set, &daemon->wake);
    daemon->webhooks =
        webhook_sender_new(daemon->bus, daemon->camera_set, daemon->clips, &daemon->wake);
    ApiContext context = {daemon->camera_set,
                          daemon->bus,
                          reload,
                          .edit = edit_section,
                          .reload_data = daemon,
                          .teacher = daemon->teacher,
                          .webhooks = daemon->webhooks,
                          .clips = daemon->clips,
                          .reload_error = &daemon->reload_error};
    if (daemon->clips)
        daemon->api = api_start(context, &daemon->wake, config, error);
    if (daemon->api)
        daemon->mqtt =
            mqtt_new(&daemon->loop, daemon->bus, daemon->camera_set, api_previews(daemon->api));
    return daemon->api != NULL;
}

static void end_start(void *data, const ReloadSummary *summary G_GNUC_UNUSED, const Error *error)
{
    Daemon *daemon = data;
    if (!error)
        commit_pending(daemon);
    else if (error != &daemon->pending.error)
        daemon->pending.error = *error;
}

/* Waits on the disk, since there is nothing yet to hold up. */
static bool start(Daemon *daemon, Error *error)
{
    LoadedConfig *loaded = daemon_load_config(daemon->arguments, NULL, error);
    if (!loaded || !open_services(daemon, loaded->config, error)) {
        loaded_config_free(loaded);
        return false;
    }
    daemon->pending.loaded = loaded;
    prepare_files(daemon);
    apply_cameras(daemon, end_start);
    camera_set_wait(daemon->camera_set);
    *error = daemon->pending.error;
    clear_pending(&daemon->pending);
    if (!daemon->loaded)
        return false;
    announce(daemon);
    return true;
}

static void on_flush_timer(uv_timer_t *timer)
{
    uv_stop(timer->loop); /* or this turn would go on to wait for something else */
}

/* Gives the last event messages a moment to get out, and closes MQTT. */
static void flush_messages(Daemon *daemon)
{
    int64_t wait = (int64_t)(FLUSH_SHARE * (double)daemon->grace);
    webhook_sender_stop(daemon->webhooks, g_get_monotonic_time() + wait);
    uv_update_time(&daemon->loop);
    uv_timer_start(&daemon->flush_timer, on_flush_timer, (uint64_t)(wait / G_TIME_SPAN_MILLISECOND),
                   0);
    while (uv_is_active((uv_handle_t *)&daemon->flush_timer) && mqtt_is_busy(daemon->mqtt))
        uv_run(&daemon->loop, UV_RUN_ONCE);
    mqtt_disconnect(daemon->mqtt);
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
    g_clear_pointer(&daemon->loader, work_queue_free);
    answer_waiters(&daemon->next_waiters, NULL, &STOPPING);
    answer_waiters(&daemon->edits, NULL, &STOPPING);
    g_clear_pointer(&daemon->mqtt, mqtt_free);
    g_clear_pointer(&daemon->clips, clips_free);
    g_clear_pointer(&daemon->api, api_stop);
    g_clear_pointer(&daemon->webhooks, webhook_sender_free);
    g_clear_pointer(&daemon->camera_set, camera_set_free);
    g_clear_pointer(&daemon->bus, event_bus_free);
    g_clear_pointer(&daemon->dir_lock, dir_lock_free);
    g_clear_pointer(&daemon->teacher, teacher_service_free); /* last, since it may hang */
    g_clear_pointer(&daemon->loaded, loaded_config_free);
    return started;
}

Daemon *daemon_new(const ConfigArguments *arguments, int64_t grace, Error *error)
{
    Daemon *daemon = g_new0(Daemon, 1);
    daemon->arguments = arguments;
    daemon->grace = grace;
    int cause = uv_loop_init(&daemon->loop);
    if (cause) {
        error_set(error, "cannot start the event loop: %s", uv_strerror(cause));
        g_free(daemon);
        return NULL;
    }
    uv_async_init(&daemon->loop, &daemon->wake, on_wake);
    uv_timer_init(&daemon->loop, &daemon->watchdog);
    uv_timer_init(&daemon->loop, &daemon->flush_timer);
    uv_timer_init(&daemon->loop, &daemon->reload_timer);
    daemon->wake.data = daemon->watchdog.data = daemon;
    return daemon;
}

void daemon_free(Daemon *daemon)
{
    uv_close((uv_handle_t *)&daemon->watchdog, NULL);
    uv_close((uv_handle_t *)&daemon->flush_timer, NULL);
    uv_close((uv_handle_t *)&daemon->reload_timer, NULL);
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
