#include "daemon/live/sse.h"

#include "daemon/api/request_util.h"

enum { HEARTBEAT_MILLISECONDS = 5000 };

struct Sse {
    Daemon *daemon;
    Subscriber listener;
    uv_timer_t heartbeat; /* runs while there are subscribers */
    GSList *subscribers;
    int frame_subscribers;
};

typedef struct {
    Sse *sse;
    Stream *stream;
    const char *camera; /* interned; NULL for all */
    bool frames;
} Client;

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
static void broadcast(const Sse *sse, const char *camera, const char *name, json_t *data)
{
    g_autoptr(GBytes) message = message_new(name, data);
    bool is_frame = g_str_equal(name, "frame");
    for (const GSList *link = sse->subscribers; link; link = link->next) {
        const Client *subscriber = link->data;
        bool follows = !camera || !subscriber->camera || g_str_equal(camera, subscriber->camera);
        if (follows && (subscriber->frames || !is_frame))
            stream_send(subscriber->stream, g_bytes_ref(message));
    }
}

static void on_event_message(void *data, const EventMessage *event_message)
{
    const Sse *sse = data;
    if (sse->subscribers)
        broadcast(sse, event_message->after->camera, "event", event_message_to_json(event_message));
}

static void on_frame(void *data, const FrameResult *result)
{
    const Sse *sse = data;
    if (sse->frame_subscribers)
        broadcast(sse, result->stamp.camera, "frame",
                  frame_to_json(&result->stamp, result->detections, result->count));
}

static void on_change(void *data, const char *name)
{
    const Sse *sse = data;
    if (!sse->subscribers)
        return;
    const CameraSet *camera_set = daemon_camera_set(sse->daemon);
    const Camera *camera = name ? camera_set_find(camera_set, name) : NULL;
    if (camera) {
        CameraStatus status = camera_status(camera);
        broadcast(sse, name, "camera", camera_to_json(&status));
    } else {
        broadcast(sse, NULL, "cameras", camera_set_to_json(camera_set));
    }
}

static void on_heartbeat(uv_timer_t *timer)
{
    on_change(timer->data, NULL);
}

static void on_closed(void *data)
{
    Client *subscriber = data;
    Sse *sse = subscriber->sse;
    sse->subscribers = g_slist_remove(sse->subscribers, subscriber);
    sse->frame_subscribers -= subscriber->frames;
    if (!sse->subscribers)
        uv_timer_stop(&sse->heartbeat);
    g_free(subscriber);
}

Reply sse_subscribe(Sse *sse, const Request *request, const char *camera, bool frames)
{
    Client *subscriber = g_new(Client, 1);
    Stream *stream = stream_new(request, (Producer){.closed = on_closed, .data = subscriber});
    if (!stream) {
        g_free(subscriber);
        return reply_stream(NULL, NULL);
    }
    *subscriber = (Client){sse, stream, g_intern_string(camera), frames};
    if (!sse->subscribers)
        uv_timer_start(&sse->heartbeat, on_heartbeat, HEARTBEAT_MILLISECONDS,
                       HEARTBEAT_MILLISECONDS);
    sse->subscribers = g_slist_prepend(sse->subscribers, subscriber);
    sse->frame_subscribers += frames;
    stream_send(stream, message_new("cameras", camera_set_to_json(daemon_camera_set(sse->daemon))));
    return reply_stream(stream, "text/event-stream");
}

Sse *sse_new(Daemon *daemon, uv_loop_t *loop)
{
    Sse *sse = g_new(Sse, 1);
    *sse = (Sse){daemon, .listener = {on_event_message, on_frame, on_change, sse}};
    uv_timer_init(loop, &sse->heartbeat);
    sse->heartbeat.data = sse;
    event_bus_subscribe(daemon_event_bus(daemon), &sse->listener);
    return sse;
}

static void on_timer_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void sse_free(Sse *sse)
{
    event_bus_unsubscribe(daemon_event_bus(sse->daemon), &sse->listener);
    uv_close((uv_handle_t *)&sse->heartbeat, on_timer_closed);
}
