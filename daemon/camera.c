#include "daemon/camera.h"

#include "daemon/feed.h"
#include "daemon/latency.h"
#include "daemon/log.h"
#include "daemon/thread.h"

/* The weight of the latest gap between frames in the reported rate. */
static const double RATE_SMOOTHING = 0.1;

struct Camera {
    CameraConfig config;
    FrameStamp blank; /* the camera and label, interned so that history may outlive them */
    SharedModel *model;
    char *folder;
    Pipeline *pipeline;
    Feed *feed;
    Reel *reel;
    Ledger *ledger;
    uv_async_t *wake;

    /* Shared with the hot threads. */
    atomic_bool learning;   /* a reload sets it while frames are being analysed */
    _Atomic int64_t frames; /* counted here, since a full outbox loses results */
    Outbox outbox;

    /* The loop's. */
    FeedStatus feed_status;
    FrameResult newest;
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

/* On a hot thread. If the loop is so far behind that the outbox is full, the frame is still
 * analysed and learned from, and only its report is lost. */
static void analyse(void *data, Scanner *scanner, const SourceFrame *frame)
{
    Camera *camera = data;
    double start = thread_cpu_seconds();
    FrameResult unread;
    FrameResult *slot = outbox_reserve(&camera->outbox);
    FrameResult *result = slot ? slot : &unread;
    result->stamp = camera->blank;
    result->stamp.frame = frame->number;
    result->stamp.time = g_get_real_time();
    result->stamp.seconds = frame->seconds;
    result->width = frame->frame.y.width;
    result->height = frame->frame.y.height;

    Findings findings;
    result->failed = !pipeline_process(camera->pipeline, scanner, &frame->frame, frame->seconds,
                                       atomic_load(&camera->learning), &findings, &result->error);
    if (!result->failed) {
        result->stamp.model_version = findings.model_version;
        result->count = findings.count;
        for (int i = 0; i < findings.count; i++)
            result->detections[i] = findings.detections[i];
        if (findings.eventful)
            reel_mark(camera->reel);
        atomic_fetch_add(&camera->frames, 1);
    }
    result->cpu_seconds = thread_cpu_seconds() - start;
    result->latency = (double)(g_get_monotonic_time() - frame->offered_at) / G_TIME_SPAN_SECOND;
    if (slot)
        outbox_send(&camera->outbox);
    uv_async_send(camera->wake);
}

/* ---- Starting and stopping ---- */

Camera *camera_new(const CameraConfig *config, SharedModel *model, const char *folder, Error *error)
{
    Camera *camera = g_new0(Camera, 1);
    camera->config = camera_config_copy(config);
    camera->model = shared_model_keep(model);
    camera->folder = g_strdup(folder);
    camera->reel = reel_new(&model->model->cascade->window, config->min_height);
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
    camera->blank = (FrameStamp){
        .camera = g_intern_string(config->name),
        .label = g_intern_string(model->model->label),
        .model_version = camera->model_version,
    };
    camera->newest.stamp = camera->blank;
    camera_retune(camera, config);
    return camera;
}

bool camera_start(Camera *camera, HotPool *pool, int64_t delay, uv_async_t *wake, Error *error)
{
    camera->wake = wake;
    camera->feed = feed_start(&camera->config, lane_open(pool, analyse, camera), camera->reel,
                              delay, wake, error);
    return camera->feed != NULL;
}

void camera_stop(Camera *camera)
{
    if (camera->feed)
        feed_stop(camera->feed);
}

bool camera_has_stopped(Camera *camera)
{
    return !camera->feed || feed_status(camera->feed).finished;
}

void camera_free(Camera *camera)
{
    feed_free(camera->feed);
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

bool camera_retune(Camera *camera, const CameraConfig *config)
{
    bool changed = camera->config.threshold != config->threshold ||
                   camera->config.update_interval != config->update_interval;
    camera->config.threshold = config->threshold;
    camera->config.update_interval = config->update_interval;
    camera_pause(camera, camera->paused);
    return changed;
}

void camera_pause(Camera *camera, bool paused)
{
    camera->paused = paused;
    schedule_set_interval(&camera->schedule, paused ? 0 : camera->config.update_interval);
    atomic_store(&camera->learning, camera->schedule.interval > 0);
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

static void take_result(Camera *camera, const FrameResult *result, History *history)
{
    note_fault(camera, &camera->frame_fault, result->failed ? &result->error : NULL);
    camera->analysis_seconds += result->cpu_seconds;
    if (result->failed)
        return;

    FrameResult *newest = &camera->newest;
    memcpy(newest, result, offsetof(FrameResult, detections));
    newest->count = 0;
    for (const Detection *found = result->detections;
         newest->count < result->count && found->confidence >= camera->config.threshold; found++) {
        newest->detections[newest->count++] = *found;
        history_add(history, &result->stamp, found);
    }

    camera->model_version = MAX(camera->model_version, result->stamp.model_version);
    schedule_count_frame(&camera->schedule);
    measure_rate(camera);
    latencies_add(&camera->latencies, result->latency);
}

static void take_feed_status(Camera *camera, const FeedStatus *now)
{
    const char *reason = now->error.message;
    if (now->state != camera->feed_status.state ||
        !g_str_equal(reason, camera->feed_status.error.message)) {
        log_line(*reason ? LOG_WARNING : LOG_INFO, "camera %s: %s%s%s", camera_name(camera),
                 feed_state_name(now->state), *reason ? ": " : "", reason);
    }
    if (now->state != FEED_ONLINE)
        camera->last_result_at = 0;
    camera->feed_status = *now;
}

void camera_poll(Camera *camera, History *history)
{
    FeedStatus status =
        feed_status(camera->feed); /* first, so that no result comes after its end */
    const FrameResult *result;
    while ((result = outbox_peek(&camera->outbox))) {
        take_result(camera, result, history);
        outbox_release(&camera->outbox);
    }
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
