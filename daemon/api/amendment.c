#include "daemon/api/amendment.h"

#include "daemon/api/routes.h"
#include "proto/correction.h"
#include "tracker/excerpt.h"

/* Microseconds between a correction's time and its picture's. Any longer, and someone who was
 * walking has left an empty place, which would be taken for them. */
enum { LONGEST_GAP = 1500000 };

typedef struct {
    Camera *camera; /* the fleet drains the clerk before any camera leaves */
    CameraRecords records;
    Exchange *exchange;

    /* To add one, or else the id to remove. */
    Correction wish;
    Shot shot;
    Pointer pointer;
    int64_t id;

    Corrections *amended; /* once they are on the disk */
    Reply reply;
} Amendment;

/* Takes the set over, which is NULL if memory ran out. */
static Reply store(Amendment *amendment, Corrections *amended, unsigned status,
                   const Correction *subject)
{
    Error error;
    if (amended ? ledger_write(amendment->records.ledger, amended, &error)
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
    bool done = pixels && excerpt_cut(amendment->records.model->cascade, &frame,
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

/* On the clerk's thread. Only `finish` changes a camera's corrections, so they hold still. */
static void work(void *data)
{
    Amendment *amendment = data;
    const Corrections *old = camera_corrections(amendment->camera);
    amendment->reply = amendment->shot.jpeg ? add(amendment, old) : take_back(amendment, old);
}

static void finish(void *data)
{
    Amendment *amendment = data;
    if (amendment->amended)
        camera_correct(amendment->camera, amendment->amended);
    exchange_answer(amendment->exchange, amendment->reply);
    g_bytes_unref(amendment->shot.jpeg);
    g_free(amendment);
}

static Reply submit(const Request *request, Fleet *fleet, Amendment amendment)
{
    amendment.records = camera_records(amendment.camera);
    amendment.exchange = request->exchange;
    Reply later = reply_later(request);
    clerk_send(fleet_clerk(fleet), (Errand){work, finish, g_memdup2(&amendment, sizeof amendment)});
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

/* From the reel, or else the newest frame. False if the camera has neither. */
static bool nearest_shot(Camera *camera, int64_t time, Shot *shot, int64_t *oldest)
{
    Reel *reel = camera_records(camera).reel;
    const FrameResult *newest = camera_newest(camera);
    *shot = (Shot){0};
    *oldest = newest->stamp.time;
    bool kept = reel_nearest(reel, time, shot, oldest);
    if (newest->still && (!kept || ABS(newest->stamp.time - time) < ABS(shot->time - time))) {
        g_bytes_unref(shot->jpeg);
        *shot = reel_shoot(reel, still_frame(newest->still), newest->stamp.time);
    }
    return shot->jpeg != NULL;
}

Reply amendment_add(const Request *request, Fleet *fleet, Camera *camera, Correction wish)
{
    if (wish.time > g_get_real_time() + LONGEST_GAP)
        return reply_error(MHD_HTTP_BAD_REQUEST, "bad_request", "time: it is in the future");
    CameraRecords records = camera_records(camera);
    Shot shot;
    int64_t oldest;
    if (!nearest_shot(camera, wish.time, &shot, &oldest))
        return reply_error(MHD_HTTP_CONFLICT, "no_picture", "time: the camera has no pictures yet");
    g_autoptr(GBytes) jpeg = shot.jpeg;

    int64_t gap = ABS(shot.time - wish.time);
    Pointer pointer = {wish.box, (float)gap / G_USEC_PER_SEC, records.min_height};
    Error error;
    if (!excerpt_check(&pointer, shot.width, shot.height, &error))
        return bad_request(&error);
    if (gap > LONGEST_GAP)
        return no_picture(wish.time, shot.time, oldest);
    shot.jpeg = g_steal_pointer(&jpeg);
    return submit(request, fleet,
                  (Amendment){.camera = camera, .wish = wish, .shot = shot, .pointer = pointer});
}

Reply amendment_remove(const Request *request, Fleet *fleet, Camera *camera, int64_t id)
{
    return submit(request, fleet, (Amendment){.camera = camera, .id = id});
}
