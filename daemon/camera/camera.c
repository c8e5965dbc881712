#include "daemon/camera/camera.h"

#include "daemon/camera/analyst.h"
#include "daemon/camera/latency.h"
#include "daemon/camera/rate.h"
#include "daemon/camera/switches.h"
#include "daemon/events/chronicle.h"
#include "daemon/ingest/feed.h"
#include "daemon/log.h"

struct Camera {
    CameraConfig config;
    SharedModel *model;
    char *folder;
    Analyst analyst; /* the only part that the hot threads touch */
    Feed *feed;
    Ledger *ledger;
    Herald *herald;

    FeedStatus feed_status;
    FrameResult newest;
    Zoning zoning;
    Chronicle *chronicle;
    bool snapshots;
    Perspective perspective;
    Error frame_fault, update_fault; /* the latest, if it failed; otherwise empty */
    Rate rate;
    Latencies latencies;
    double analysis_seconds, learning_seconds; /* CPU time */
    int model_version;
    Schedule schedule;
    Switches switches;
    Chore chore;
    Corrections *corrections;
    bool corrected; /* since the last CHORE_CORRECT began */
    int64_t update_count;
    UpdateRecord updates[CAMERA_UPDATES_KEPT];
};

/* ---- Starting and stopping ---- */

Camera *camera_new(const CameraConfig *config, SharedModel *model, const char *folder,
                   Herald *herald, Clerk *clerk, Error *error)
{
    Camera *camera = g_new0(Camera, 1);
    camera->config = camera_config_copy(config);
    camera->model = shared_model_keep(model);
    camera->folder = g_strdup(folder);
    camera->analyst.reel = reel_new(&model->model->cascade->window, config->min_height);
    camera->herald = herald;
    g_autofree char *home = g_path_get_dirname(folder); /* which outlasts a change of model */
    zoning_init(&camera->zoning, home);
    switches_init(&camera->switches, home, clerk);
    camera->analyst.detecting = !camera->switches.set[SWITCH_DETECTION_OFF];
    camera->chronicle = chronicle_new(herald);
    camera->ledger = ledger_new(folder);
    camera->corrections = ledger_read(camera->ledger, &model->model->cascade->window);
    PipelineSettings settings = plan_pipeline_settings(config);
    settings.tutor.folder = camera->folder;
    settings.corrections = camera->corrections;
    if (camera->corrections)
        camera->analyst.pipeline = pipeline_new(model->model, &settings, error);
    else
        error_no_memory(error);
    if (!camera->analyst.pipeline) {
        camera_free(camera);
        return NULL;
    }

    camera->model_version = pipeline_version(camera->analyst.pipeline);
    camera->perspective = pipeline_knowledge(camera->analyst.pipeline)->perspective;
    camera->analyst.blank = (FrameStamp){
        .camera = g_intern_string(config->name),
        .label = g_intern_string(model->model->label),
        .model_version = camera->model_version,
    };
    camera->newest.stamp = camera->analyst.blank;
    camera_set_interval(camera, config->update_interval);
    return camera;
}

bool camera_start(Camera *camera, HotPool *pool, int64_t delay, uv_async_t *wake, Error *error)
{
    camera->analyst.wake = wake;
    camera->feed =
        feed_start(&camera->config, lane_open(pool, analyst_take_frame, &camera->analyst),
                   camera->analyst.reel, delay, wake, error);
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
    analyst_discard_results(&camera->analyst);
    still_release(camera->newest.still);
    chronicle_free(camera->chronicle);
    zoning_clear(&camera->zoning);
    switches_clear(&camera->switches);
    pipeline_free(camera->analyst.pipeline);
    corrections_release(camera->corrections);
    ledger_free(camera->ledger);
    reel_free(camera->analyst.reel);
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
    switches_set(&camera->switches, SWITCH_LEARNING_PAUSED, paused);
    camera_set_interval(camera, camera->config.update_interval);
}

void camera_set_interval(Camera *camera, int update_interval)
{
    camera->config.update_interval = update_interval;
    bool paused = camera->switches.set[SWITCH_LEARNING_PAUSED];
    schedule_set_interval(&camera->schedule, paused ? 0 : update_interval);
    atomic_store(&camera->analyst.learning, camera->schedule.interval > 0);
}

void camera_detect(Camera *camera, bool detecting)
{
    switches_set(&camera->switches, SWITCH_DETECTION_OFF, !detecting);
    atomic_store(&camera->analyst.detecting, detecting);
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
    return (CameraRecords){camera->analyst.reel, camera->ledger, camera->folder,
                           camera->model->model, camera->config.min_height};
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
    pipeline_offer(camera->analyst.pipeline, corrections);
}

/* ---- Taking in news ---- */

/* Logs a fault when it begins, not each time that it repeats. NULL ends it. */
static void note_fault(const Camera *camera, Error *latest, const Error *fault)
{
    if (fault && !g_str_equal(fault->message, latest->message))
        log_line(LOG_ERR, "camera %s: %s", camera_name(camera), fault->message);
    error_set(latest, "%s", fault ? fault->message : "");
}

static void note_frame_fault(Camera *camera, const FrameResult *result)
{
    Error blind;
    const Error *fault = result->failed ? &result->error : NULL;
    if (!fault && !levels_check(&camera->model->model->cascade->window, result->width,
                                result->height, camera->config.min_height, &blind))
        fault = &blind;
    note_fault(camera, &camera->frame_fault, fault);
}

/* Takes its still over. */
static void take_result(Camera *camera, const FrameResult *result)
{
    note_frame_fault(camera, result);
    camera->analysis_seconds += result->cpu_seconds;
    if (result->failed)
        return;

    FrameResult *newest = &camera->newest;
    still_release(newest->still);
    memcpy(newest, result, offsetof(FrameResult, detections));
    newest->count = 0;
    if (result->analysed && atomic_load(&camera->analyst.detecting)) {
        ChronicleRules rules = {&camera->zoning, camera->config.threshold, camera->snapshots};
        newest->count = chronicle_step(camera->chronicle, result, &rules, newest->detections);
        camera->model_version = MAX(camera->model_version, result->stamp.model_version);
        schedule_count_frame(&camera->schedule);
        rate_count(&camera->rate, g_get_monotonic_time());
        latencies_add(&camera->latencies, result->latency);
    } else {
        newest->stamp.model_version = camera->model_version;
        rate_break(&camera->rate);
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
    while ((result = outbox_peek(&camera->analyst.outbox))) {
        take_result(camera, result);
        outbox_release(&camera->analyst.outbox);
    }
    if (status.state == FEED_OFFLINE || status.state == FEED_ENDED) {
        chronicle_end_all(camera->chronicle);
        rate_break(&camera->rate);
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
        .frames = atomic_load(&camera->analyst.frames),
        .cpu_seconds = lesson->cpu_seconds,
        .report = lesson->report,
    };
    camera->perspective = pipeline_knowledge(camera->analyst.pipeline)->perspective;
    herald_tell_change(camera->herald, camera_name(camera));
}

/* ---- Telling ---- */

const char *camera_name(const Camera *camera)
{
    return camera->config.name;
}

Pipeline *camera_pipeline(Camera *camera)
{
    return camera->analyst.pipeline;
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

CameraStatus camera_status(const Camera *camera)
{
    return (CameraStatus){
        .name = camera->config.name,
        .source = camera->config.source_name,
        .state = feed_state_name(camera->feed_status.state),
        .label = camera->analyst.blank.label,
        .error = worst_fault(camera),
        .frames = atomic_load(&camera->analyst.frames),
        .dropped = camera->feed_status.dropped,
        .updates = camera->update_count,
        .last_frame_time = camera->newest.stamp.time,
        .width = camera->newest.width,
        .height = camera->newest.height,
        .fps = rate_per_second(&camera->rate, g_get_monotonic_time()),
        .latency = latencies_percentiles(&camera->latencies),
        .cpu = {camera->feed_status.cpu_seconds, camera->analysis_seconds,
                camera->learning_seconds},
        .threshold = camera->config.threshold,
        .method = (Method)camera->config.method,
        .model_version = camera->model_version,
        .update_interval = camera->config.update_interval,
        .paused = camera->switches.set[SWITCH_LEARNING_PAUSED],
        .detecting = atomic_load(&camera->analyst.detecting),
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
