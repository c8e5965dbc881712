#include "daemon/api/correction_routes.h"

#include <turbojpeg.h>

#include "daemon/api/request_util.h"
#include "daemon/api/store_query.h"
#include "daemon/store/write_batch.h"
#include "pipeline/corrections/crop.h"
#include "proto/requests.h"

/* Microseconds between a correction's time and its picture's. Any longer, and someone who was
 * walking has left an empty place, which would be taken for them. */
enum { LONGEST_GAP = 1500000 };

typedef struct Amendment Amendment;

struct Amendment {
    Reply (*amend)(Amendment *amendment, const Corrections *old);
    Camera *camera; /* the camera set drains the work queue before any camera leaves */
    CameraRecords records;
    Sequel sequel;

    Correction wish;
    JpegFrame shot;
    UserBox pointer;
    int64_t id; /* of the one to remove */

    Corrections *amended; /* once they are on the disk */
    Reply reply;
};

/* Takes the set over, which is NULL if memory ran out. */
static Reply store(Amendment *amendment, Corrections *amended, unsigned status,
                   const Correction *subject)
{
    Error error;
    if (amended ? corrections_file_write(amendment->records.corrections_file, amended, &error)
                : error_no_memory(&error)) {
        amendment->amended = amended;
        return (Reply){.status = status, .body = correction_to_json(subject)};
    }
    corrections_release(amended);
    return not_stored(&error);
}

static bool cut_sample(Amendment *amendment, uint8_t *sample, Error *error)
{
    Frame frame;
    void *pixels = shot_decode(&amendment->shot, &frame, error);
    bool done = pixels && crop_sample(amendment->records.model->cascade, &frame,
                                      &amendment->pointer, &amendment->wish.origin, sample, error);
    g_free(pixels);
    return done;
}

static Reply add(Amendment *amendment, const Corrections *old)
{
    if (old->count == CORRECTIONS_MAX)
        return reply_error(MHD_HTTP_CONFLICT, "too_many",
                           "a camera keeps at most %d corrections; delete one first",
                           CORRECTIONS_MAX);
    Error error;
    uint8_t sample[WINDOW_MAX_SIDE * CHANNELS * WINDOW_MAX_SIDE];
    if (!cut_sample(amendment, sample, &error))
        return not_stored(&error);
    Corrections *amended = corrections_with(old, amendment->wish, sample);
    return store(amendment, amended, MHD_HTTP_CREATED,
                 amended ? &amended->items[old->count] : NULL);
}

static Reply take_back(Amendment *amendment, const Corrections *old)
{
    int index = corrections_find(old, amendment->id);
    if (index < 0)
        return reply_error(MHD_HTTP_NOT_FOUND, "not_found",
                           "there is no correction %" G_GINT64_FORMAT, amendment->id);
    return store(amendment, corrections_without(old, index), MHD_HTTP_OK, &old->items[index]);
}

/* The correction that says what the wish says, or NULL. */
static const Correction *find_twin(const Corrections *corrections, const Correction *wish)
{
    for (int i = 0; i < corrections->count; i++) {
        const Correction *item = &corrections->items[i];
        if (item->side == wish->side && item->time == wish->time && item->box.x == wish->box.x &&
            item->box.y == wish->box.y && item->box.h == wish->box.h)
            return item;
    }
    return NULL;
}

/* A refusal that is in hand already matters only if the correction is not there. */
static Reply add_once(Amendment *amendment, const Corrections *old)
{
    const Correction *twin = find_twin(old, &amendment->wish);
    if (!twin)
        return amendment->reply.status ? amendment->reply : add(amendment, old);
    reply_discard(amendment->reply);
    return reply_ok(correction_to_json(twin));
}

static Reply take_back_twin(Amendment *amendment, const Corrections *old)
{
    const Correction *twin = find_twin(old, &amendment->wish);
    if (!twin)
        return reply_ok(json_null());
    amendment->id = twin->id;
    return take_back(amendment, old);
}

/* On the work queue's thread. Only `finish` changes a camera's corrections, so they hold still. */
static void work(void *data)
{
    Amendment *amendment = data;
    amendment->reply = amendment->amend(amendment, camera_corrections(amendment->camera));
}

static void finish(void *data)
{
    Amendment *amendment = data;
    if (amendment->amended)
        camera_correct(amendment->camera, amendment->amended);
    amendment->sequel.call(amendment->sequel.data, amendment->reply);
    g_bytes_unref(amendment->shot.jpeg);
    g_free(amendment);
}

static void submit(CameraSet *camera_set, Amendment amendment)
{
    amendment.records = camera_records(amendment.camera);
    work_queue_send(camera_set_work_queue(camera_set),
                    (Job){work, finish, g_memdup2(&amendment, sizeof amendment)});
}

static void answer(void *exchange, Reply reply)
{
    exchange_answer(exchange, reply);
}

static Reply submit_for(const Request *request, CameraSet *camera_set, Amendment amendment)
{
    amendment.sequel = (Sequel){answer, request->exchange};
    Reply later = reply_later(request);
    submit(camera_set, amendment);
    return later;
}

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
static bool nearest_shot(Camera *camera, int64_t time, JpegFrame *shot, int64_t *oldest)
{
    RecentFrames *recent_frames = camera_records(camera).recent_frames;
    const FrameResult *newest = camera_newest(camera);
    *shot = (JpegFrame){0};
    *oldest = newest->stamp.time;
    bool kept = recent_frames_nearest(recent_frames, time, shot, oldest);
    if (newest->still && (!kept || ABS(newest->stamp.time - time) < ABS(shot->time - time))) {
        g_bytes_unref(shot->jpeg);
        *shot =
            recent_frames_encode(recent_frames, frame_ref_frame(newest->still), newest->stamp.time);
    }
    return shot->jpeg != NULL;
}

/* Points the wish at its shot, which is the camera's nearest unless it has one. Returns a refusal,
 * or a reply with no status. */
static Reply aim(Amendment *amendment)
{
    const Correction *wish = &amendment->wish;
    JpegFrame *shot = &amendment->shot;
    int64_t oldest = shot->time;
    if (!shot->jpeg && !nearest_shot(amendment->camera, wish->time, shot, &oldest))
        return reply_error(MHD_HTTP_CONFLICT, "no_picture", "time: the camera has no pictures yet");
    int64_t gap = ABS(shot->time - wish->time);
    CameraRecords records = camera_records(amendment->camera);
    amendment->pointer = (UserBox){wish->box, (float)gap / G_USEC_PER_SEC, records.min_height};
    Error error;
    if (!crop_check(&records.model->cascade->window, &amendment->pointer, shot->width, shot->height,
                    &error))
        return bad_request(&error);
    return gap > LONGEST_GAP ? no_picture(wish->time, shot->time, oldest) : (Reply){0};
}

Reply amendment_add(const Request *request, CameraSet *camera_set, Camera *camera, Correction wish)
{
    if (wish.time > g_get_real_time() + LONGEST_GAP)
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "time: it is in the future");
    Amendment amendment = {add, camera, .wish = wish};
    Reply refusal = aim(&amendment);
    if (!refusal.status)
        return submit_for(request, camera_set, amendment);
    g_bytes_unref(amendment.shot.jpeg);
    return refusal;
}

Reply amendment_remove(const Request *request, CameraSet *camera_set, Camera *camera, int64_t id)
{
    return submit_for(request, camera_set, (Amendment){take_back, camera, .id = id});
}

/* It has no `jpeg` unless the picture is one that a shot may hold. The size is the picture's own,
 * since the camera's may have changed during the event. */
static JpegFrame shot_of(const Snapshot *snapshot)
{
    tjhandle decoder = snapshot->picture ? tjInitDecompress() : NULL;
    if (!decoder)
        return (JpegFrame){0};
    JpegFrame shot = {.time = snapshot->time, .full_range = true};
    int sampling, colours;
    if (tjDecompressHeader3(decoder, g_bytes_get_data(snapshot->picture, NULL),
                            g_bytes_get_size(snapshot->picture), &shot.width, &shot.height,
                            &sampling, &colours) == 0 &&
        sampling == TJSAMP_420 && shot.width % 2 == 0 && shot.height % 2 == 0)
        shot.jpeg = g_bytes_ref(snapshot->picture);
    tjDestroy(decoder);
    return shot;
}

void amendment_follow_mark(CameraSet *camera_set, Camera *camera, const Event *event, Sequel sequel)
{
    const Snapshot *snapshot = &event->snapshot;
    Amendment amendment = {
        event->false_positive ? add_once : take_back_twin, camera, .sequel = sequel,
        .wish = {.time = snapshot->time, .box = snapshot->box, .side = BACKGROUND}};
    if (event->false_positive) {
        amendment.shot = shot_of(snapshot);
        amendment.reply = aim(&amendment);
    }
    submit(camera_set, amendment);
}

typedef struct {
    Daemon *daemon;
    Exchange *exchange;
    char *id;
    bool false_positive;
    Event *event; /* once it has been marked; NULL if there is none */
} Feedback;

static void feedback_free(Feedback *feedback)
{
    event_release(feedback->event);
    g_free(feedback->id);
    g_free(feedback);
}

static void finish_feedback(Feedback *feedback, Reply reply)
{
    exchange_answer(feedback->exchange, reply);
    feedback_free(feedback);
}

/* The mark stands, whatever became of the correction. */
static void on_amended(void *data, Reply amendment)
{
    Feedback *feedback = data;
    const Event *event = feedback->event;
    json_t *body = event_to_json(event, event->snapshot.picture != NULL);
    const char *why =
        json_string_value(json_object_get(json_object_get(amendment.body, "error"), "message"));
    bool corrected = event->false_positive && !why;
    json_object_set(body, "correction", corrected ? amendment.body : json_null());
    json_object_set_new(body, "reason",
                        why ? json_sprintf("no correction was %s: %s",
                                           event->false_positive ? "made" : "taken back", why)
                            : json_null());
    reply_discard(amendment);
    finish_feedback(feedback, reply_ok(body));
}

static bool mark(Database *database, void *data)
{
    Feedback *feedback = data;
    record_mark(database, feedback->id, feedback->false_positive);
    feedback->event = search_whole_event(database, feedback->id);
    return false;
}

/* Only now is the camera looked for, since a reload may have come between. */
static void amend(Feedback *feedback)
{
    const Event *event = feedback->event;
    event_bus_mark(daemon_event_bus(feedback->daemon), event->id, event->false_positive);
    CameraSet *camera_set = daemon_camera_set(feedback->daemon);
    Camera *camera = camera_set_find(camera_set, event->camera);
    if (camera)
        amendment_follow_mark(camera_set, camera, event, (Sequel){on_amended, feedback});
    else
        on_amended(feedback, reply_error(MHD_HTTP_NOT_FOUND, "not_found",
                                         "there is no camera %s any more", event->camera));
}

static void on_marked(void *data, const Error *failure)
{
    Feedback *feedback = data;
    if (failure)
        finish_feedback(feedback, store_has_failed(failure));
    else if (!feedback->event)
        finish_feedback(feedback, no_such_event(feedback->id));
    else
        amend(feedback);
}

Reply feedback_post(const Request *request)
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
    if (store_submit(store_of(request), (StoreJob){JOB_WRITE, mark, on_marked, .data = feedback}))
        return reply_later(request);
    feedback_free(feedback);
    return store_is_busy();
}
