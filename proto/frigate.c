#include "proto/frigate.h"

#include <math.h>
#include <mosquitto.h>
#include <string.h>

static const char *const ENDINGS[] = {
    [TOPIC_AVAILABLE] = "/available",
    [TOPIC_EVENTS] = "/events",
    [TOPIC_REVIEWS] = "/reviews",
    [TOPIC_COUNT] = "",
    [TOPIC_SNAPSHOT] = "/snapshot",
    [TOPIC_DETECT_SET] = "/detect/set",
    [TOPIC_DETECT_STATE] = "/detect/state",
    [TOPIC_STREAM_STATE] = "/stream/state",
    [TOPIC_ARMED_SET] = "/armed/set",
    [TOPIC_ARMED_STATE] = "/armed/state",
    [TOPIC_LIVE] = "/live/picture",
    [TOPIC_LINE_IN] = "/in",
    [TOPIC_LINE_OUT] = "/out",
};

/* No name is escaped to this, since "zo" is not hexadecimal. */
static const char ZONE_SUFFIX[] = "%zone";

/* Percent-encodes only what MQTT forbids in a level, so that most names stay as they are. */
static void append_level(GString *topic, const char *name)
{
    g_string_append_c(topic, '/');
    for (const char *c = name; *c;) {
        int length = (int)strnlen(c, (size_t)g_utf8_skip[(guchar)*c]);
        bool allowed =
            !strchr("+#/%", *c) && mosquitto_validate_utf8(c, length) == MOSQ_ERR_SUCCESS;
        for (; length > 0; length--, c++)
            g_string_append_printf(topic, allowed ? "%c" : "%%%02X", (guchar)*c);
    }
}

char *frigate_topic(const char *prefix, Topic topic, const Device *device)
{
    GString *text = g_string_new(prefix);
    if (device)
        append_level(text, device->name);
    if (device && device->shares_camera_name)
        g_string_append(text, ZONE_SUFFIX);
    if (device && device->line)
        append_level(g_string_append(text, "/line"), device->line);
    if (device && (device->line || topic == TOPIC_COUNT || topic == TOPIC_SNAPSHOT))
        append_level(text, device->label);
    return g_string_free(g_string_append(text, ENDINGS[topic]), false);
}

char *frigate_command_filter(const char *prefix, Topic topic)
{
    return g_strconcat(prefix, "/+", ENDINGS[topic], NULL);
}

static json_t *epoch_seconds(int64_t time)
{
    return time == NO_TIME ? json_null() : json_real((double)time / G_USEC_PER_SEC);
}

static int pixel(float position, int size)
{
    return (int)lroundf(CLAMP(position, 0, (float)size));
}

static json_t *state_to_json(const Event *event)
{
    Box box = event->box;
    int left = pixel(box.x, event->width), right = pixel(box.x + box.w, event->width);
    int top = pixel(box.y, event->height), bottom = pixel(box.y + box.h, event->height);
    // clang-format off
    return json_pack("{ss so so sn so so so so so s[iiii] si so so sb sb sb sb sb}",
        "id", event->id,
        "camera", text_or_null(event->camera),
        "label", text_or_null(event->label),
        "sub_label",
        "score", confidence_to_json(event->score),
        "top_score", confidence_to_json(MAX(event->top_score, event->confidence)),
        "frame_time", epoch_seconds(event->seen),
        "start_time", epoch_seconds(event->start),
        "end_time", epoch_seconds(event->ended ? event->seen : NO_TIME),
        "box", left, top, right, bottom,
        "area", (right - left) * (bottom - top),
        "current_zones", names_to_json(event->current_zones),
        "entered_zones", names_to_json(event->zones),
        "active", !event->stationary,
        "stationary", event->stationary,
        "false_positive", event->false_positive,
        "has_snapshot", event->snapshot.picture != NULL,
        "has_clip", false);
    // clang-format on
}

/* Frigate knows an object before it believes in it, and automations rely on what then changes. */
static Event before_its_start(const Event *event)
{
    Event earlier = *event;
    earlier.false_positive = true;
    earlier.zones = earlier.current_zones = NULL;
    earlier.snapshot.picture = NULL;
    return earlier;
}

json_t *frigate_event_message_to_json(const EventMessage *message)
{
    Event before =
        message->change == EVENT_NEW ? before_its_start(message->after) : *message->before;
    json_t *json = json_pack("{ss so so}", "type", EVENT_CHANGE_NAMES[message->change], "before",
                             state_to_json(&before), "after", state_to_json(message->after));
    return event_mark_unstored(json, message->after);
}

static json_t *review_of_state(const json_t *state)
{
    json_t *id = json_object_get(state, "id");
    // clang-format off
    return json_pack("{sO sO sO sO ss sn s{s[O] s[O] s[] s[] sO s[]}}",
        "id", id,
        "camera", json_object_get(state, "camera"),
        "start_time", json_object_get(state, "start_time"),
        "end_time", json_object_get(state, "end_time"),
        "severity", "alert",
        "thumb_path",
        "data",
            "detections", id,
            "objects", json_object_get(state, "label"),
            "verified_objects",
            "sub_labels",
            "zones", json_object_get(state, "entered_zones"),
            "audio");
    // clang-format on
}

char *frigate_review_text(const char *event_text)
{
    json_auto_t *message = json_loads(event_text, 0, NULL);
    const char *type = json_string_value(json_object_get(message, "type"));
    bool is_new = g_strcmp0(type, EVENT_CHANGE_NAMES[EVENT_NEW]) == 0;
    json_auto_t *after = review_of_state(json_object_get(message, "after"));
    json_auto_t *before = review_of_state(json_object_get(message, is_new ? "after" : "before"));
    if (!is_new && json_equal(before, after))
        return NULL;
    json_auto_t *review = json_pack("{ss sO sO}", "type", type, "before", before, "after", after);
    return json_dumps(review, WIRE_FORMAT);
}
