#include "daemon/api/correction_routes.h"

#include <turbojpeg.h>

#include "config/number.h"
#include "daemon/api/request_util.h"
#include "daemon/store/event_file.h"
#include "pipeline/corrections/crop.h"
#include "proto/requests.h"

/* Microseconds between a correction's time and its picture's. Any longer, and someone who was
 * walking has left an empty place, which would be taken for them. */
enum { LONGEST_GAP = 1500000 };

typedef struct CorrectionJob CorrectionJob;

struct CorrectionJob {
    Reply (*apply)(CorrectionJob *job, const Corrections *old);
    Camera *camera; /* the camera set drains the work queue before any camera leaves */
    CameraResources resources;
    Exchange *exchange;
    Event *event; /* that feedback was given on; NULL for the other routes */

    Correction correction;
    RecentFrame frame;
    UserBox user_box;
    int64_t id; /* of the one to remove */

    Corrections *changed; /* once they are on the disk */
    Reply reply;
};

/* Takes the set over, which is NULL if memory ran out. */
static Reply store(CorrectionJob *job, Corrections *changed, unsigned status,
                   const Correction *answer)
{
    Error error;
    if (changed ? corrections_file_write(job->resources.corrections_file, changed, &error)
                : error_no_memory(&error)) {
        job->changed = changed;
        return (Reply){.status = status, .body = correction_to_json(answer)};
    }
    corrections_release(changed);
    return not_stored(&error);
}

static bool crop_from_frame(CorrectionJob *job, uint8_t *sample, Error *error)
{
    Image *image = recent_frame_decode(&job->frame, error);
    bool done = image && crop_sample(job->resources.model->cascade, image_frame(image),
                                     &job->user_box, &job->correction.origin, sample, error);
    image_free(image);
    return done;
}

static Reply add(CorrectionJob *job, const Corrections *old)
{
    if (old->count == CORRECTIONS_MAX)
        return reply_error(MHD_HTTP_CONFLICT, "too_many",
                           "a camera keeps at most %d corrections; delete one first",
                           CORRECTIONS_MAX);
    Error error;
    uint8_t sample[WINDOW_MAX_SIDE * CHANNELS * WINDOW_MAX_SIDE];
    if (!crop_from_frame(job, sample, &error))
        return not_stored(&error);
    Corrections *changed = corrections_with(old, job->correction, sample);
    return store(job, changed, MHD_HTTP_CREATED, changed ? &changed->items[old->count] : NULL);
}

static Reply remove_by_id(CorrectionJob *job, const Corrections *old)
{
    int index = corrections_find(old, job->id);
    if (index < 0)
        return reply_error(MHD_HTTP_NOT_FOUND, "not_found",
                           "there is no correction %" G_GINT64_FORMAT, job->id);
    return store(job, corrections_without(old, index), MHD_HTTP_OK, &old->items[index]);
}

/* The correction that equals the wanted one, or NULL. */
static const Correction *find_equal(const Corrections *corrections, const Correction *correction)
{
    for (int i = 0; i < corrections->count; i++) {
        const Correction *item = &corrections->items[i];
        if (item->label == correction->label && item->time == correction->time &&
            item->box.x == correction->box.x && item->box.y == correction->box.y &&
            item->box.h == correction->box.h)
            return item;
    }
    return NULL;
}

/* An error in finding the frame matters only if the correction is not there. */
static Reply add_once(CorrectionJob *job, const Corrections *old)
{
    const Correction *existing = find_equal(old, &job->correction);
    if (!existing)
        return job->reply.status ? job->reply : add(job, old);
    reply_discard(job->reply);
    return reply_ok(correction_to_json(existing));
}

static Reply remove_equal(CorrectionJob *job, const Corrections *old)
{
    const Correction *existing = find_equal(old, &job->correction);
    if (!existing)
        return reply_ok(json_null());
    job->id = existing->id;
    return remove_by_id(job, old);
}

/* On the work queue's thread. Only `finish` changes a camera's corrections, so they hold still. */
static void work(void *data)
{
    CorrectionJob *job = data;
    job->reply = job->apply(job, camera_corrections(job->camera));
}

/* Uses up the event and the reply to its correction. The mark stands even if that is an error. */
static Reply feedback_reply(Event *event, Reply correction)
{
    json_t *body = event_to_json(event, event->snapshot.picture != NULL);
    const char *why = correction.message;
    bool corrected = event->false_positive && !why;
    json_object_set(body, "correction", corrected ? correction.body : json_null());
    json_object_set_new(body, "reason",
                        why ? json_sprintf("no correction was %s: %s",
                                           event->false_positive ? "made" : "taken back", why)
                            : json_null());
    reply_discard(correction);
    event_release(event);
    return reply_ok(body);
}

static void finish(void *data)
{
    CorrectionJob *job = data;
    if (job->changed)
        camera_correct(job->camera, job->changed);
    exchange_answer(job->exchange,
                    job->event ? feedback_reply(job->event, job->reply) : job->reply);
    recent_frame_clear(&job->frame);
    g_free(job);
}

static void submit(CameraSet *camera_set, CorrectionJob job)
{
    job.resources = camera_resources(job.camera);
    work_queue_send(camera_set_work_queue(camera_set),
                    (Job){work, finish, g_memdup2(&job, sizeof job)});
}

/* ---- Finding the frame ---- */

static Reply no_picture(int64_t time, int64_t nearest, int64_t oldest)
{
    g_autofree char *reach = time_to_text(oldest);
    g_autofree char *other = time_to_text(nearest);
    if (time < oldest)
        return reply_error(MHD_HTTP_CONFLICT, "no_picture",
                           "time: the camera's pictures reach back only to %s", reach);
    return reply_error(MHD_HTTP_CONFLICT, "no_picture",
                       "time: no picture was kept then; the nearest is of %s, and they reach back "
                       "to %s",
                       other, reach);
}

/* From the recent frames, or else the newest frame. False if the camera has neither. */
static bool nearest_frame(CorrectionJob *job, int64_t *oldest)
{
    Camera *camera = job->camera;
    int64_t time = job->correction.time;
    const FrameResult *newest = camera_newest(camera);
    *oldest = newest->stamp.time;
    bool kept =
        recent_frames_nearest(camera_resources(camera).recent_frames, time, &job->frame, oldest);
    if (newest->frame_ref &&
        (!kept || ABS(newest->stamp.time - time) < ABS(job->frame.time - time))) {
        recent_frame_clear(&job->frame);
        job->frame = recent_frame_of(newest->frame_ref, newest->stamp.time);
    }
    return recent_frame_exists(&job->frame);
}

/* Checks the correction's box against the job's frame, or else the camera's nearest in time.
 * Returns an error, or a reply with no status. */
static Reply choose_frame(CorrectionJob *job)
{
    const Correction *correction = &job->correction;
    const RecentFrame *frame = &job->frame;
    int64_t oldest = frame->time;
    if (!recent_frame_exists(frame) && !nearest_frame(job, &oldest))
        return reply_error(MHD_HTTP_CONFLICT, "no_picture", "time: the camera has no pictures yet");
    int64_t gap = ABS(frame->time - correction->time);
    CameraResources resources = camera_resources(job->camera);
    job->user_box = (UserBox){correction->box, (float)gap / G_USEC_PER_SEC, resources.min_height};
    Error error;
    if (!crop_check(&resources.model->cascade->window, &job->user_box, frame->width, frame->height,
                    &error))
        return bad_request(&error);
    return gap > LONGEST_GAP ? no_picture(correction->time, frame->time, oldest) : (Reply){0};
}

/* ---- The routes of corrections ---- */

Reply get_corrections(const Request *request)
{
    const Camera *camera = request_camera(request);
    if (!camera)
        return no_such_camera(request);
    const Corrections *corrections = camera_corrections(camera);
    json_t *list = json_array();
    for (int i = corrections->count; i-- > 0;)
        json_array_append_new(list, correction_to_json(&corrections->items[i]));
    return reply_ok(json_pack("{ss so}", "camera", camera_name(camera), "corrections", list));
}

Reply post_correction(const Request *request)
{
    CorrectionJob job = {add, request_camera(request), .exchange = request->exchange,
                         .correction.time = g_get_real_time()};
    if (!job.camera)
        return no_such_camera(request);
    Error error;
    if (!correction_parse(request->body, request->body_size, &job.correction, &error))
        return bad_request(&error);
    if (job.correction.time > g_get_real_time() + LONGEST_GAP)
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "time: it is in the future");
    Reply refusal = choose_frame(&job);
    if (refusal.status) {
        recent_frame_clear(&job.frame);
        return refusal;
    }
    submit(request_context(request)->camera_set, job);
    return reply_later(request);
}

Reply delete_correction(const Request *request)
{
    CorrectionJob job = {remove_by_id, request_camera(request), .exchange = request->exchange};
    if (!job.camera)
        return no_such_camera(request);
    Error error;
    if (!number_parse_integer(request->id, 1, INT64_MAX, &job.id, &error))
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "id: %s", error.message);
    submit(request_context(request)->camera_set, job);
    return reply_later(request);
}

/* ---- Feedback on an event ---- */

/* It has no `jpeg` unless the picture is one that recent_frame_decode can read. The size is the
 * picture's own, since the camera's may have changed during the event. */
static RecentFrame snapshot_frame(const Snapshot *snapshot)
{
    tjhandle decoder = snapshot->picture ? tjInitDecompress() : NULL;
    if (!decoder)
        return (RecentFrame){0};
    RecentFrame frame = {.time = snapshot->time, .full_range = true};
    int sampling, colours;
    if (tjDecompressHeader3(decoder, g_bytes_get_data(snapshot->picture, NULL),
                            g_bytes_get_size(snapshot->picture), &frame.width, &frame.height,
                            &sampling, &colours) == 0 &&
        sampling == TJSAMP_420 && frame.width % 2 == 0 && frame.height % 2 == 0)
        frame.jpeg = g_bytes_ref(snapshot->picture);
    tjDestroy(decoder);
    return frame;
}

typedef struct {
    const ApiContext *context;
    Exchange *exchange;
    char *id;
    bool false_positive;
    Event *event; /* once it has been marked; NULL if there is none */
} Feedback;

static bool mark(Database *database, void *data)
{
    Feedback *feedback = data;
    event_file_mark(database, feedback->id, feedback->false_positive);
    feedback->event = query_whole_event(database, feedback->id);
    return false;
}

/* Takes the event over. The camera is looked up only now, since a reload may have come between. */
static void correct_event(const ApiContext *context, Exchange *exchange, Event *event)
{
    event_bus_mark(context->bus, event->id, event->false_positive);
    Camera *camera = camera_set_find(context->camera_set, event->camera);
    if (!camera) {
        Reply gone = reply_error(MHD_HTTP_NOT_FOUND, "not_found", "there is no camera %s any more",
                                 event->camera);
        exchange_answer(exchange, feedback_reply(event, gone));
        return;
    }
    if (event->label != camera_status(camera).label) {
        Reply other = reply_error(
            MHD_HTTP_BAD_REQUEST, "bad_request",
            "corrections are for the label of the camera's model, and %s is not", event->label);
        exchange_answer(exchange, feedback_reply(event, other));
        return;
    }
    const Snapshot *snapshot = &event->snapshot;
    CorrectionJob job = {
        event->false_positive ? add_once : remove_equal, camera, .exchange = exchange,
        .event = event,
        .correction = {.time = snapshot->time, .box = snapshot->box, .label = BACKGROUND}};
    if (event->false_positive) {
        job.frame = snapshot_frame(snapshot);
        job.reply = choose_frame(&job);
    }
    submit(context->camera_set, job);
}

static void feedback_free(Feedback *feedback)
{
    event_release(feedback->event);
    g_free(feedback->id);
    g_free(feedback);
}

static void on_marked(void *data, const Error *error)
{
    Feedback *feedback = data;
    if (error)
        exchange_answer(feedback->exchange, store_has_failed(error));
    else if (!feedback->event)
        exchange_answer(feedback->exchange, no_such_event(feedback->id));
    else
        correct_event(feedback->context, feedback->exchange, g_steal_pointer(&feedback->event));
    feedback_free(feedback);
}

Reply post_feedback(const Request *request)
{
    Error error;
    json_auto_t *body = object_parse(request->body, request->body_size, &error);
    const json_t *correct = json_object_get(body, "correct");
    if (body && !json_is_boolean(correct))
        error_set(&error, "correct: expected true or false");
    if (!json_is_boolean(correct))
        return bad_request(&error);

    Feedback *feedback = g_new(Feedback, 1);
    *feedback = (Feedback){request->context, request->exchange, g_strdup(request->id),
                           .false_positive = json_is_false(correct)};
    if (store_submit(request_store(request),
                     (StoreJob){JOB_WRITE, mark, on_marked, .data = feedback}))
        return reply_later(request);
    feedback_free(feedback);
    return store_is_busy();
}
