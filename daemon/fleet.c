#include "daemon/fleet.h"

#include "daemon/log.h"

enum {
    STUCK_SECONDS = 20, /* on one frame; far beyond the slowest scan */

    /* Microseconds between the starts of cameras. Connecting and a first frame cost several times
     * what later frames do. It divides no usual frame period, so that files play out of phase. */
    START_GAP = 47000,
};

struct Fleet {
    uv_async_t *wake;
    HotPool *pool;
    LearnerThread *learner;
    Clerk *clerk;
    Herald *herald;
    GPtrArray *cameras;
    GPtrArray *leaving; /* stopped, but a thread may still be inside */
    Camera *pupil;      /* whose update has begun and is not yet collected */
    int64_t turns;
    double cpu_budget;     /* the share of one core that updates may take */
    int64_t resting_until; /* monotonic microseconds */
    bool said_behind;
};

Fleet *fleet_new(Herald *herald, uv_async_t *wake, Error *error)
{
    Fleet *fleet = g_new0(Fleet, 1);
    fleet->wake = wake;
    fleet->clerk = clerk_new(wake);
    fleet->herald = herald;
    fleet->cameras = g_ptr_array_new();
    fleet->leaving = g_ptr_array_new();
    fleet->pool = hot_pool_new((int)uv_available_parallelism(), error);
    if (fleet->pool)
        fleet->learner = learner_thread_new(fleet->pool, wake, error);
    if (fleet->learner)
        return fleet;
    fleet_free(fleet);
    return NULL;
}

/* Consumes the list, and stops those of its cameras that are not the fleet's. */
static void dismiss_strangers(Fleet *fleet, GPtrArray *cameras)
{
    for (guint i = 0; i < cameras->len; i++) {
        Camera *camera = cameras->pdata[i];
        if (g_ptr_array_find(fleet->cameras, camera, NULL))
            continue;
        camera_stop(camera);
        if (camera == fleet->pupil)
            learner_thread_cancel(fleet->learner);
        g_ptr_array_add(fleet->leaving, camera);
    }
    g_ptr_array_unref(cameras);
}

static void replace_cameras(Fleet *fleet, GPtrArray *cameras)
{
    GPtrArray *old = fleet->cameras;
    fleet->cameras = cameras;
    dismiss_strangers(fleet, old);
}

void fleet_end_events(Fleet *fleet)
{
    for (guint i = 0; i < fleet->cameras->len; i++)
        camera_stop(fleet->cameras->pdata[i]);
}

void fleet_stop(Fleet *fleet)
{
    clerk_drain(fleet->clerk);
    replace_cameras(fleet, g_ptr_array_new());
}

void fleet_free(Fleet *fleet)
{
    if (!fleet)
        return;
    fleet_stop(fleet); /* so that they all stop side by side */
    clerk_free(fleet->clerk);
    learner_thread_free(fleet->learner);
    for (guint i = 0; i < fleet->leaving->len; i++)
        camera_free(fleet->leaving->pdata[i]);
    hot_pool_free(fleet->pool);
    g_ptr_array_unref(fleet->leaving);
    g_ptr_array_unref(fleet->cameras);
    g_free(fleet);
}

/* ---- The learner's work ---- */

static Camera *first_with_chore(const Fleet *fleet)
{
    for (guint i = 0; i < fleet->cameras->len; i++) {
        if (camera_has_chore(fleet->cameras->pdata[i]))
            return fleet->cameras->pdata[i];
    }
    return NULL;
}

/* The chore that it has waiting, or else an update. */
static void begin_lesson(Fleet *fleet, Camera *camera)
{
    fleet->pupil = camera;
    learner_thread_begin(fleet->learner, camera_pipeline(camera), camera_take_chore(camera));
}

static void end_lesson_now(Fleet *fleet)
{
    Lesson lesson;
    learner_thread_cancel(fleet->learner);
    learner_thread_await(fleet->learner, &lesson);
    camera_record_lesson(g_steal_pointer(&fleet->pupil), &lesson);
}

static void cancel_unwanted_update(Fleet *fleet)
{
    if (fleet->pupil && camera_schedule(fleet->pupil)->interval == 0)
        learner_thread_cancel(fleet->learner);
}

/* What was promised for a camera must not go with it. */
static void finish_chores(Fleet *fleet)
{
    clerk_drain(fleet->clerk);
    for (Camera *camera; (camera = first_with_chore(fleet));) {
        if (fleet->pupil)
            end_lesson_now(fleet);
        begin_lesson(fleet, camera);
    }
}

/* ---- Following a plan ---- */

/* Whether a running camera can go on as this one of the plan. */
static bool can_keep(const Fleet *fleet, const Plan *plan, int index)
{
    const CameraConfig *config = &plan->config->cameras[index];
    const Camera *running = fleet_find(fleet, config->name);
    g_autofree char *folder = plan_learned_folder(plan, index);
    return running && camera_can_become(running, config, plan->models[index], folder);
}

static bool can_keep_all(const Fleet *fleet, const Plan *plan)
{
    guint kept = 0;
    for (int i = 0; i < plan->config->camera_count; i++)
        kept += can_keep(fleet, plan, i);
    return kept == fleet->cameras->len;
}

static Camera *keep_or_make(Fleet *fleet, const Plan *plan, int index, ReloadSummary *changes,
                            Error *error)
{
    const CameraConfig *config = &plan->config->cameras[index];
    Camera *running = fleet_find(fleet, config->name);
    if (can_keep(fleet, plan, index))
        return running;
    if (running && running == fleet->pupil)
        end_lesson_now(fleet); /* or it could write the folder after its successor has read it */
    if (running)
        changes->restarted++;
    else
        changes->added++;
    g_autofree char *folder = plan_learned_folder(plan, index);
    return camera_new(config, plan->models[index], folder, fleet->herald, fleet->clerk, error);
}

/* All are made before any starts, or the first would compete with the making of the rest. */
static bool enlist(Fleet *fleet, const Plan *plan, GPtrArray *cameras, ReloadSummary *changes,
                   Error *error)
{
    const Config *config = plan->config;
    for (int i = 0; i < config->camera_count; i++) {
        Camera *camera = keep_or_make(fleet, plan, i, changes, error);
        if (!camera)
            return error_prefix(error, "camera %s", config->cameras[i].name);
        g_ptr_array_add(cameras, camera);
    }
    int64_t delay = 0;
    for (int i = 0; i < config->camera_count; i++) {
        Camera *camera = cameras->pdata[i];
        if (g_ptr_array_find(fleet->cameras, camera, NULL))
            continue;
        if (!camera_start(camera, fleet->pool, delay, fleet->wake, error))
            return error_prefix(error, "camera %s", config->cameras[i].name);
        delay += START_GAP;
    }
    return true;
}

bool fleet_apply(Fleet *fleet, const Plan *plan, ReloadSummary *changes, Error *error)
{
    const Config *config = plan->config;
    *changes = (ReloadSummary){0};
    if (!can_keep_all(fleet, plan))
        finish_chores(fleet); /* which holds up the loop for as long as the disk does */
    GPtrArray *cameras = g_ptr_array_new();
    if (!enlist(fleet, plan, cameras, changes, error)) {
        dismiss_strangers(fleet, cameras);
        return false;
    }

    /* Nothing can fail from here on. */
    changes->removed = (int)fleet->cameras->len + changes->added - config->camera_count;
    fleet->cpu_budget = config->cpu_budget;
    replace_cameras(fleet, cameras);
    for (int i = 0; i < config->camera_count; i++)
        changes->retuned += camera_retune(fleet_camera(fleet, i), config);
    cancel_unwanted_update(fleet);
    uv_async_send(fleet->wake); /* a camera that had already ended will not ask to be freed */
    return true;
}

/* ---- Polling ---- */

static Camera *next_pupil(const Fleet *fleet)
{
    Camera *next = NULL;
    for (guint i = 0; i < fleet->cameras->len; i++) {
        Camera *camera = fleet->cameras->pdata[i];
        if (schedule_goes_before(camera_schedule(camera), next ? camera_schedule(next) : NULL))
            next = camera;
    }
    return next;
}

static void begin_update(Fleet *fleet, Camera *camera)
{
    Schedule *schedule = camera_schedule(camera);
    if (schedule_is_behind(schedule) && !fleet->said_behind) {
        fleet->said_behind = true;
        log_line(LOG_WARNING,
                 "the learner cannot keep every camera's update_interval, so cameras take turns; "
                 "the API gives each one's effective_interval");
    }
    schedule_take_turn(schedule, ++fleet->turns);
    begin_lesson(fleet, camera);
}

static void free_those_gone(Fleet *fleet)
{
    for (guint i = fleet->leaving->len; i-- > 0;) {
        Camera *camera = fleet->leaving->pdata[i];
        if (camera != fleet->pupil && camera_has_stopped(camera))
            camera_free(g_ptr_array_remove_index_fast(fleet->leaving, i));
    }
}

void fleet_poll(Fleet *fleet)
{
    for (guint i = 0; i < fleet->cameras->len; i++)
        camera_poll(fleet->cameras->pdata[i]);

    clerk_poll(fleet->clerk);

    int64_t now = g_get_monotonic_time();
    Lesson lesson;
    if (learner_thread_collect(fleet->learner, &lesson)) {
        camera_record_lesson(g_steal_pointer(&fleet->pupil), &lesson);
        double rest = lesson.cpu_seconds * (1 / fleet->cpu_budget - 1);
        fleet->resting_until = now + (int64_t)(rest * G_TIME_SPAN_SECOND);
    }
    if (!fleet->pupil && first_with_chore(fleet))
        begin_lesson(fleet, first_with_chore(fleet));
    /* No timer ends the rest: a camera that is due sends frames, and each one polls. */
    Camera *next = fleet->pupil || now < fleet->resting_until ? NULL : next_pupil(fleet);
    if (next)
        begin_update(fleet, next);

    free_those_gone(fleet);
}

/* ---- Steering ---- */

void fleet_pause(Fleet *fleet, Camera *camera, bool paused)
{
    camera_pause(camera, paused);
    cancel_unwanted_update(fleet);
    herald_tell_change(fleet->herald, camera_name(camera));
}

void fleet_set_interval(Fleet *fleet, Camera *camera, int update_interval)
{
    camera_set_interval(camera, update_interval);
    cancel_unwanted_update(fleet);
    herald_tell_change(fleet->herald, camera_name(camera));
}

bool fleet_ask(Fleet *fleet, Camera *camera, Chore chore)
{
    if (!camera_ask(camera, chore))
        return false;
    uv_async_send(fleet->wake);
    return true;
}

Clerk *fleet_clerk(Fleet *fleet)
{
    return fleet->clerk;
}

/* ---- Telling ---- */

bool fleet_is_healthy(Fleet *fleet)
{
    return hot_pool_busy_seconds(fleet->pool) < STUCK_SECONDS;
}

Camera *fleet_camera(const Fleet *fleet, int index)
{
    return (guint)index < fleet->cameras->len ? fleet->cameras->pdata[index] : NULL;
}

Camera *fleet_find(const Fleet *fleet, const char *name)
{
    for (guint i = 0; i < fleet->cameras->len; i++) {
        if (g_str_equal(camera_name(fleet->cameras->pdata[i]), name))
            return fleet->cameras->pdata[i];
    }
    return NULL;
}
