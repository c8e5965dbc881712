#include "daemon/camera/camera_set.h"

#include "base/log.h"

enum {
    STUCK_SECONDS = 20, /* on one frame; far beyond the slowest scan */

    /* Microseconds between the starts of cameras. Connecting and a first frame cost several times
     * what later frames do. It divides no usual frame period, so that files play out of phase. */
    START_GAP = 47000,
};

struct CameraSet {
    uv_async_t *wake;
    AnalysisPool *pool;
    WorkQueue *work_queue, *encoder, *learner;
    EventBus *bus;
    GPtrArray *cameras;
    GPtrArray *stopping; /* stopped, but a thread may still be inside */
    LearnerJob job;
    Camera *updating; /* whose job that is; NULL while the learner has none */
    int64_t turns;
    double cpu_budget;  /* the share of one core that updates may take */
    int64_t idle_until; /* monotonic microseconds */
    bool warned_behind;
};

CameraSet *camera_set_new(EventBus *bus, uv_async_t *wake, Error *error)
{
    CameraSet *set = g_new0(CameraSet, 1);
    set->wake = wake;
    set->bus = bus;
    set->cameras = g_ptr_array_new();
    set->stopping = g_ptr_array_new();
    set->pool = analysis_pool_new((int)uv_available_parallelism(), error);
    if (set->pool)
        set->work_queue = work_queue_new("egret-clerk", PRIORITY_NORMAL, wake, error);
    if (set->work_queue)
        set->encoder = work_queue_new("egret-snapshots", PRIORITY_NORMAL, wake, error);
    if (set->encoder)
        set->learner = work_queue_new("egret-learner", PRIORITY_LOW, wake, error);
    if (set->learner)
        return set;
    camera_set_free(set);
    return NULL;
}

/* Consumes the list, and stops those of its cameras that are not in the set. */
static void stop_removed(CameraSet *set, GPtrArray *cameras)
{
    for (guint i = 0; i < cameras->len; i++) {
        Camera *camera = cameras->pdata[i];
        if (g_ptr_array_find(set->cameras, camera, NULL))
            continue;
        camera_stop(camera);
        if (camera == set->updating)
            atomic_store(&set->job.cancel, true);
        g_ptr_array_add(set->stopping, camera);
    }
    g_ptr_array_unref(cameras);
}

static void replace_cameras(CameraSet *set, GPtrArray *cameras)
{
    GPtrArray *old = set->cameras;
    set->cameras = cameras;
    stop_removed(set, old);
}

void camera_set_end_events(CameraSet *set)
{
    for (guint i = 0; i < set->cameras->len; i++)
        camera_stop(set->cameras->pdata[i]);
}

void camera_set_stop(CameraSet *set)
{
    work_queue_drain(set->work_queue);
    replace_cameras(set, g_ptr_array_new());
}

void camera_set_free(CameraSet *set)
{
    if (!set)
        return;
    if (set->work_queue)
        camera_set_stop(set); /* so that they all stop side by side */
    work_queue_free(set->work_queue);
    work_queue_free(set->encoder);
    work_queue_free(set->learner);
    for (guint i = 0; i < set->stopping->len; i++)
        camera_free(set->stopping->pdata[i]);
    analysis_pool_free(set->pool);
    g_ptr_array_unref(set->stopping);
    g_ptr_array_unref(set->cameras);
    g_free(set);
}

/* ---- The learner's work ---- */

static Camera *first_with_command(const CameraSet *set)
{
    for (guint i = 0; i < set->cameras->len; i++) {
        if (camera_has_command(set->cameras->pdata[i]))
            return set->cameras->pdata[i];
    }
    return NULL;
}

static void run_job(void *data)
{
    learner_job_run(&((CameraSet *)data)->job);
}

static void finish_job(void *data)
{
    CameraSet *set = data;
    camera_record_update(g_steal_pointer(&set->updating), &set->job.result);
}

/* The command that the camera has waiting, or else an update. */
static void begin_job(CameraSet *set, Camera *camera)
{
    set->updating = camera;
    set->job =
        (LearnerJob){set->pool, camera_pipeline(camera), .command = camera_take_command(camera)};
    work_queue_send(set->learner, (Job){run_job, finish_job, set});
}

static void cancel_job_and_wait(CameraSet *set)
{
    atomic_store(&set->job.cancel, true);
    work_queue_drain(set->learner);
}

static void cancel_unwanted_update(CameraSet *set)
{
    if (set->updating && camera_schedule(set->updating)->interval == 0)
        atomic_store(&set->job.cancel, true);
}

/* What was promised for a camera must not go with it. */
static void finish_commands(CameraSet *set)
{
    work_queue_drain(set->work_queue);
    for (Camera *camera; (camera = first_with_command(set));) {
        if (set->updating)
            cancel_job_and_wait(set);
        begin_job(set, camera);
    }
}

/* ---- Applying a configuration ---- */

/* Whether a running camera can go on as this one of the configuration. */
static bool can_keep(const CameraSet *set, const LoadedConfig *loaded, int index)
{
    const CameraConfig *config = &loaded->config->cameras[index];
    const Camera *running = camera_set_find(set, config->name);
    g_autofree char *folder = loaded_config_learned_folder(loaded, index);
    return running && camera_can_retune(running, config, loaded->models[index], folder);
}

static bool can_keep_all(const CameraSet *set, const LoadedConfig *loaded)
{
    guint kept = 0;
    for (int i = 0; i < loaded->config->camera_count; i++)
        kept += can_keep(set, loaded, i);
    return kept == set->cameras->len;
}

static Camera *keep_or_make(CameraSet *set, const LoadedConfig *loaded, int index,
                            ReloadSummary *changes, Error *error)
{
    const CameraConfig *config = &loaded->config->cameras[index];
    Camera *running = camera_set_find(set, config->name);
    if (can_keep(set, loaded, index))
        return running;
    /* Otherwise its job could write the folder after the new camera has read it. */
    if (running && running == set->updating)
        cancel_job_and_wait(set);
    if (running)
        changes->restarted++;
    else
        changes->added++;
    g_autofree char *folder = loaded_config_learned_folder(loaded, index);
    return camera_new(config, loaded->models[index], folder, set->bus, set->work_queue, error);
}

/* All are made before any starts, or the first would compete with the making of the rest. */
static bool start_new(CameraSet *set, const LoadedConfig *loaded, GPtrArray *cameras,
                      ReloadSummary *changes, Error *error)
{
    const Config *config = loaded->config;
    for (int i = 0; i < config->camera_count; i++) {
        Camera *camera = keep_or_make(set, loaded, i, changes, error);
        if (!camera)
            return error_prefix(error, "camera %s", config->cameras[i].name);
        g_ptr_array_add(cameras, camera);
    }
    int64_t delay = 0;
    for (int i = 0; i < config->camera_count; i++) {
        Camera *camera = cameras->pdata[i];
        if (g_ptr_array_find(set->cameras, camera, NULL))
            continue;
        if (!camera_start(camera, set->pool, delay, set->wake, error))
            return error_prefix(error, "camera %s", config->cameras[i].name);
        delay += START_GAP;
    }
    return true;
}

bool camera_set_apply(CameraSet *set, const LoadedConfig *loaded, ReloadSummary *changes,
                      Error *error)
{
    const Config *config = loaded->config;
    *changes = (ReloadSummary){0};
    if (!can_keep_all(set, loaded))
        finish_commands(set); /* which holds up the loop for as long as the disk does */
    GPtrArray *cameras = g_ptr_array_new();
    if (!start_new(set, loaded, cameras, changes, error)) {
        stop_removed(set, cameras);
        return false;
    }

    /* Nothing can fail from here on. */
    changes->removed = (int)set->cameras->len + changes->added - config->camera_count;
    set->cpu_budget = config->cpu_budget;
    replace_cameras(set, cameras);
    for (int i = 0; i < config->camera_count; i++)
        changes->retuned += camera_retune(camera_set_at(set, i), config);
    cancel_unwanted_update(set);
    uv_async_send(set->wake); /* a camera that had already ended will not ask to be freed */
    return true;
}

/* ---- Polling ---- */

static Camera *next_due(const CameraSet *set)
{
    Camera *next = NULL;
    for (guint i = 0; i < set->cameras->len; i++) {
        Camera *camera = set->cameras->pdata[i];
        if (update_schedule_goes_before(camera_schedule(camera),
                                        next ? camera_schedule(next) : NULL))
            next = camera;
    }
    return next;
}

static void begin_update(CameraSet *set, Camera *camera)
{
    UpdateSchedule *schedule = camera_schedule(camera);
    if (update_schedule_is_behind(schedule) && !set->warned_behind) {
        set->warned_behind = true;
        log_line(LOG_WARNING,
                 "the learner cannot keep every camera's update_interval, so cameras take turns; "
                 "the API gives each one's effective_interval");
    }
    update_schedule_take_turn(schedule, ++set->turns);
    begin_job(set, camera);
}

static void free_stopped(CameraSet *set)
{
    for (guint i = set->stopping->len; i-- > 0;) {
        Camera *camera = set->stopping->pdata[i];
        if (camera != set->updating && camera_has_stopped(camera))
            camera_free(g_ptr_array_remove_index_fast(set->stopping, i));
    }
}

void camera_set_poll(CameraSet *set)
{
    work_queue_poll(set->encoder);
    for (guint i = 0; i < set->cameras->len; i++)
        camera_poll(set->cameras->pdata[i], set->encoder);

    work_queue_poll(set->work_queue);

    int64_t now = g_get_monotonic_time();
    bool was_updating = set->updating != NULL;
    work_queue_poll(set->learner);
    if (was_updating && !set->updating) {
        double idle_seconds = set->job.result.cpu_seconds * (1 / set->cpu_budget - 1);
        set->idle_until = now + (int64_t)(idle_seconds * G_TIME_SPAN_SECOND);
    }
    if (!set->updating && first_with_command(set))
        begin_job(set, first_with_command(set));
    /* No timer ends the idle time: a camera that is due sends frames, and each one polls. */
    Camera *next = set->updating || now < set->idle_until ? NULL : next_due(set);
    if (next)
        begin_update(set, next);

    free_stopped(set);
}

/* ---- Controlling the learner ---- */

void camera_set_pause(CameraSet *set, Camera *camera, bool paused)
{
    camera_pause(camera, paused);
    cancel_unwanted_update(set);
    event_bus_publish_change(set->bus, camera_name(camera));
}

void camera_set_set_interval(CameraSet *set, Camera *camera, int update_interval)
{
    camera_set_interval(camera, update_interval);
    cancel_unwanted_update(set);
    event_bus_publish_change(set->bus, camera_name(camera));
}

bool camera_set_queue_command(CameraSet *set, Camera *camera, LearnerCommand command)
{
    if (!camera_queue_command(camera, command))
        return false;
    uv_async_send(set->wake);
    return true;
}

WorkQueue *camera_set_work_queue(CameraSet *set)
{
    return set->work_queue;
}

/* ---- Status ---- */

bool camera_set_is_healthy(CameraSet *set)
{
    return analysis_pool_busy_seconds(set->pool) < STUCK_SECONDS;
}

Camera *camera_set_at(const CameraSet *set, int index)
{
    return (guint)index < set->cameras->len ? set->cameras->pdata[index] : NULL;
}

Camera *camera_set_find(const CameraSet *set, const char *name)
{
    for (guint i = 0; i < set->cameras->len; i++) {
        if (g_str_equal(camera_name(set->cameras->pdata[i]), name))
            return set->cameras->pdata[i];
    }
    return NULL;
}

json_t *camera_set_to_json(const CameraSet *set)
{
    json_t *list = json_array();
    const Camera *camera;
    for (int i = 0; (camera = camera_set_at(set, i)); i++) {
        CameraStatus status = camera_status(camera);
        json_array_append_new(list, camera_to_json(&status));
    }
    return json_pack("{so}", "cameras", list);
}
