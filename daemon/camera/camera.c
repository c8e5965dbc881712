#include "daemon/camera/camera.h"

#include "daemon/camera/latency.h"
#include "daemon/events/chronicle.h"
#include "daemon/ingest/feed.h"
#include "daemon/log.h"
#include "daemon/thread.h"

/* The weight of the latest gap between frames in the reported rate. */
static const double RATE_SMOOTHING = 0.1;

/* Results that may wait with their frames. Later ones go without, or the decoder's pool would grow.
 */
enum { STILLS_WAITING = 4 };

struct Camera {
    CameraConfig config;
    FrameStamp blank; /* the camera and label, interned so that history may outlive them */
    SharedModel *model;
    char *folder;
    Pipeline *pipeline;
    Feed *feed;
    Reel *reel;
    Ledger *ledger;
    Herald *herald;
    uv_async_t *wake;

    /* Shared with the hot threads. */
    atomic_bool learning;   /* a reload sets it while frames are being analysed */
    atomic_bool detecting;  /* and an operator this */
    _Atomic int64_t frames; /* counted here, since a full outbox loses results */
    Outbox outbox;

    /* The loop's. */
    FeedStatus feed_status;
    FrameResult newest;
    Zoning zoning;
    Chronicle *chronicle;
    bool snapshots;
    Perspective perspective;
    Error frame_fault, update_fault; /* the latest, if it failed; otherwise empty */
    int64_t last_result_at;          /* monotonic microseconds; 0 after a break in the stream */
    double gaps, gap_seconds;        /* between results, both fading with age */
    Latencies latencies;
    double analysis_seconds, learning_seconds; /* CPU time */
    int model_version;
    Schedule schedule;
    bool paused;
    Chore chore;
    Corrections *corrections;
    bool corrected; /* since the last CHORE_CORRECT began */
    int64_t update_count;
    UpdateRecord updates[CAMERA_UPDATES_KEPT];
};

static void analyse(Camera *camera, Scanner *scanner, const Still *still, FrameResult *result)
{
    Findings findings;
    result->analysed = pipeline_process(camera->pipeline, scanner, &still->frame, still->seconds,
                                        atomic_load(&camera->learning), &findings, &result->error);
    result->failed = !result->analysed;
    if (result->failed)
        return;
    result->stamp.model_version = findings.model_version;
    result->count = findings.count;
    for (int i = 0; i < findings.count; i++)
        result->detections[i] = findings.detections[i];
    if (findings.eventful)
        reel_mark(camera->reel);
    atomic_fetch_add(&camera->frames, 1);
}

/* On a hot thread. If the loop is so far behind that the outbox is full, the frame is still
 * analysed and learned from, and only its report is lost. */
static void on_frame(void *data, Scanner *scanner, Still *still)
{
    Camera *camera = data;
    double start = thread_cpu_seconds();
    FrameResult unread;
    FrameResult *slot = outbox_reserve(&camera->outbox);
    FrameResult *result = slot ? slot : &unread;
    memset(result, 0, offsetof(FrameResult, detections));
    result->stamp = camera->blank;
    result->stamp.frame = still->number;
    result->stamp.time = g_get_real_time();
    result->stamp.seconds = still->seconds;
    result->monotonic_time = g_get_monotonic_time();
    result->width = still->frame.y.width;
    result->height = still->frame.y.height;

    if (atomic_load(&camera->detecting))
        analyse(camera, scanner, still, result);
    result->cpu_seconds = thread_cpu_seconds() - start;
    result->latency = (double)(g_get_monotonic_time() - still->offered_at) / G_TIME_SPAN_SECOND;
    if (slot) {
        if (!result->failed && outbox_backlog(&camera->outbox) < STILLS_WAITING)
            result->still = still_keep(still);
        outbox_send(&camera->outbox);
    }
    uv_async_send(camera->wake);
}

/* ---- Starting and stopping ---- */

Camera *camera_new(const CameraConfig *config, SharedModel *model, const char *folder,
                   Herald *herald, Error *error)
{
    Camera *camera = g_new0(Camera, 1);
    camera->config = camera_config_copy(config);
    camera->model = shared_model_keep(model);
    camera->folder = g_strdup(folder);
    camera->reel = reel_new(&model->model->cascade->window, config->min_height);
    camera->herald = herald;
    camera->detecting = true;
    g_autofree char *home = g_path_get_dirname(folder); /* which outlasts a change of model */
    zoning_init(&camera->zoning, home);
    camera->chronicle = chronicle_new(herald);
    camera->ledger = ledger_new(folder);
    camera->corrections = ledger_read(camera->ledger, &model->model->cascade->window);
    PipelineSettings settings = plan_pipeline_settings(config);
    settings.tutor.folder = camera->folder;
    settings.corrections = camera->corrections;
    if (camera->corrections)
        camera->pipeline = pipeline_new(model->model, &settings, error);
    else
        error_no_memory(error);
    if (!camera->pipeline) {
        camera_free(camera);
        return NULL;
    }

    camera->model_version = pipeline_version(camera->pipeline);
    camera->perspective = pipeline_knowledge(camera->pipeline)->perspective;
    camera->blank = (FrameStamp){
        .camera = g_intern_string(config->name),
        .label = g_intern_string(model->model->label),
        .model_version = camera->model_version,
    };
    camera->newest.stamp = camera->blank;
    camera_pause(camera, false);
    return camera;
}

bool camera_start(Camera *camera, HotPool *pool, int64_t delay, uv_async_t *wake, Error *error)
{
    camera->wake = wake;
    camera->feed = feed_start(&camera->config, lane_open(pool, on_frame, camera), camera->reel,
                              delay, wake, error);
    return camera->feed != NULL;
}

void camera_stop(Camera *camera)
{
    if (camera->feed)
        feed_stop(camera->feed);
    chronicle_end_all(camera->chronicle);
}

bool camera_has_stopped(Camera *camera)
{
    return !camera->feed || feed_status(camera->feed).finished;
}

void camera_free(Camera *camera)
{
    feed_free(camera->feed);
    for (const FrameResult *unread; (unread = outbox_peek(&camera->outbox));) {
        still_release(unread->still);
        outbox_release(&camera->outbox);
    }
    still_release(camera->newest.still);
    chronicle_free(camera->chronicle);
    zoning_clear(&camera->zoning);
    pipeline_free(camera->pipeline);
    corrections_release(camera->corrections);
    ledger_free(camera->ledger);
    reel_free(camera->reel);
    shared_model_release(camera->model);
    camera_config_clear(&camera->config);
    g_free(camera->folder);
    g_free(camera);
}

bool camera_can_become(const Camera *camera, const CameraConfig *config, const SharedModel *model,
                       const char *folder)
{
    return model == camera->model && g_str_equal(folder, camera->folder) &&
           !camera_config_needs_restart(&camera->config, config);
}

bool camera_retune(Camera *camera, const Config *whole)
{
    const CameraConfig *config = config_find_camera(whole, camera_name(camera));
    zoning_configure(&camera->zoning, whole, config->name);
    camera->snapshots = whole->snapshots;
    bool changed = camera->config.threshold != config->threshold ||
                   camera->config.update_interval != config->update_interval;
    camera->config.threshold = config->threshold;
    camera_set_interval(camera, config->update_interval);
    return changed;
}

void camera_pause(Camera *camera, bool paused)
{
    camera->paused = paused;
    schedule_set_interval(&camera->schedule, paused ? 0 : camera->config.update_interval);
    atomic_store(&camera->learning, camera->schedule.interval > 0);
}

void camera_set_interval(Camera *camera, int update_interval)
{
    camera->config.update_interval = update_interval;
    camera_pause(camera, camera->paused);
}

void camera_detect(Camera *camera, bool detecting)
{
    atomic_store(&camera->detecting, detecting);
    if (!detecting)
        chronicle_end_all(camera->chronicle);
    herald_tell_change(camera->herald, camera_name(camera));
}

const Zoning *camera_zoning(const Camera *camera)
{
    return &camera->zoning;
}

void camera_draw_zones(Camera *camera, GArray *drawn)
{
    zoning_draw(&camera->zoning, drawn);
    herald_tell_change(camera->herald, camera_name(camera));
}

bool camera_ask(Camera *camera, Chore chore)
{
    if (camera->chore != CHORE_UPDATE)
        return false;
    camera->chore = chore;
    return true;
}

bool camera_has_chore(const Camera *camera)
{
    return camera->chore != CHORE_UPDATE || camera->corrected;
}

Chore camera_take_chore(Camera *camera)
{
    Chore chore = camera->chore;
    camera->chore = CHORE_UPDATE;
    if (chore != CHORE_UPDATE || !camera->corrected)
        return chore;
    camera->corrected = false;
    return CHORE_CORRECT;
}

CameraRecords camera_records(Camera *camera)
{
    return (CameraRecords){camera->reel, camera->ledger, camera->folder, camera->model->model,
                           camera->config.min_height};
}

const Corrections *camera_corrections(const Camera *camera)
{
    return camera->corrections;
}

void camera_correct(Camera *camera, Corrections *corrections)
{
    corrections_release(camera->corrections);
    camera->corrections = corrections;
    camera->corrected = true;
    pipeline_offer(camera->pipeline, corrections);
}

/* ---- Taking in news ---- */

/* Logs a fault when it begins, not each time that it repeats. NULL ends it. */
static void note_fault(const Camera *camera, Error *latest, const Error *fault)
{
    if (fault && !g_str_equal(fault->message, latest->message))
        log_line(LOG_ERR, "camera %s: %s", camera_name(camera), fault->message);
    error_set(latest, "%s", fault ? fault->message : "");
}

static void measure_rate(Camera *camera)
{
    int64_t now = g_get_monotonic_time();
    if (camera->last_result_at) {
        double gap = (double)(now - camera->last_result_at) / G_TIME_SPAN_SECOND;
        camera->gaps = (1 - RATE_SMOOTHING) * camera->gaps + 1;
        camera->gap_seconds = (1 - RATE_SMOOTHING) * camera->gap_seconds + gap;
    }
    camera->last_result_at = now;
}

/* Takes its still over. */
static void take_result(Camera *camera, const FrameResult *result)
{
    note_fault(camera, &camera->frame_fault, result->failed ? &result->error : NULL);
    camera->analysis_seconds += result->cpu_seconds;
    if (result->failed)
        return;

    FrameResult *newest = &camera->newest;
    still_release(newest->still);
    memcpy(newest, result, offsetof(FrameResult, detections));
    newest->count = 0;
    if (result->analysed && atomic_load(&camera->detecting)) {
        ChronicleRules rules = {&camera->zoning, camera->config.threshold, camera->snapshots};
        newest->count = chronicle_step(camera->chronicle, result, &rules, newest->detections);
        camera->model_version = MAX(camera->model_version, result->stamp.model_version);
        schedule_count_frame(&camera->schedule);
        measure_rate(camera);
        latencies_add(&camera->latencies, result->latency);
    } else {
        newest->stamp.model_version = camera->model_version;
        camera->last_result_at = 0;
    }
    herald_tell_frame(camera->herald, newest);
}

static void take_feed_status(Camera *camera, const FeedStatus *now)
{
    const char *reason = now->error.message;
    bool changed = now->state != camera->feed_status.state ||
                   !g_str_equal(reason, camera->feed_status.error.message);
    camera->feed_status = *now;
    if (!changed)
        return;
    log_line(*reason ? LOG_WARNING : LOG_INFO, "camera %s: %s%s%s", camera_name(camera),
             feed_state_name(now->state), *reason ? ": " : "", reason);
    herald_tell_change(camera->herald, camera_name(camera));
}

void camera_poll(Camera *camera)
{
    FeedStatus status =
        feed_status(camera->feed); /* first, so that no result comes after its end */
    const FrameResult *result;
    while ((result = outbox_peek(&camera->outbox))) {
        take_result(camera, result);
        outbox_release(&camera->outbox);
    }
    if (status.state == FEED_OFFLINE || status.state == FEED_ENDED) {
        chronicle_end_all(camera->chronicle);
        camera->last_result_at = 0;
    }
    if (status.state == FEED_OFFLINE) /* a device cannot be opened again while a buffer is out */
        g_clear_pointer(&camera->newest.still, still_release);
    take_feed_status(camera, &status);
}

void camera_record_lesson(Camera *camera, const Lesson *lesson)
{
    note_fault(camera, &camera->update_fault, lesson->succeeded ? NULL : &lesson->error);
    camera->learning_seconds += lesson->cpu_seconds;
    if (!lesson->succeeded)
        return;
    camera->model_version = MAX(camera->model_version, lesson->report.model_version);
    camera->updates[camera->update_count++ % CAMERA_UPDATES_KEPT] = (UpdateRecord){
        .time = g_get_real_time(),
        .frames = atomic_load(&camera->frames),
        .cpu_seconds = lesson->cpu_seconds,
        .report = lesson->report,
    };
    camera->perspective = pipeline_knowledge(camera->pipeline)->perspective;
    herald_tell_change(camera->herald, camera_name(camera));
}

/* ---- Telling ---- */

const char *camera_name(const Camera *camera)
{
    return camera->config.name;
}

Pipeline *camera_pipeline(Camera *camera)
{
    return camera->pipeline;
}

Schedule *camera_schedule(Camera *camera)
{
    return &camera->schedule;
}

static const char *worst_fault(const Camera *camera)
{
    const Error *faults[] = {&camera->feed_status.error, &camera->frame_fault,
                             &camera->update_fault};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        if (*faults[i]->message)
            return faults[i]->message;
    }
    return NULL;
}

/* The time since the last frame counts once it is longer than usual, so a frozen stream sinks. */
static double frame_rate(const Camera *camera)
{
    if (!camera->last_result_at || camera->gap_seconds <= 0)
        return 0;
    double silence = (double)(g_get_monotonic_time() - camera->last_result_at) / G_TIME_SPAN_SECOND;
    double overdue = MAX(0, silence - camera->gap_seconds / camera->gaps);
    return camera->gaps / (camera->gap_seconds + overdue);
}

CameraStatus camera_status(const Camera *camera)
{
    return (CameraStatus){
        .name = camera->config.name,
        .source = camera->config.source_name,
        .state = feed_state_name(camera->feed_status.state),
        .label = camera->blank.label,
        .error = worst_fault(camera),
        .frames = atomic_load(&camera->frames),
        .dropped = camera->feed_status.dropped,
        .updates = camera->update_count,
        .last_frame_time = camera->newest.stamp.time,
        .width = camera->newest.width,
        .height = camera->newest.height,
        .fps = frame_rate(camera),
        .latency = latencies_percentiles(&camera->latencies),
        .cpu = {camera->feed_status.cpu_seconds, camera->analysis_seconds,
                camera->learning_seconds},
        .threshold = camera->config.threshold,
        .method = (Method)camera->config.method,
        .model_version = camera->model_version,
        .update_interval = camera->config.update_interval,
        .paused = camera->paused,
        .detecting = atomic_load(&camera->detecting),
        .effective_interval = schedule_effective_interval(&camera->schedule),
    };
}

const FrameResult *camera_newest(const Camera *camera)
{
    return &camera->newest;
}

const UpdateRecord *camera_update(const Camera *camera, int age)
{
    if (age >= MIN(camera->update_count, CAMERA_UPDATES_KEPT))
        return NULL;
    return &camera->updates[(camera->update_count - 1 - age) % CAMERA_UPDATES_KEPT];
}

const Perspective *camera_perspective(const Camera *camera)
{
    return &camera->perspective;
}
