#include "daemon/camera/camera.h"

#include "daemon/camera/capture.h"
#include "daemon/camera/flags.h"
#include "daemon/camera/frame_stats.h"
#include "daemon/camera/record_stream.h"
#include "daemon/events/event_builder.h"
#include "daemon/util/error_log.h"
#include "media/image/image.h"

struct Camera {
    CameraConfig config;
    SharedModel *model;
    const char *own_label; /* the model's; interned */
    Network *teacher;      /* NULL for none */
    char *folder;
    FrameWorker worker; /* the only part that the analysis threads touch */
    Capture *capture;
    RecordStream *record_stream;    /* NULL without a record_source */
    PacketRing *ring, *record_ring; /* of the one and of the other */
    CorrectionsFile *corrections_file;
    EventBus *bus;

    CaptureStatus capture_status;
    FrameResult newest;
    Image *last_image; /* a copy of the newest frame when it last went offline, or NULL */
    ZoneSet zone_set;
    EventBuilder *builder;
    bool takes_snapshots;
    Snapshots snapshots; /* of the oldest result in the ring */
    enum { SNAPSHOTS_UNCHOSEN, SNAPSHOTS_ENCODING, SNAPSHOTS_READY } snapshots_state;
    Perspective perspective;
    Error frame_error, update_error; /* the latest, if it failed; otherwise empty */
    int64_t frames; /* whose analyses have been taken in, so that it never runs ahead of `newest` */
    FrameRate rate;
    Latencies latencies;
    double analysis_seconds, learning_seconds; /* CPU time */
    UpdateSchedule schedule;
    CameraFlags flags;
    int model_version;
    CommandQueue commands;
    Corrections *corrections;
    UpdateHistory history;
    HashSchedule hash_schedule;
};

static void apply_interval(Camera *camera, int update_interval)
{
    camera->config.update_interval = update_interval;
    bool paused = camera->flags.set[FLAG_LEARNING_PAUSED];
    update_schedule_set_interval(&camera->schedule, paused ? 0 : update_interval);
    atomic_store(&camera->worker.learning, camera->schedule.interval > 0);
}

/* ---- Starting and stopping ---- */

Camera *camera_new(const CameraConfig *config, SharedModel *model, Network *teacher,
                   const char *folder, EventBus *bus, WorkQueue *work_queue, Error *error)
{
    Camera *camera = g_new0(Camera, 1);
    camera->config = camera_config_copy(config);
    camera->model = shared_model_keep(model);
    camera->own_label = g_intern_string(model->model->label);
    camera->teacher = network_keep(teacher);
    camera->folder = g_strdup(folder);
    camera->worker.recent_frames =
        recent_frames_new(&model->model->cascade->window, config->min_height);
    camera->bus = bus;
    camera->ring = packet_ring_new();
    camera->record_ring = packet_ring_new();
    g_autofree char *home = g_path_get_dirname(folder); /* which outlasts a change of model */
    zone_set_init(&camera->zone_set, home);
    flags_init(&camera->flags, home, work_queue);
    camera->worker.detecting = !camera->flags.set[FLAG_DETECTION_OFF];
    camera->builder = event_builder_new(bus);
    update_history_read(&camera->history, folder);
    camera->corrections_file = corrections_file_new(folder);
    camera->corrections =
        corrections_file_read(camera->corrections_file, &model->model->cascade->window);
    PipelineSettings settings = camera_pipeline_settings(config, teacher);
    settings.scene_learner.folder = camera->folder;
    settings.corrections = camera->corrections;
    if (camera->corrections)
        camera->worker.pipeline = pipeline_new(model->model, &settings, error);
    else
        error_no_memory(error);
    if (!camera->worker.pipeline) {
        camera_free(camera);
        return NULL;
    }

    camera->model_version = pipeline_version(camera->worker.pipeline);
    camera->perspective = pipeline_scene_model(camera->worker.pipeline)->perspective;
    camera->worker.blank = (FrameStamp){
        .camera = g_intern_string(config->name),
        .model_version = camera->model_version,
    };
    camera->newest.stamp = camera->worker.blank;
    return camera;
}

bool camera_start(Camera *camera, AnalysisPool *pool, int64_t delay, uv_async_t *wake,
                  const atomic_bool *polled, Error *error)
{
    camera->worker.wake = wake;
    camera->worker.polled = polled;
    camera->capture = capture_start(
        &camera->config, frame_queue_open(pool, frame_worker_take_frame, &camera->worker),
        camera->worker.recent_frames, camera->ring, delay, wake, error);
    if (!camera->capture || !camera->config.record_source)
        return camera->capture != NULL;
    camera->record_stream = record_stream_start(&camera->config, camera->record_ring, wake, error);
    return camera->record_stream != NULL;
}

void camera_stop(Camera *camera)
{
    if (camera->capture)
        capture_stop(camera->capture);
    record_stream_stop(camera->record_stream);
    event_builder_end_all(camera->builder);
}

bool camera_has_stopped(Camera *camera)
{
    return camera->snapshots_state != SNAPSHOTS_ENCODING &&
           record_stream_has_finished(camera->record_stream) &&
           (!camera->capture || capture_status(camera->capture).finished);
}

void camera_free(Camera *camera)
{
    capture_free(camera->capture);
    record_stream_free(camera->record_stream);
    packet_ring_release(camera->record_ring);
    packet_ring_release(camera->ring);
    frame_worker_discard_results(&camera->worker);
    frame_ref_release(camera->newest.frame_ref);
    snapshots_clear(&camera->snapshots);
    image_free(camera->last_image);
    event_builder_free(camera->builder);
    zone_set_clear(&camera->zone_set);
    update_history_clear(&camera->history);
    flags_clear(&camera->flags);
    pipeline_free(camera->worker.pipeline);
    corrections_release(camera->corrections);
    corrections_file_free(camera->corrections_file);
    recent_frames_free(camera->worker.recent_frames);
    network_release(camera->teacher);
    shared_model_release(camera->model);
    camera_config_clear(&camera->config);
    g_free(camera->folder);
    g_free(camera);
}

bool camera_can_retune(const Camera *camera, const CameraConfig *config, const SharedModel *model,
                       const Network *teacher, const char *folder)
{
    return model == camera->model && teacher == camera->teacher &&
           g_str_equal(folder, camera->folder) &&
           !camera_config_needs_restart(&camera->config, config);
}

bool camera_retune(Camera *camera, const Config *whole)
{
    const CameraConfig *config = config_find_camera(whole, camera_name(camera));
    zone_set_configure(&camera->zone_set, whole, config->name);
    camera->takes_snapshots = whole->snapshots;
    packet_ring_switch(camera->ring, whole->clips.enabled);
    packet_ring_switch(camera->record_ring, whole->clips.enabled);
    int interval = flags_interval(&camera->flags, config->update_interval);
    bool changed =
        camera->config.threshold != config->threshold || camera->config.update_interval != interval;
    camera->config.threshold = config->threshold;
    apply_interval(camera, interval);
    return changed;
}

void camera_pause(Camera *camera, bool paused)
{
    flags_set(&camera->flags, FLAG_LEARNING_PAUSED, paused);
    apply_interval(camera, camera->config.update_interval);
}

void camera_set_interval(Camera *camera, int update_interval)
{
    flags_set_interval(&camera->flags, update_interval);
    apply_interval(camera, update_interval);
}

void camera_detect(Camera *camera, bool detecting)
{
    flags_set(&camera->flags, FLAG_DETECTION_OFF, !detecting);
    atomic_store(&camera->worker.detecting, detecting);
    if (!detecting)
        event_builder_end_all(camera->builder);
    event_bus_publish_change(camera->bus, camera_name(camera));
}

void camera_arm(Camera *camera, bool armed)
{
    flags_set(&camera->flags, FLAG_DISARMED, !armed);
    event_bus_publish_change(camera->bus, camera_name(camera));
}

const ZoneSet *camera_zone_set(const Camera *camera)
{
    return &camera->zone_set;
}

void camera_draw_zones(Camera *camera, GArray *drawn)
{
    zone_set_draw(&camera->zone_set, drawn);
    event_bus_publish_change(camera->bus, camera_name(camera));
}

CameraResources camera_resources(Camera *camera)
{
    return (CameraResources){camera->worker.recent_frames, camera->corrections_file, camera->folder,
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
    command_queue_add_correction(&camera->commands);
    pipeline_offer(camera->worker.pipeline, corrections);
}

/* ---- Taking in results ---- */

/* NULL ends the error. */
static void note_error(const Camera *camera, Error *last, const Error *error)
{
    if (error)
        error_log_once(last, error, LOG_ERR, "camera %s", camera_name(camera));
    else
        error_log_end(last, NULL);
}

static void note_frame_error(Camera *camera, const FrameResult *result)
{
    Error too_small;
    const Error *error = result->failed ? &result->error : NULL;
    if (!error && !levels_check(&camera->model->model->cascade->window, result->width,
                                result->height, camera->config.min_height, &too_small))
        error = &too_small;
    note_error(camera, &camera->frame_error, error);
}

static EventBuilderRules rules_of(const Camera *camera)
{
    return (EventBuilderRules){&camera->zone_set, camera->config.threshold, camera->takes_snapshots,
                               camera->own_label, .disarmed = camera->flags.set[FLAG_DISARMED]};
}

static void encode_snapshots(void *data)
{
    Camera *camera = data;
    snapshots_encode(&camera->snapshots, result_ring_peek(&camera->worker.results));
}

static void finish_snapshots(void *data)
{
    ((Camera *)data)->snapshots_state = SNAPSHOTS_READY;
}

/* False while the encoder has them. */
static bool prepare_snapshots(Camera *camera, const FrameResult *result, WorkQueue *encoder)
{
    EventBuilderRules rules = rules_of(camera);
    if (camera->snapshots_state == SNAPSHOTS_UNCHOSEN &&
        event_builder_choose_snapshots(camera->builder, result, &rules, &camera->snapshots)) {
        camera->snapshots_state = SNAPSHOTS_ENCODING;
        work_queue_send(encoder, (Job){encode_snapshots, finish_snapshots, camera});
    }
    return camera->snapshots_state != SNAPSHOTS_ENCODING;
}

/* Takes its frame over. */
static void take_result(Camera *camera, const FrameResult *result)
{
    note_frame_error(camera, result);
    camera->analysis_seconds += result->cpu_seconds;
    if (result->failed)
        return;

    FrameResult *newest = &camera->newest;
    frame_ref_release(newest->frame_ref);
    memcpy(newest, result, offsetof(FrameResult, detections));
    newest->count = 0;
    if (result->analysed && atomic_load(&camera->worker.detecting)) {
        EventBuilderRules rules = rules_of(camera);
        newest->count = event_builder_step(camera->builder, result, &rules, &camera->snapshots,
                                           newest->detections);
        camera->model_version = MAX(camera->model_version, result->stamp.model_version);
        camera->frames++;
        update_schedule_count_frame(&camera->schedule);
        frame_rate_count(&camera->rate, g_get_monotonic_time());
        latencies_add(&camera->latencies, result->latency);
    } else {
        newest->stamp.model_version = camera->model_version;
        frame_rate_break(&camera->rate);
    }
    event_bus_publish_frame(camera->bus, newest);
}

static void take_capture_status(Camera *camera, const CaptureStatus *now)
{
    const char *reason = now->error.message;
    bool changed = now->state != camera->capture_status.state ||
                   !g_str_equal(reason, camera->capture_status.error.message);
    camera->capture_status = *now;
    if (!changed)
        return;
    log_line(*reason ? LOG_WARNING : LOG_INFO, "camera %s: %s%s%s", camera_name(camera),
             CAMERA_STATE_NAMES[now->state], *reason ? ": " : "", reason);
    event_bus_publish_change(camera->bus, camera_name(camera));
}

/* A device cannot be opened again while one of its buffers is out. */
static void give_back_frame(Camera *camera)
{
    image_free(camera->last_image);
    camera->last_image = image_copy(frame_ref_frame(camera->newest.frame_ref), &(Error){""});
    g_clear_pointer(&camera->newest.frame_ref, frame_ref_release);
}

void camera_poll(Camera *camera, WorkQueue *encoder)
{
    /* The status is read first, so that no result comes after the end of the stream. */
    CaptureStatus status = capture_status(camera->capture);
    if (status.state == CAMERA_ONLINE) /* at once, since a result may wait for its snapshots */
        take_capture_status(camera, &status);
    const FrameResult *result;
    while ((result = result_ring_peek(&camera->worker.results))) {
        if (!prepare_snapshots(camera, result, encoder))
            return;
        take_result(camera, result);
        snapshots_clear(&camera->snapshots);
        camera->snapshots_state = SNAPSHOTS_UNCHOSEN;
        result_ring_release(&camera->worker.results);
    }
    if (status.state == CAMERA_OFFLINE || status.state == CAMERA_ENDED) {
        if (!status.may_resume)
            event_builder_end_all(camera->builder);
        frame_rate_break(&camera->rate);
    }
    if (status.state == CAMERA_OFFLINE && camera->newest.frame_ref)
        give_back_frame(camera);
    take_capture_status(camera, &status);
}

void camera_record_update(Camera *camera, const UpdateResult *update)
{
    note_error(camera, &camera->update_error, update->succeeded ? NULL : &update->error);
    camera->learning_seconds += update->record.cpu_seconds;
    /* Its answer goes behind the write of a rollback's pause. */
    command_queue_finish(&camera->commands, camera->flags.work_queue);
    if (!update->succeeded)
        return;
    camera->model_version = MAX(camera->model_version, update->record.report.model_version);
    update_history_add(&camera->history, &update->record);
    camera->perspective = pipeline_scene_model(camera->worker.pipeline)->perspective;
    event_bus_publish_change(camera->bus, camera_name(camera));
}

HashNews camera_take_hash(Camera *camera, PerceptualHash *hash)
{
    if (camera->capture_status.state == CAMERA_OFFLINE)
        camera->hash_schedule = (HashSchedule){0};
    if (!camera->newest.frame_ref)
        return HASH_NONE;
    const Frame *frame = frame_ref_frame(camera->newest.frame_ref);
    return hash_schedule_offer(&camera->hash_schedule, &frame->y, g_get_monotonic_time(), hash);
}

/* ---- Status ---- */

const PerceptualHash *camera_first_hash(const Camera *camera)
{
    return camera->hash_schedule.has_first ? &camera->hash_schedule.first : NULL;
}

Camera *camera_find(const GPtrArray *cameras, const char *name)
{
    for (guint i = 0; i < cameras->len; i++) {
        if (g_str_equal(camera_name(cameras->pdata[i]), name))
            return cameras->pdata[i];
    }
    return NULL;
}

const CameraConfig *camera_config(const Camera *camera)
{
    return &camera->config;
}

const char *camera_name(const Camera *camera)
{
    return camera->config.name;
}

Pipeline *camera_pipeline(Camera *camera)
{
    return camera->worker.pipeline;
}

PacketRing *camera_packet_ring(Camera *camera)
{
    return record_stream_is_online(camera->record_stream) ? camera->record_ring : camera->ring;
}

UpdateSchedule *camera_schedule(Camera *camera)
{
    return &camera->schedule;
}

CommandQueue *camera_commands(Camera *camera)
{
    return &camera->commands;
}

static const char *worst_error(const Camera *camera)
{
    const Error *faults[] = {&camera->capture_status.error, &camera->frame_error,
                             &camera->update_error};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        if (*faults[i]->message)
            return faults[i]->message;
    }
    return flags_error(&camera->flags);
}

CameraStatus camera_status(const Camera *camera)
{
    const QuerySlot *slot = pipeline_query_slot(camera->worker.pipeline);
    return (CameraStatus){
        .name = camera->config.name,
        .source = camera->config.source_name,
        .state = camera->capture_status.state,
        .label = camera->own_label,
        .labels = pipeline_labels(camera->worker.pipeline),
        .error = worst_error(camera),
        .frames = camera->frames,
        .dropped = camera->capture_status.dropped + atomic_load(&camera->worker.results.refused),
        .updates = camera->history.count,
        .teacher_queries = slot ? query_slot_answers(slot) : 0,
        .queries_spared = atomic_load(&camera->worker.queries_spared),
        .agreement = atomic_load(&camera->worker.agreement),
        .last_frame_time = camera->newest.stamp.time,
        .width = camera->newest.width,
        .height = camera->newest.height,
        .fps = frame_rate_per_second(&camera->rate, g_get_monotonic_time()),
        .latency = latencies_percentiles(&camera->latencies),
        .cpu = {camera->capture_status.cpu_seconds, camera->analysis_seconds,
                camera->learning_seconds, slot ? query_slot_cpu_seconds(slot) : 0},
        .threshold = camera->config.threshold,
        .method = (Method)camera->config.method,
        .model_version = camera->model_version,
        .update_interval = camera->config.update_interval,
        .paused = camera->flags.set[FLAG_LEARNING_PAUSED],
        .detecting = atomic_load(&camera->worker.detecting),
        .armed = !camera->flags.set[FLAG_DISARMED],
        .effective_interval = update_schedule_effective_interval(&camera->schedule),
    };
}

const FrameResult *camera_newest(const Camera *camera)
{
    return &camera->newest;
}

const Frame *camera_last_frame(const Camera *camera)
{
    if (camera->newest.frame_ref)
        return frame_ref_frame(camera->newest.frame_ref);
    return camera->last_image ? image_frame(camera->last_image) : NULL;
}

const UpdateHistory *camera_history(const Camera *camera)
{
    return &camera->history;
}

const Perspective *camera_perspective(const Camera *camera)
{
    return &camera->perspective;
}
