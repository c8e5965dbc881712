#include "daemon/api/feedback.h"

#include "daemon/api/amendment.h"
#include "daemon/api/handler.h"
#include "daemon/api/inquiry.h"
#include "daemon/store/record.h"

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

static void answer(Feedback *feedback, Reply reply)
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
    answer(feedback, reply_ok(body));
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
    herald_mark(daemon_herald(feedback->daemon), event->id, event->false_positive);
    Fleet *fleet = daemon_fleet(feedback->daemon);
    Camera *camera = fleet_find(fleet, event->camera);
    if (camera)
        amendment_follow_mark(fleet, camera, event, (Sequel){on_amended, feedback});
    else
        on_amended(feedback, reply_error(MHD_HTTP_NOT_FOUND, "not_found",
                                         "there is no camera %s any more", event->camera));
}

static void on_marked(void *data, const Error *failure)
{
    Feedback *feedback = data;
    if (failure)
        answer(feedback, store_has_failed(failure));
    else if (!feedback->event)
        answer(feedback, no_such_event(feedback->id));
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
    if (store_submit(store_of(request), (Job){JOB_WRITE, mark, on_marked, .data = feedback}))
        return reply_later(request);
    feedback_free(feedback);
    return store_is_busy();
}
