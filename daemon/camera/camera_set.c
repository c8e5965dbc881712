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
    LearnerThread *learner;
    WorkQueue *work_queue;
    EventBus *bus;
    GPtrArray *cameras;
    GPtrArray *leaving; /* stopped, but a thread may still be inside */
    Camera *pupil;      /* whose update has begun and is not yet collected */
    int64_t turns;
    double cpu_budget;     /* the share of one core that updates may take */
    int64_t resting_until; /* monotonic microseconds */
    bool said_behind;
};

CameraSet *camera_set_new(EventBus *bus, uv_async_t *wake, Error *error)
{
    CameraSet *camera_set = g_new0(CameraSet, 1);
    camera_set->wake = wake;
    camera_set->work_queue = work_queue_new(wake);
    camera_set->bus = bus;
    camera_set->cameras = g_ptr_array_new();
    camera_set->leaving = g_ptr_array_new();
    camera_set->pool = analysis_pool_new((int)uv_available_parallelism(), error);
    if (camera_set->pool)
        camera_set->learner = learner_thread_new(camera_set->pool, wake, error);
    if (camera_set->learner)
        return camera_set;
    camera_set_free(camera_set);
    return NULL;
}

/* Consumes the list, and stops those of its cameras that are not the camera set's. */
static void dismiss_strangers(CameraSet *camera_set, GPtrArray *cameras)
{
    for (guint i = 0; i < cameras->len; i++) {
        Camera *camera = cameras->pdata[i];
        if (g_ptr_array_find(camera_set->cameras, camera, NULL))
            continue;
        camera_stop(camera);
        if (camera == camera_set->pupil)
            learner_thread_cancel(camera_set->learner);
        g_ptr_array_add(camera_set->leaving, camera);
    }
    g_ptr_array_unref(cameras);
}

static void replace_cameras(CameraSet *camera_set, GPtrArray *cameras)
{
    GPtrArray *old = camera_set->cameras;
    camera_set->cameras = cameras;
    dismiss_strangers(camera_set, old);
}

void camera_set_end_events(CameraSet *camera_set)
{
    for (guint i = 0; i < camera_set->cameras->len; i++)
        camera_stop(camera_set->cameras->pdata[i]);
}

void camera_set_stop(CameraSet *camera_set)
{
    work_queue_drain(camera_set->work_queue);
    replace_cameras(camera_set, g_ptr_array_new());
}

void camera_set_free(CameraSet *camera_set)
{
    if (!camera_set)
        return;
    camera_set_stop(camera_set); /* so that they all stop side by side */
    work_queue_free(camera_set->work_queue);
    learner_thread_free(camera_set->learner);
    for (guint i = 0; i < camera_set->leaving->len; i++)
        camera_free(camera_set->leaving->pdata[i]);
    analysis_pool_free(camera_set->pool);
    g_ptr_array_unref(camera_set->leaving);
    g_ptr_array_unref(camera_set->cameras);
    g_free(camera_set);
}

/* ---- The learner's work ---- */

static Camera *first_with_command(const CameraSet *camera_set)
{
    for (guint i = 0; i < camera_set->cameras->len; i++) {
        if (camera_has_command(camera_set->cameras->pdata[i]))
            return camera_set->cameras->pdata[i];
    }
    return NULL;
}

/* The command that it has waiting, or else an update. */
static void begin_lesson(CameraSet *camera_set, Camera *camera)
{
    camera_set->pupil = camera;
    learner_thread_begin(camera_set->learner, camera_pipeline(camera), camera_take_command(camera));
}

static void end_lesson_now(CameraSet *camera_set)
{
    UpdateResult lesson;
    learner_thread_cancel(camera_set->learner);
    learner_thread_await(camera_set->learner, &lesson);
    camera_record_lesson(g_steal_pointer(&camera_set->pupil), &lesson);
}

static void cancel_unwanted_update(CameraSet *camera_set)
{
    if (camera_set->pupil && camera_schedule(camera_set->pupil)->interval == 0)
        learner_thread_cancel(camera_set->learner);
}

/* What was promised for a camera must not go with it. */
static void finish_commands(CameraSet *camera_set)
{
    work_queue_drain(camera_set->work_queue);
    for (Camera *camera; (camera = first_with_command(camera_set));) {
        if (camera_set->pupil)
            end_lesson_now(camera_set);
        begin_lesson(camera_set, camera);
    }
}

/* ---- Following a plan ---- */

/* Whether a running camera can go on as this one of the plan. */
static bool can_keep(const CameraSet *camera_set, const LoadedConfig *plan, int index)
{
    const CameraConfig *config = &plan->config->cameras[index];
    const Camera *running = camera_set_find(camera_set, config->name);
    g_autofree char *folder = loaded_config_learned_folder(plan, index);
    return running && camera_can_become(running, config, plan->models[index], folder);
}

static bool can_keep_all(const CameraSet *camera_set, const LoadedConfig *plan)
{
    guint kept = 0;
    for (int i = 0; i < plan->config->camera_count; i++)
        kept += can_keep(camera_set, plan, i);
    return kept == camera_set->cameras->len;
}

static Camera *keep_or_make(CameraSet *camera_set, const LoadedConfig *plan, int index,
                            ReloadSummary *changes, Error *error)
{
    const CameraConfig *config = &plan->config->cameras[index];
    Camera *running = camera_set_find(camera_set, config->name);
    if (can_keep(camera_set, plan, index))
        return running;
    if (running && running == camera_set->pupil)
        end_lesson_now(
            camera_set); /* or it could write the folder after its successor has read it */
    if (running)
        changes->restarted++;
    else
        changes->added++;
    g_autofree char *folder = loaded_config_learned_folder(plan, index);
    return camera_new(config, plan->models[index], folder, camera_set->bus, camera_set->work_queue,
                      error);
}

/* All are made before any starts, or the first would compete with the making of the rest. */
static bool enlist(CameraSet *camera_set, const LoadedConfig *plan, GPtrArray *cameras,
                   ReloadSummary *changes, Error *error)
{
    const Config *config = plan->config;
    for (int i = 0; i < config->camera_count; i++) {
        Camera *camera = keep_or_make(camera_set, plan, i, changes, error);
        if (!camera)
            return error_prefix(error, "camera %s", config->cameras[i].name);
        g_ptr_array_add(cameras, camera);
    }
    int64_t delay = 0;
    for (int i = 0; i < config->camera_count; i++) {
        Camera *camera = cameras->pdata[i];
        if (g_ptr_array_find(camera_set->cameras, camera, NULL))
            continue;
        if (!camera_start(camera, camera_set->pool, delay, camera_set->wake, error))
            return error_prefix(error, "camera %s", config->cameras[i].name);
        delay += START_GAP;
    }
    return true;
}

bool camera_set_apply(CameraSet *camera_set, const LoadedConfig *plan, ReloadSummary *changes,
                      Error *error)
{
    const Config *config = plan->config;
    *changes = (ReloadSummary){0};
    if (!can_keep_all(camera_set, plan))
        finish_commands(camera_set); /* which holds up the loop for as long as the disk does */
    GPtrArray *cameras = g_ptr_array_new();
    if (!enlist(camera_set, plan, cameras, changes, error)) {
        dismiss_strangers(camera_set, cameras);
        return false;
    }

    /* Nothing can fail from here on. */
    changes->removed = (int)camera_set->cameras->len + changes->added - config->camera_count;
    camera_set->cpu_budget = config->cpu_budget;
    replace_cameras(camera_set, cameras);
    for (int i = 0; i < config->camera_count; i++)
        changes->retuned += camera_retune(camera_set_camera(camera_set, i), config);
    cancel_unwanted_update(camera_set);
    uv_async_send(camera_set->wake); /* a camera that had already ended will not ask to be freed */
    return true;
}

/* ---- Polling ---- */

static Camera *next_pupil(const CameraSet *camera_set)
{
    Camera *next = NULL;
    for (guint i = 0; i < camera_set->cameras->len; i++) {
        Camera *camera = camera_set->cameras->pdata[i];
        if (schedule_goes_before(camera_schedule(camera), next ? camera_schedule(next) : NULL))
            next = camera;
    }
    return next;
}

static void begin_update(CameraSet *camera_set, Camera *camera)
{
    Schedule *schedule = camera_schedule(camera);
    if (schedule_is_behind(schedule) && !camera_set->said_behind) {
        camera_set->said_behind = true;
        log_line(LOG_WARNING,
                 "the learner cannot keep every camera's update_interval, so cameras take turns; "
                 "the API gives each one's effective_interval");
    }
    schedule_take_turn(schedule, ++camera_set->turns);
    begin_lesson(camera_set, camera);
}

static void free_those_gone(CameraSet *camera_set)
{
    for (guint i = camera_set->leaving->len; i-- > 0;) {
        Camera *camera = camera_set->leaving->pdata[i];
        if (camera != camera_set->pupil && camera_has_stopped(camera))
            camera_free(g_ptr_array_remove_index_fast(camera_set->leaving, i));
    }
}

void camera_set_poll(CameraSet *camera_set)
{
    for (guint i = 0; i < camera_set->cameras->len; i++)
        camera_poll(camera_set->cameras->pdata[i]);

    work_queue_poll(camera_set->work_queue);

    int64_t now = g_get_monotonic_time();
    UpdateResult lesson;
    if (learner_thread_collect(camera_set->learner, &lesson)) {
        camera_record_lesson(g_steal_pointer(&camera_set->pupil), &lesson);
        double rest = lesson.cpu_seconds * (1 / camera_set->cpu_budget - 1);
        camera_set->resting_until = now + (int64_t)(rest * G_TIME_SPAN_SECOND);
    }
    if (!camera_set->pupil && first_with_command(camera_set))
        begin_lesson(camera_set, first_with_command(camera_set));
    /* No timer ends the rest: a camera that is due sends frames, and each one polls. */
    Camera *next =
        camera_set->pupil || now < camera_set->resting_until ? NULL : next_pupil(camera_set);
    if (next)
        begin_update(camera_set, next);

    free_those_gone(camera_set);
}

/* ---- Steering ---- */

void camera_set_pause(CameraSet *camera_set, Camera *camera, bool paused)
{
    camera_pause(camera, paused);
    cancel_unwanted_update(camera_set);
    event_bus_publish_change(camera_set->bus, camera_name(camera));
}

void camera_set_set_interval(CameraSet *camera_set, Camera *camera, int update_interval)
{
    camera_set_interval(camera, update_interval);
    cancel_unwanted_update(camera_set);
    event_bus_publish_change(camera_set->bus, camera_name(camera));
}

bool camera_set_ask(CameraSet *camera_set, Camera *camera, LearnerCommand command)
{
    if (!camera_ask(camera, command))
        return false;
    uv_async_send(camera_set->wake);
    return true;
}

WorkQueue *camera_set_work_queue(CameraSet *camera_set)
{
    return camera_set->work_queue;
}

/* ---- Telling ---- */

bool camera_set_is_healthy(CameraSet *camera_set)
{
    return analysis_pool_busy_seconds(camera_set->pool) < STUCK_SECONDS;
}

Camera *camera_set_camera(const CameraSet *camera_set, int index)
{
    return (guint)index < camera_set->cameras->len ? camera_set->cameras->pdata[index] : NULL;
}

Camera *camera_set_find(const CameraSet *camera_set, const char *name)
{
    for (guint i = 0; i < camera_set->cameras->len; i++) {
        if (g_str_equal(camera_name(camera_set->cameras->pdata[i]), name))
            return camera_set->cameras->pdata[i];
    }
    return NULL;
}
