#include "daemon/api/newsfeed.h"

#include "daemon/api/handler.h"

enum { HEARTBEAT_MILLISECONDS = 5000 };

struct Newsfeed {
    Daemon *daemon;
    Listener listener;
    uv_timer_t heartbeat; /* runs while there are subscribers */
    GSList *subscribers;
    int frame_subscribers;
};

typedef struct {
    Newsfeed *newsfeed;
    Stream *stream;
    const char *camera; /* interned; NULL for all */
    bool frames;
} Subscriber;

/* Takes the reference. Empty without memory. */
static GBytes *message_new(const char *name, json_t *data)
{
    char *line = json_dumps(data, WIRE_FORMAT);
    json_decref(data);
    GString *message = g_string_new(NULL);
    if (line)
        g_string_printf(message, "event: %s\ndata: %s\n\n", name, line);
    free(line);
    return g_string_free_to_bytes(message);
}

/* News of no one camera goes to everyone. */
static void broadcast(const Newsfeed *newsfeed, const char *camera, const char *name, json_t *data)
{
    g_autoptr(GBytes) message = message_new(name, data);
    bool is_frame = g_str_equal(name, "frame");
    for (const GSList *link = newsfeed->subscribers; link; link = link->next) {
        const Subscriber *subscriber = link->data;
        bool follows = !camera || !subscriber->camera || g_str_equal(camera, subscriber->camera);
        if (follows && (subscriber->frames || !is_frame))
            stream_send(subscriber->stream, g_bytes_ref(message));
    }
}

static void on_notice(void *data, const Notice *notice)
{
    const Newsfeed *newsfeed = data;
    if (newsfeed->subscribers)
        broadcast(newsfeed, notice->after->camera, "event", notice_to_json(notice));
}

static void on_frame(void *data, const FrameResult *result)
{
    const Newsfeed *newsfeed = data;
    if (newsfeed->frame_subscribers)
        broadcast(newsfeed, result->stamp.camera, "frame",
                  frame_to_json(&result->stamp, result->detections, result->count));
}

static void on_change(void *data, const char *name)
{
    const Newsfeed *newsfeed = data;
    if (!newsfeed->subscribers)
        return;
    const Fleet *fleet = daemon_fleet(newsfeed->daemon);
    const Camera *camera = name ? fleet_find(fleet, name) : NULL;
    if (camera) {
        CameraStatus status = camera_status(camera);
        broadcast(newsfeed, name, "camera", camera_to_json(&status));
    } else {
        broadcast(newsfeed, NULL, "cameras", fleet_to_json(fleet));
    }
}

static void on_heartbeat(uv_timer_t *timer)
{
    on_change(timer->data, NULL);
}

static void on_closed(void *data)
{
    Subscriber *subscriber = data;
    Newsfeed *newsfeed = subscriber->newsfeed;
    newsfeed->subscribers = g_slist_remove(newsfeed->subscribers, subscriber);
    newsfeed->frame_subscribers -= subscriber->frames;
    if (!newsfeed->subscribers)
        uv_timer_stop(&newsfeed->heartbeat);
    g_free(subscriber);
}

Reply newsfeed_subscribe(Newsfeed *newsfeed, const Request *request, const char *camera,
                         bool frames)
{
    Subscriber *subscriber = g_new(Subscriber, 1);
    Stream *stream = stream_new(request, (Producer){.closed = on_closed, .data = subscriber});
    if (!stream) {
        g_free(subscriber);
        return reply_stream(NULL, NULL);
    }
    *subscriber = (Subscriber){newsfeed, stream, g_intern_string(camera), frames};
    if (!newsfeed->subscribers)
        uv_timer_start(&newsfeed->heartbeat, on_heartbeat, HEARTBEAT_MILLISECONDS,
                       HEARTBEAT_MILLISECONDS);
    newsfeed->subscribers = g_slist_prepend(newsfeed->subscribers, subscriber);
    newsfeed->frame_subscribers += frames;
    stream_send(stream, message_new("cameras", fleet_to_json(daemon_fleet(newsfeed->daemon))));
    return reply_stream(stream, "text/event-stream");
}

Newsfeed *newsfeed_new(Daemon *daemon, uv_loop_t *loop)
{
    Newsfeed *newsfeed = g_new(Newsfeed, 1);
    *newsfeed = (Newsfeed){daemon, .listener = {on_notice, on_frame, on_change, newsfeed}};
    uv_timer_init(loop, &newsfeed->heartbeat);
    newsfeed->heartbeat.data = newsfeed;
    herald_listen(daemon_herald(daemon), &newsfeed->listener);
    return newsfeed;
}

static void on_timer_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void newsfeed_free(Newsfeed *newsfeed)
{
    herald_forget(daemon_herald(newsfeed->daemon), &newsfeed->listener);
    uv_close((uv_handle_t *)&newsfeed->heartbeat, on_timer_closed);
}
