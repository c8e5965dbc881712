#include "daemon/camera/camera_set.h"

#include "base/log.h"
#include "daemon/camera/camera_plan.h"
#include "daemon/util/handle.h"

enum {
    STUCK_SECONDS = 20, /* on one frame; far beyond the slowest scan */

    /* Microseconds between the starts of cameras. Connecting and a first frame cost several times
     * what later frames do. It divides no usual frame period, so that files play out of phase. */
    START_GAP = 47000,

    /* Each wake of the loop polls every camera. With this many, a timer wakes it for all the
     * results that have no detections. */
    MANY_CAMERAS = 12,
    POLL_MILLISECONDS = 20,
};

/* A configuration that has yet to be applied. All zeros is none. */
typedef struct {
    const LoadedConfig *loaded;
    ViewRegistry *view_registry; /* NULL for the one in force */
    ReloadDone done;
    void *data;
} Wanted;

struct CameraSet {
    uv_async_t *wake;
    uv_timer_t *poll_timer; /* outlives the set, until the loop has closed it */
    atomic_bool polled;     /* the timer runs; the analysis threads read it */
    AnalysisPool *pool;
    WorkQueue *work_queue, *encoder, *learner;
    EventBus *bus;
    GPtrArray *cameras;
    GPtrArray *stopping;        /* stopped, but a thread may still be inside */
    const LoadedConfig *loaded; /* the one in force */
    ViewRegistry *view_registry;
    Wanted wanted;
    bool views_in_doubt; /* a camera has a first hash that no plan has seen */
    CameraPlan *plan; /* while the work queue makes its cameras; the learner then begins nothing */
    bool plan_is_wanted; /* or else it only follows the views */
    bool closing;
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
    set->poll_timer = g_new(uv_timer_t, 1);
    uv_timer_init(wake->loop, set->poll_timer);
    set->poll_timer->data = wake;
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
        g_ptr_array_add(set->stopping, camera);
    }
    g_ptr_array_unref(cameras);
}

static void on_poll_timer(uv_timer_t *timer)
{
    uv_async_send(timer->data);
}

static void replace_cameras(CameraSet *set, GPtrArray *cameras)
{
    GPtrArray *old = set->cameras;
    set->cameras = cameras;
    stop_removed(set, old);

    /* The timer fires once more in either case, for the results that count on it. */
    bool many = cameras->len >= MANY_CAMERAS;
    atomic_store(&set->polled, many);
    uv_timer_start(set->poll_timer, on_poll_timer, POLL_MILLISECONDS, many ? POLL_MILLISECONDS : 0);
}

/* ---- The learner's work ---- */

static Camera *first_with_command(const CameraSet *set)
{
    for (guint i = 0; i < set->cameras->len; i++) {
        if (!command_queue_is_empty(camera_commands(set->cameras->pdata[i])))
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
    CameraStatus status = camera_status(camera);
    set->updating = camera;
    set->job = (LearnerJob){set->pool, camera_pipeline(camera), camera_history(camera),
                            command_queue_take(camera_commands(camera)),
                            .result.record = {.frames = status.frames,
                                              .teacher_queries = status.teacher_queries,
                                              .queries_spared = status.queries_spared}};
    work_queue_send(set->learner, (Job){run_job, finish_job, set});
}

static void cancel_unwanted_update(CameraSet *set)
{
    if (set->updating && camera_schedule(set->updating)->interval == 0)
        atomic_store(&set->job.cancel, true);
}

/* ---- Applying a configuration ---- */

/* Has a summary, or else an error. */
static void end_wanted(CameraSet *set, const ReloadSummary *summary, const Error *error)
{
    Wanted wanted = set->wanted;
    set->wanted = (Wanted){0};
    view_registry_free(wanted.view_registry);
    wanted.done(wanted.data, summary, error);
}

/* All are made before any starts, or the first would compete with the making of the rest. */
static bool start_new(CameraSet *set, CameraPlan *plan)
{
    int64_t delay = 0;
    for (guint i = 0; i < plan->cameras->len; i++) {
        Camera *camera = plan->cameras->pdata[i];
        if (!plan->is_new[i])
            continue;
        if (!camera_start(camera, set->pool, delay, set->wake, &set->polled, &plan->error)) {
            error_prefix(&plan->error, "camera %s", camera_name(camera));
            stop_removed(set, g_steal_pointer(&plan->cameras));
            return false;
        }
        delay += START_GAP;
    }
    return true;
}

/* Nothing can fail here. */
static void take_plan(CameraSet *set, CameraPlan *plan)
{
    const Config *config = plan->loaded->config;
    if (set->plan_is_wanted && set->wanted.view_registry) {
        view_registry_free(set->view_registry);
        set->view_registry = g_steal_pointer(&set->wanted.view_registry);
    }
    view_registry_confirm(set->view_registry, plan->claims, config->camera_count);
    view_registry_store(set->view_registry, set->work_queue);
    set->loaded = plan->loaded;
    set->cpu_budget = config->cpu_budget;
    replace_cameras(set, g_steal_pointer(&plan->cameras));
    for (int i = 0; i < config->camera_count; i++) {
        if (set->plan_is_wanted || plan->is_new[i])
            plan->summary.retuned += camera_retune(camera_set_at(set, i), config);
    }
    cancel_unwanted_update(set);
    uv_async_send(set->wake); /* a camera that had already ended will not ask to be freed */
}

static void carry_out(CameraSet *set, CameraPlan *plan)
{
    bool done = !plan->failed && start_new(set, plan);
    if (done)
        take_plan(set, plan);
    if (set->plan_is_wanted)
        end_wanted(set, done ? &plan->summary : NULL, done ? NULL : &plan->error);
    else if (!done)
        log_line(LOG_ERR, "a camera could not change to the state of its view: %s",
                 plan->error.message);
    else if (plan->summary.restarted > 0)
        event_bus_publish_change(set->bus, NULL);
}

/* Whether a camera that is to leave could yet write what a new one reads. */
static bool must_wait(const CameraSet *set, const CameraPlan *plan)
{
    for (guint i = 0; i < set->cameras->len; i++) {
        Camera *camera = set->cameras->pdata[i];
        if (!camera_plan_keeps(plan, camera) &&
            (camera == set->updating || !command_queue_is_empty(camera_commands(camera)) ||
             work_queue_has_waiting(set->work_queue)))
            return true;
    }
    return false;
}

static void make_cameras(void *data)
{
    CameraSet *set = data;
    camera_plan_make(set->plan, set->bus, set->work_queue);
}

/* If a camera was changed meanwhile, what was read is stale, and the next poll plans again. */
static void finish_cameras(void *data)
{
    CameraSet *set = data;
    CameraPlan *plan = g_steal_pointer(&set->plan);
    if (set->closing || must_wait(set, plan))
        set->views_in_doubt = true;
    else
        carry_out(set, plan);
    camera_plan_free(plan);
}

static void advance_plan(CameraSet *set)
{
    if (set->plan || !(set->wanted.loaded || set->views_in_doubt))
        return;
    set->plan_is_wanted = set->wanted.loaded != NULL;
    CameraPlan *plan = camera_plan_new(
        set->plan_is_wanted ? set->wanted.loaded : set->loaded,
        set->wanted.view_registry ? set->wanted.view_registry : set->view_registry, set->cameras);
    if (must_wait(set, plan)) {
        if (set->updating && !camera_plan_keeps(plan, set->updating))
            atomic_store(&set->job.cancel, true);
        camera_plan_free(plan);
        return;
    }
    set->views_in_doubt = false;
    if (plan->summary.added + plan->summary.restarted + plan->summary.removed == 0) {
        carry_out(set, plan);
        camera_plan_free(plan);
        return;
    }
    set->plan = plan;
    work_queue_send(set->work_queue, (Job){make_cameras, finish_cameras, set});
}

void camera_set_apply(CameraSet *set, const LoadedConfig *loaded, ViewRegistry *registry,
                      ReloadDone done, void *data)
{
    set->wanted = (Wanted){loaded, registry, done, data};
    uv_async_send(set->wake);
}

void camera_set_wait(CameraSet *set)
{
    advance_plan(set);
    work_queue_drain(set->work_queue);
}

/* ---- Stopping ---- */

/* What was asked of a camera must not go with it. */
static void finish_all(CameraSet *set)
{
    set->closing = true;
    atomic_store(&set->job.cancel, true);
    work_queue_drain(set->work_queue);
    work_queue_drain(set->learner);
    for (Camera *camera; (camera = first_with_command(set)); work_queue_drain(set->learner))
        begin_job(set, camera);
    work_queue_drain(set->work_queue);
    if (set->wanted.loaded)
        end_wanted(set, NULL, &(Error){"egret is stopping"});
}

void camera_set_end_events(CameraSet *set)
{
    for (guint i = 0; i < set->cameras->len; i++)
        camera_stop(set->cameras->pdata[i]);
}

void camera_set_stop(CameraSet *set)
{
    finish_all(set);
    replace_cameras(set, g_ptr_array_new());
}

void camera_set_free(CameraSet *set)
{
    if (!set)
        return;
    if (set->learner)
        camera_set_stop(set); /* so that they all stop side by side */
    work_queue_free(set->work_queue);
    work_queue_free(set->encoder);
    work_queue_free(set->learner);
    for (guint i = 0; i < set->stopping->len; i++)
        camera_free(set->stopping->pdata[i]);
    view_registry_free(set->view_registry);
    analysis_pool_free(set->pool);
    handle_free(set->poll_timer);
    g_ptr_array_unref(set->stopping);
    g_ptr_array_unref(set->cameras);
    g_free(set);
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

static void poll_camera(CameraSet *set, Camera *camera)
{
    camera_poll(camera, set->encoder);
    PerceptualHash hash;
    HashNews news = camera_take_hash(camera, &hash);
    set->views_in_doubt |= news == HASH_FIRST;
    if (news == HASH_LATER) {
        view_registry_add_hash(set->view_registry, camera_config(camera), &hash);
        view_registry_store(set->view_registry, set->work_queue);
    }
}

void camera_set_poll(CameraSet *set)
{
    work_queue_poll(set->encoder);
    for (guint i = 0; i < set->cameras->len; i++)
        poll_camera(set, set->cameras->pdata[i]);

    work_queue_poll(set->work_queue);

    int64_t now = g_get_monotonic_time();
    bool was_updating = set->updating != NULL;
    work_queue_poll(set->learner);
    if (was_updating && !set->updating) {
        double idle_seconds = set->job.result.record.cpu_seconds * (1 / set->cpu_budget - 1);
        set->idle_until = now + (int64_t)(idle_seconds * G_TIME_SPAN_SECOND);
    }
    advance_plan(set);
    if (!set->updating && !set->plan && first_with_command(set))
        begin_job(set, first_with_command(set));
    /* No timer ends the idle time: a camera that is due sends frames, and each one polls. */
    bool planning = set->plan || set->wanted.loaded || set->views_in_doubt;
    Camera *next = set->updating || planning || now < set->idle_until ? NULL : next_due(set);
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

bool camera_set_queue_command(CameraSet *set, Camera *camera, LearnerCommand command, Job done)
{
    if (!command_queue_add(camera_commands(camera), command, done))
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

bool camera_set_is_behind(const CameraSet *set)
{
    return analysis_pool_is_behind(set->pool);
}

Camera *camera_set_at(const CameraSet *set, int index)
{
    return (guint)index < set->cameras->len ? set->cameras->pdata[index] : NULL;
}

Camera *camera_set_find(const CameraSet *set, const char *name)
{
    return camera_find(set->cameras, name);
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
