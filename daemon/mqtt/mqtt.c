#include "daemon/mqtt/mqtt.h"

#include <string.h>

#include "base/log.h"
#include "daemon/mqtt/occupancy.h"
#include "daemon/mqtt/retained.h"
#include "daemon/mqtt/state_files.h"
#include "proto/home_assistant.h"

struct Mqtt {
    uv_loop_t *loop;
    CameraSet *camera_set;
    Occupancy occupancy;
    char *storage, *identity; /* those of the first configuration that had a broker */

    MqttConfig config;
    char *prefix; /* the configuration's, or else the default */
    Link *link;   /* NULL without a broker */

    /* What waits for the link, in the order that it goes. */
    GHashTable *pictures; /* the newest GBytes for each topic; only while the link is up */
    Board board;
    DeliveryQueue *delivery_queue;
};

static Discovery discovery_of(const Mqtt *mqtt)
{
    return (Discovery){mqtt->config.discovery_prefix, mqtt->prefix, mqtt->identity};
}

/* ---- Publishing ---- */

static gboolean publish_picture(void *topic, void *picture, void *link)
{
    if (!link_has_room(link))
        return false;
    link_publish(link, topic, g_bytes_get_data(picture, NULL), g_bytes_get_size(picture),
                 DELIVERY_FLEETING);
    return true;
}

/* Pictures go first, so that an automation which a count or an event sets off finds the new one. */
static void publish(void *data)
{
    Mqtt *mqtt = data;
    g_hash_table_foreach_remove(mqtt->pictures, publish_picture, mqtt->link);
    board_publish(&mqtt->board, mqtt->link);
    g_autofree char *topic = frigate_topic(mqtt->prefix, TOPIC_EVENTS, NULL);
    for (const char *text;
         link_has_room(mqtt->link) && (text = delivery_queue_take(mqtt->delivery_queue));)
        link_publish(mqtt->link, topic, text, strlen(text), DELIVERY_ASSURED);
}

static void post(const Mqtt *mqtt, Board *board, Topic kind, const Device *subject,
                 const char *payload)
{
    g_autofree char *topic = frigate_topic(mqtt->prefix, kind, subject);
    board_set(board, topic, payload);
}

static void post_count(const Mqtt *mqtt, Board *board, const Device *subject)
{
    g_autofree char *count = g_strdup_printf("%d", occupancy_count(&mqtt->occupancy, subject));
    post(mqtt, board, TOPIC_COUNT, subject, count);
}

static void post_camera(const Mqtt *mqtt, Board *board, const Device *subject)
{
    CameraStatus status = camera_status(camera_set_find(mqtt->camera_set, subject->name));
    bool online = g_str_equal(status.state, "online");
    post(mqtt, board, TOPIC_DETECT_STATE, subject, status.detecting ? PAYLOAD_ON : PAYLOAD_OFF);
    post(mqtt, board, TOPIC_STREAM_STATE, subject, online ? PAYLOAD_ON : PAYLOAD_OFF);
}

static void post_device(const Mqtt *mqtt, Board *board, const Device *subject)
{
    Discovery discovery = discovery_of(mqtt);
    g_autofree char *topic = discovery_topic(&discovery, subject);
    json_auto_t *device = discovery_to_json(&discovery, subject);
    char *text = json_dumps(device, WIRE_FORMAT);
    board_set(board, topic, text);
    free(text);
}

/* "online" comes last, or what a killed run left on the broker would count for a moment. */
void mqtt_survey(Mqtt *mqtt)
{
    if (!mqtt->link)
        return;
    occupancy_survey(&mqtt->occupancy, mqtt->camera_set);
    Board fresh;
    board_init(&fresh);
    const Device *subject;
    for (int i = 0; (subject = occupancy_subject(&mqtt->occupancy, i)); i++) {
        if (mqtt->config.discovery)
            post_device(mqtt, &fresh, subject);
        post_count(mqtt, &fresh, subject);
        if (!subject->is_zone)
            post_camera(mqtt, &fresh, subject);
    }
    post(mqtt, &fresh, TOPIC_AVAILABLE, NULL, PAYLOAD_ONLINE);
    board_replace(&mqtt->board, &fresh);
    publish(mqtt);
}

static void offer_picture(Mqtt *mqtt, const EventMessage *event_message)
{
    const Event *event = event_message->after;
    GBytes *picture = event->snapshot.picture;
    bool fresh =
        event_message->change == EVENT_NEW || picture != event_message->before->snapshot.picture;
    if (!picture || !fresh || !link_is_up(mqtt->link))
        return;
    Device camera = {.name = event->camera, .label = event->label};
    g_hash_table_insert(mqtt->pictures, frigate_topic(mqtt->prefix, TOPIC_SNAPSHOT, &camera),
                        g_bytes_ref(picture));
}

void mqtt_tell(Mqtt *mqtt, const EventMessage *event_message)
{
    occupancy_note(&mqtt->occupancy, event_message->after);
    if (!mqtt->link)
        return;
    offer_picture(mqtt, event_message);
    const Device *subject;
    for (int i = 0; (subject = occupancy_subject(&mqtt->occupancy, i)); i++) {
        if (occupancy_includes(subject, event_message->before) ||
            occupancy_includes(subject, event_message->after))
            post_count(mqtt, &mqtt->board, subject);
    }
    delivery_queue_add(mqtt->delivery_queue, event_message->after->id, event_message->change,
                       frigate_event_message_to_json(event_message));
    publish(mqtt);
}

/* ---- Listening ---- */

static bool says(const struct mosquitto_message *message, const char *word)
{
    return (size_t)message->payloadlen == strlen(word) &&
           g_ascii_strncasecmp(message->payload, word, strlen(word)) == 0;
}

/* A retained command is an old one. Obeyed, it would undo later ones at every reconnection. */
static void obey(Camera *camera, const struct mosquitto_message *command)
{
    bool on = says(command, PAYLOAD_ON);
    if (command->retain || (!on && !says(command, PAYLOAD_OFF))) {
        log_line(LOG_WARNING, "mqtt: ignored %s: send ON or OFF, and not retained", command->topic);
        return;
    }
    log_line(LOG_INFO, "camera %s: detection switched %s over MQTT", camera_name(camera),
             on ? "on" : "off");
    camera_detect(camera, on);
}

static Camera *addressee(const Mqtt *mqtt, const char *topic)
{
    Camera *camera;
    for (int i = 0; (camera = camera_set_camera(mqtt->camera_set, i)); i++) {
        g_autofree char *own =
            frigate_topic(mqtt->prefix, TOPIC_DETECT_SET, &(Device){.name = camera_name(camera)});
        if (g_str_equal(own, topic))
            break;
    }
    return camera;
}

/* The broker's own memory tells which devices went while egret was not there to remove them. */
static void sweep_device(Mqtt *mqtt, const Discovery *discovery,
                         const struct mosquitto_message *device)
{
    board_sweep(&mqtt->board, device->topic);
    g_auto(GStrv) states =
        discovery_state_topics(discovery, device->payload, (size_t)device->payloadlen);
    for (char **topic = states; *topic; topic++)
        board_sweep(&mqtt->board, *topic);
}

static void on_received(void *data, const struct mosquitto_message *message)
{
    Mqtt *mqtt = data;
    if (message->payloadlen == 0)
        return; /* a topic was cleared */
    Discovery discovery = discovery_of(mqtt);
    g_autofree char *status = discovery_status_topic(&discovery);
    Camera *camera = addressee(mqtt, message->topic);
    if (camera)
        obey(camera, message);
    else if (message->retain && discovery_owns(&discovery, message->topic))
        sweep_device(mqtt, &discovery, message);
    else if (!message->retain && g_str_equal(message->topic, status) &&
             says(message, PAYLOAD_ONLINE))
        board_repeat(&mqtt->board);
}

static void subscribe_to_discovery(Mqtt *mqtt)
{
    Discovery discovery = discovery_of(mqtt);
    g_autofree char *status = discovery_status_topic(&discovery);
    g_autofree char *devices = discovery_filter(&discovery);
    link_subscribe(mqtt->link, status);
    link_subscribe(mqtt->link, devices);
}

static void on_connected(void *data)
{
    Mqtt *mqtt = data;
    log_line(LOG_INFO, "mqtt: connected to %s port %d, with topics under %s", mqtt->config.host,
             mqtt->config.port, mqtt->prefix);
    g_autofree char *commands = frigate_command_filter(mqtt->prefix);
    link_subscribe(mqtt->link, commands);
    subscribe_to_discovery(mqtt);
    g_hash_table_remove_all(mqtt->pictures);
    board_repeat(&mqtt->board);
    delivery_queue_rewind(mqtt->delivery_queue);
}

static void on_acknowledged(void *data)
{
    delivery_queue_settle(((Mqtt *)data)->delivery_queue);
}

/* ---- Following the configuration ---- */

Mqtt *mqtt_new(uv_loop_t *loop, CameraSet *camera_set)
{
    Mqtt *mqtt = g_new(Mqtt, 1);
    *mqtt = (Mqtt){loop, camera_set, .delivery_queue = delivery_queue_new()};
    mqtt->pictures =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    occupancy_init(&mqtt->occupancy);
    board_init(&mqtt->board);
    return mqtt;
}

void mqtt_free(Mqtt *mqtt)
{
    g_clear_pointer(&mqtt->link, link_close);
    if (mqtt->storage)
        state_files_store_ends(mqtt->storage, mqtt->delivery_queue);
    delivery_queue_free(mqtt->delivery_queue);
    board_clear(&mqtt->board);
    g_hash_table_unref(mqtt->pictures);
    occupancy_clear(&mqtt->occupancy);
    mqtt_config_clear(&mqtt->config);
    g_free(mqtt->prefix);
    g_free(mqtt->identity);
    g_free(mqtt->storage);
    g_free(mqtt);
}

bool mqtt_prepare(Mqtt *mqtt, const Config *config, Error *error)
{
    if (!config->mqtt.host || mqtt->identity)
        return true;
    mqtt->identity = state_files_identity(config->storage, error);
    if (!mqtt->identity)
        return config_locate_error(config, "storage", "dir", error);
    mqtt->storage = g_strdup(config->storage);
    state_files_recall_ends(mqtt->storage, mqtt->delivery_queue);
    return true;
}

static void open_link(Mqtt *mqtt)
{
    g_free(mqtt->prefix);
    mqtt->prefix = mqtt->config.prefix ? g_strdup(mqtt->config.prefix)
                                       : g_strconcat("egret/", mqtt->identity, NULL);
    g_autofree char *client_id = g_strconcat("egret-", mqtt->identity, NULL);
    g_autofree char *will_topic = frigate_topic(mqtt->prefix, TOPIC_AVAILABLE, NULL);
    mqtt->link =
        link_open(mqtt->loop, &mqtt->config, client_id, will_topic,
                  &(LinkHandlers){on_connected, on_received, on_acknowledged, publish, mqtt});
}

void mqtt_apply(Mqtt *mqtt, const Config *config)
{
    if (mqtt_config_needs_restart(&mqtt->config, &config->mqtt))
        g_clear_pointer(&mqtt->link, link_close);
    bool moved = g_strcmp0(mqtt->config.discovery_prefix, config->mqtt.discovery_prefix) != 0;
    mqtt_config_clear(&mqtt->config);
    mqtt->config = mqtt_config_copy(&config->mqtt);
    if (!mqtt->link && mqtt->config.host)
        open_link(mqtt);
    else if (mqtt->link && moved && link_is_up(mqtt->link))
        subscribe_to_discovery(mqtt);
}

bool mqtt_is_busy(const Mqtt *mqtt)
{
    return mqtt->link && link_is_busy(mqtt->link);
}
