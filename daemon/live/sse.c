#include "daemon/live/sse.h"

enum { HEARTBEAT_MILLISECONDS = 5000 };

struct Sse {
    EventBus *bus;
    const CameraSet *camera_set;
    Subscriber subscriber;
    uv_timer_t heartbeat; /* runs while there are clients */
    GSList *clients;
    int frame_clients;
};

typedef struct {
    Sse *sse;
    HttpStream *stream;
    const char *camera; /* interned; NULL for all */
    bool frames;
} SseClient;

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

/* Without a camera, it goes to every client. */
static void broadcast(const Sse *sse, const char *camera, const char *name, json_t *data)
{
    g_autoptr(GBytes) message = message_new(name, data);
    bool is_frame = g_str_equal(name, "frame");
    for (const GSList *link = sse->clients; link; link = link->next) {
        const SseClient *client = link->data;
        bool follows = !camera || !client->camera || g_str_equal(camera, client->camera);
        if (follows && (client->frames || !is_frame))
            stream_send(client->stream, g_bytes_ref(message));
    }
}

static void on_event_message(void *data, const EventMessage *event_message)
{
    const Sse *sse = data;
    if (sse->clients)
        broadcast(sse, event_message->after->camera, "event", event_message_to_json(event_message));
}

static void on_frame(void *data, const FrameResult *result)
{
    const Sse *sse = data;
    if (sse->frame_clients)
        broadcast(sse, result->stamp.camera, "frame",
                  frame_to_json(&result->stamp, result->detections, result->count));
}

static void on_change(void *data, const char *name)
{
    const Sse *sse = data;
    if (!sse->clients)
        return;
    const Camera *camera = name ? camera_set_find(sse->camera_set, name) : NULL;
    if (camera) {
        CameraStatus status = camera_status(camera);
        broadcast(sse, name, "camera", camera_to_json(&status));
    } else {
        broadcast(sse, NULL, "cameras", camera_set_to_json(sse->camera_set));
    }
}

static void on_heartbeat(uv_timer_t *timer)
{
    on_change(timer->data, NULL);
}

static void on_closed(void *data)
{
    SseClient *client = data;
    Sse *sse = client->sse;
    sse->clients = g_slist_remove(sse->clients, client);
    sse->frame_clients -= client->frames;
    if (!sse->clients)
        uv_timer_stop(&sse->heartbeat);
    g_free(client);
}

Reply sse_subscribe(Sse *sse, const Request *request, const char *camera, bool frames)
{
    SseClient *client = g_new(SseClient, 1);
    HttpStream *stream = stream_new(request, (Producer){.closed = on_closed, .data = client});
    if (!stream) {
        g_free(client);
        return reply_stream(NULL, NULL);
    }
    *client = (SseClient){sse, stream, g_intern_string(camera), frames};
    if (!sse->clients)
        uv_timer_start(&sse->heartbeat, on_heartbeat, HEARTBEAT_MILLISECONDS,
                       HEARTBEAT_MILLISECONDS);
    sse->clients = g_slist_prepend(sse->clients, client);
    sse->frame_clients += frames;
    stream_send(stream, message_new("cameras", camera_set_to_json(sse->camera_set)));
    return reply_stream(stream, "text/event-stream");
}

Sse *sse_new(EventBus *bus, const CameraSet *camera_set, uv_loop_t *loop)
{
    Sse *sse = g_new(Sse, 1);
    *sse =
        (Sse){bus, camera_set, .subscriber = {on_event_message, on_frame, on_change, .data = sse}};
    uv_timer_init(loop, &sse->heartbeat);
    sse->heartbeat.data = sse;
    event_bus_subscribe(bus, &sse->subscriber);
    return sse;
}

static void on_timer_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void sse_free(Sse *sse)
{
    event_bus_unsubscribe(sse->bus, &sse->subscriber);
    uv_close((uv_handle_t *)&sse->heartbeat, on_timer_closed);
}
