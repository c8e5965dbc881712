/* Events and topics on MQTT, in the shapes that Frigate made usual. */
#pragma once

#include "proto/event.h"

#define PAYLOAD_ONLINE "online"
#define PAYLOAD_OFFLINE "offline"
#define PAYLOAD_ON "ON"
#define PAYLOAD_OFF "OFF"

/* What objects of one label are counted in: a camera, all the zones of one name, or one of a
 * camera's lines. */
typedef struct {
    const char *name, *label; /* interned */
    bool is_zone;
    bool shares_camera_name; /* it is a zone, and a camera has its name */
    bool is_further_label;   /* it is a camera, which another Device stands for as a whole */
    const char *line;        /* of the camera; interned, or NULL */
} Device;

typedef enum {
    TOPIC_AVAILABLE,
    TOPIC_EVENTS,
    TOPIC_REVIEWS,
    TOPIC_COUNT, /* this and the rest have a device */
    TOPIC_SNAPSHOT,
    TOPIC_DETECT_SET,
    TOPIC_DETECT_STATE,
    TOPIC_STREAM_STATE,
    TOPIC_ARMED_SET,
    TOPIC_ARMED_STATE,
    TOPIC_LIVE,
    TOPIC_LINE_IN, /* these two have a device with a line */
    TOPIC_LINE_OUT,
} Topic;

/* g_free it. Different devices never share one. A device's topics lie at least two levels under the
 * prefix, so no name can take the place of `available`, `events` or `reviews`. */
char *frigate_topic(const char *prefix, Topic topic, const Device *device);

/* Matches that topic of every camera. g_free it. */
char *frigate_command_filter(const char *prefix, Topic topic);

/* {"type", "before", "after"} */
json_t *frigate_event_message_to_json(const EventMessage *message);

/* From the text of that, the same message as a review item of one object; free it. NULL if it
 * changes nothing that a review item has. */
char *frigate_review_text(const char *event_text);
