#include "daemon/mqtt/mqtt.h"

#include <string.h>

#include "base/log.h"
#include "daemon/camera/line_totals.h"
#include "daemon/mqtt/live_pictures.h"
#include "daemon/mqtt/occupancy.h"
#include "daemon/mqtt/retained.h"
#include "daemon/mqtt/state_files.h"
#include "proto/home_assistant.h"

struct Mqtt {
    uv_loop_t *loop;
    CameraSet *camera_set;
    EventBus *bus;
    Subscriber subscriber;
    Occupancy occupancy;
    LivePictures *live_pictures;
    bool is_live;             /* they are wanted */
    char *storage, *identity; /* where it is kept, and what it is; NULL until there is a broker */

    MqttConfig config;
    char *prefix;               /* the configuration's, or else the default */
    MqttConnection *connection; /* NULL without a broker */

    /* What waits for the connection, in the order that it goes. */
    GHashTable *pictures; /* the newest GBytes for each topic; only while the connection is up */
    RetainedTopics retained;
    DeliveryQueue *delivery_queue;
};

/* A camera's switches. */
typedef struct {
    Topic command;
    const char *name;
    void (*set)(Camera *camera, bool on);
} Switch;

static const Switch SWITCHES[] = {
    {TOPIC_DETECT_SET, "detection", camera_detect},
    {TOPIC_ARMED_SET, "arming", camera_arm},
};

static Discovery discovery_of(const Mqtt *mqtt)
{
    return (Discovery){mqtt->config.discovery_prefix, mqtt->prefix, mqtt->identity, mqtt->is_live};
}

/* ---- Publishing ---- */

static gboolean publish_picture(void *topic, void *picture, void *connection)
{
    if (!connection_has_room(connection))
        return false;
    connection_publish(connection, topic, g_bytes_get_data(picture, NULL),
                       g_bytes_get_size(picture), DELIVERY_AT_MOST_ONCE);
    return true;
}

/* It goes just before its event's message, whose acknowledgement then stands for both. */
static void publish_review(const Mqtt *mqtt, const char *event_text)
{
    g_autofree char *topic = frigate_topic(mqtt->prefix, TOPIC_REVIEWS, NULL);
    char *text = frigate_review_text(event_text);
    if (text)
        connection_publish(mqtt->connection, topic, text, strlen(text), DELIVERY_AT_MOST_ONCE);
    free(text);
}

/* Pictures go first, so that an automation which a count or an event sets off finds the new one. */
static void publish(void *data)
{
    Mqtt *mqtt = data;
    g_hash_table_foreach_remove(mqtt->pictures, publish_picture, mqtt->connection);
    retained_publish(&mqtt->retained, mqtt->connection);
    g_autofree char *topic = frigate_topic(mqtt->prefix, TOPIC_EVENTS, NULL);
    for (const char *text; connection_has_room(mqtt->connection) &&
                           (text = delivery_queue_take(mqtt->delivery_queue));) {
        publish_review(mqtt, text);
        if (!connection_publish(mqtt->connection, topic, text, strlen(text),
                                DELIVERY_ACKNOWLEDGED)) {
            delivery_queue_put_back(mqtt->delivery_queue);
            return;
        }
    }
}

static void set_topic(const Mqtt *mqtt, RetainedTopics *retained, Topic kind, const Device *device,
                      const char *payload)
{
    g_autofree char *topic = frigate_topic(mqtt->prefix, kind, device);
    retained_set(retained, topic, payload);
}

static void set_count(const Mqtt *mqtt, RetainedTopics *retained, const Device *device)
{
    g_autofree char *count = g_strdup_printf("%d", occupancy_count(&mqtt->occupancy, device));
    set_topic(mqtt, retained, TOPIC_COUNT, device, count);
}

static void set_camera_state(const Mqtt *mqtt, RetainedTopics *retained, const Device *device)
{
    CameraStatus status = camera_status(camera_set_find(mqtt->camera_set, device->name));
    bool online = status.state == CAMERA_ONLINE;
    set_topic(mqtt, retained, TOPIC_DETECT_STATE, device,
              status.detecting ? PAYLOAD_ON : PAYLOAD_OFF);
    set_topic(mqtt, retained, TOPIC_ARMED_STATE, device, status.armed ? PAYLOAD_ON : PAYLOAD_OFF);
    set_topic(mqtt, retained, TOPIC_STREAM_STATE, device, online ? PAYLOAD_ON : PAYLOAD_OFF);
}

static void set_discovery(const Mqtt *mqtt, RetainedTopics *retained, const Device *device)
{
    Discovery discovery = discovery_of(mqtt);
    g_autofree char *topic = home_assistant_topic(&discovery, device);
    json_auto_t *announcement = home_assistant_to_json(&discovery, device);
    char *text = json_dumps(announcement, WIRE_FORMAT);
    retained_set(retained, topic, text);
    free(text);
}

static void set_lines(const Mqtt *mqtt, RetainedTopics *retained)
{
    g_autoptr(GArray) totals = line_totals(mqtt->camera_set, event_bus_crossings(mqtt->bus));
    for (guint i = 0; i < totals->len; i++) {
        const Crossings *total = &g_array_index(totals, Crossings, i);
        Device device = {total->camera, total->label, .line = total->line};
        g_autofree char *in = g_strdup_printf("%" G_GINT64_FORMAT, total->in);
        g_autofree char *out = g_strdup_printf("%" G_GINT64_FORMAT, total->out);
        if (mqtt->config.discovery)
            set_discovery(mqtt, retained, &device);
        if (total->in == COUNT_UNKNOWN)
            continue;
        set_topic(mqtt, retained, TOPIC_LINE_IN, &device, in);
        set_topic(mqtt, retained, TOPIC_LINE_OUT, &device, out);
    }
}

static void on_counted(void *data)
{
    Mqtt *mqtt = data;
    if (!mqtt->connection)
        return;
    set_lines(mqtt, &mqtt->retained);
    publish(mqtt);
}

/* Brings the broker up to date with the cameras and their zones. "online" comes last, or what a
 * killed run left on the broker would count for a moment. */
static void on_change(void *data, const char *camera G_GNUC_UNUSED)
{
    Mqtt *mqtt = data;
    if (!mqtt->connection)
        return;
    occupancy_list_devices(&mqtt->occupancy, mqtt->camera_set);
    RetainedTopics fresh;
    retained_init(&fresh);
    const Device *device;
    for (int i = 0; (device = occupancy_device(&mqtt->occupancy, i)); i++) {
        if (mqtt->config.discovery)
            set_discovery(mqtt, &fresh, device);
        set_count(mqtt, &fresh, device);
        if (!device->is_zone)
            set_camera_state(mqtt, &fresh, device);
    }
    set_lines(mqtt, &fresh);
    set_topic(mqtt, &fresh, TOPIC_AVAILABLE, NULL, PAYLOAD_ONLINE);
    retained_replace(&mqtt->retained, &fresh);
    publish(mqtt);
}

static void offer_picture(Mqtt *mqtt, const EventMessage *message)
{
    const Event *event = message->after;
    GBytes *picture = event->snapshot.picture;
    bool fresh = message->change == EVENT_NEW || picture != message->before->snapshot.picture;
    if (!picture || !fresh || !connection_is_up(mqtt->connection))
        return;
    Device camera = {.name = event->camera, .label = event->label};
    g_hash_table_insert(mqtt->pictures, frigate_topic(mqtt->prefix, TOPIC_SNAPSHOT, &camera),
                        g_bytes_ref(picture));
}

static bool wants_live_pictures(const Mqtt *mqtt)
{
    return mqtt->is_live && mqtt->connection && connection_is_up(mqtt->connection);
}

/* A reload may have forbidden pictures while this one was being encoded. */
static void publish_live_picture(void *data, const char *camera, GBytes *jpeg)
{
    Mqtt *mqtt = data;
    if (!wants_live_pictures(mqtt))
        return;
    g_hash_table_insert(mqtt->pictures,
                        frigate_topic(mqtt->prefix, TOPIC_LIVE, &(Device){.name = camera}),
                        g_bytes_ref(jpeg));
    publish(mqtt);
}

static void on_frame(void *data, const FrameResult *result)
{
    Mqtt *mqtt = data;
    if (wants_live_pictures(mqtt))
        live_pictures_offer(mqtt->live_pictures, result, mqtt->config.live_interval);
}

static void queue_message(Mqtt *mqtt, const EventMessage *message)
{
    delivery_queue_add(mqtt->delivery_queue, message->after->id, message->change,
                       frigate_event_message_to_json(message));
    publish(mqtt);
}

static void on_undelivered(void *data, const Undelivered *undelivered)
{
    if (undelivered->receiver != receiver_of_mqtt())
        return;
    Event *open = event_as_open(undelivered->event);
    if (!undelivered->start_delivered)
        queue_message(data, &(EventMessage){EVENT_NEW, open, open});
    queue_message(data, &(EventMessage){EVENT_END, open, undelivered->event});
    event_release(open);
}

static void on_event_message(void *data, const EventMessage *message)
{
    Mqtt *mqtt = data;
    occupancy_update(&mqtt->occupancy, message->after);
    if (!mqtt->connection)
        return;
    offer_picture(mqtt, message);
    const Device *device;
    for (int i = 0; (device = occupancy_device(&mqtt->occupancy, i)); i++) {
        if (occupancy_includes(device, message->before) ||
            occupancy_includes(device, message->after))
            set_count(mqtt, &mqtt->retained, device);
    }
    queue_message(mqtt, message);
}

/* ---- Receiving ---- */

static bool says(const struct mosquitto_message *message, const char *word)
{
    return (size_t)message->payloadlen == strlen(word) &&
           g_ascii_strncasecmp(message->payload, word, strlen(word)) == 0;
}

/* A retained command is an old one. Obeyed, it would undo later ones at every reconnection. */
static void run_command(Camera *camera, const Switch *which,
                        const struct mosquitto_message *command)
{
    bool on = says(command, PAYLOAD_ON);
    if (command->retain || (!on && !says(command, PAYLOAD_OFF))) {
        log_line(LOG_WARNING, "mqtt: ignored %s: send ON or OFF, and not retained", command->topic);
        return;
    }
    log_line(LOG_INFO, "camera %s: %s switched %s over MQTT", camera_name(camera), which->name,
             on ? "on" : "off");
    which->set(camera, on);
}

static Camera *camera_of_topic(const Mqtt *mqtt, Topic command, const char *topic)
{
    Camera *camera;
    for (int i = 0; (camera = camera_set_at(mqtt->camera_set, i)); i++) {
        g_autofree char *own =
            frigate_topic(mqtt->prefix, command, &(Device){.name = camera_name(camera)});
        if (g_str_equal(own, topic))
            break;
    }
    return camera;
}

/* The broker's own memory tells which devices went while egret was not there to remove them. */
static void clear_stale_device(Mqtt *mqtt, const Discovery *discovery,
                               const struct mosquitto_message *announcement)
{
    retained_clear_stale(&mqtt->retained, announcement->topic);
    g_auto(GStrv) states = home_assistant_state_topics(discovery, announcement->payload,
                                                       (size_t)announcement->payloadlen);
    for (char **topic = states; *topic; topic++)
        retained_clear_stale(&mqtt->retained, *topic);
}

static void on_received(void *data, const struct mosquitto_message *message)
{
    Mqtt *mqtt = data;
    if (message->payloadlen == 0)
        return; /* a topic was cleared */
    Discovery discovery = discovery_of(mqtt);
    g_autofree char *status = home_assistant_status_topic(&discovery);
    for (size_t i = 0; i < G_N_ELEMENTS(SWITCHES); i++) {
        Camera *camera = camera_of_topic(mqtt, SWITCHES[i].command, message->topic);
        if (camera)
            run_command(camera, &SWITCHES[i], message);
    }
    if (message->retain && home_assistant_owns(&discovery, message->topic))
        clear_stale_device(mqtt, &discovery, message);
    else if (!message->retain && g_str_equal(message->topic, status) &&
             says(message, PAYLOAD_ONLINE))
        retained_repeat(&mqtt->retained);
}

static void subscribe_to_discovery(Mqtt *mqtt)
{
    Discovery discovery = discovery_of(mqtt);
    g_autofree char *status = home_assistant_status_topic(&discovery);
    g_autofree char *devices = home_assistant_filter(&discovery);
    connection_subscribe(mqtt->connection, status);
    connection_subscribe(mqtt->connection, devices);
}

static void on_connected(void *data)
{
    Mqtt *mqtt = data;
    log_line(LOG_INFO, "mqtt: connected to %s port %d, with topics under %s", mqtt->config.host,
             mqtt->config.port, mqtt->prefix);
    for (size_t i = 0; i < G_N_ELEMENTS(SWITCHES); i++) {
        g_autofree char *commands = frigate_command_filter(mqtt->prefix, SWITCHES[i].command);
        connection_subscribe(mqtt->connection, commands);
    }
    subscribe_to_discovery(mqtt);
    g_hash_table_remove_all(mqtt->pictures);
    retained_repeat(&mqtt->retained);
    delivery_queue_rewind(mqtt->delivery_queue);
}

static void on_acknowledged(void *data)
{
    delivery_queue_acknowledge(((Mqtt *)data)->delivery_queue);
}

/* ---- Following the configuration ---- */

Mqtt *mqtt_new(uv_loop_t *loop, EventBus *bus, CameraSet *camera_set, Previews *previews)
{
    Mqtt *mqtt = g_new(Mqtt, 1);
    *mqtt =
        (Mqtt){loop, camera_set, bus,
               .subscriber = {on_event_message, on_frame, .change = on_change,
                              .undelivered = on_undelivered, .counted = on_counted, .data = mqtt},
               .delivery_queue = delivery_queue_new(event_bus_store(bus), receiver_of_mqtt())};
    mqtt->pictures =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    mqtt->live_pictures = live_pictures_new(previews, publish_live_picture, mqtt);
    occupancy_init(&mqtt->occupancy);
    retained_init(&mqtt->retained);
    event_bus_subscribe(bus, &mqtt->subscriber);
    return mqtt;
}

void mqtt_disconnect(Mqtt *mqtt)
{
    event_bus_unsubscribe(mqtt->bus, &mqtt->subscriber);
    g_clear_pointer(&mqtt->connection, connection_close);
}

void mqtt_free(Mqtt *mqtt)
{
    mqtt_disconnect(mqtt);
    live_pictures_free(mqtt->live_pictures);
    delivery_queue_free(mqtt->delivery_queue);
    retained_clear(&mqtt->retained);
    g_hash_table_unref(mqtt->pictures);
    occupancy_clear(&mqtt->occupancy);
    mqtt_config_clear(&mqtt->config);
    g_free(mqtt->prefix);
    g_free(mqtt->identity);
    g_free(mqtt->storage);
    g_free(mqtt);
}

/* Without an identity there has been no connection, so the loop leaves it and the queue alone. */
bool mqtt_prepare(Mqtt *mqtt, const Config *config, Error *error)
{
    if (mqtt->identity ? g_str_equal(mqtt->storage, config->storage) : !config->mqtt.host)
        return true;
    g_autofree char *identity = state_files_identity(config->storage, mqtt->identity, error);
    if (!identity)
        return config_locate_error(config, "storage", "dir", error);
    g_free(mqtt->storage);
    mqtt->storage = g_strdup(config->storage);
    if (!mqtt->identity) {
        mqtt->identity = g_steal_pointer(&identity);
        state_files_load_ends(mqtt->storage, mqtt->delivery_queue);
    }
    return true;
}

static void open_connection(Mqtt *mqtt)
{
    g_free(mqtt->prefix);
    mqtt->prefix = mqtt->config.prefix ? g_strdup(mqtt->config.prefix)
                                       : g_strconcat("egret/", mqtt->identity, NULL);
    g_autofree char *client_id = g_strconcat("egret-", mqtt->identity, NULL);
    g_autofree char *will_topic = frigate_topic(mqtt->prefix, TOPIC_AVAILABLE, NULL);
    mqtt->connection = connection_open(
        mqtt->loop, &mqtt->config, client_id, will_topic,
        &(ConnectionHandlers){on_connected, on_received, on_acknowledged, publish, mqtt});
}

void mqtt_apply(Mqtt *mqtt, const Config *config)
{
    if (mqtt_config_needs_restart(&mqtt->config, &config->mqtt))
        g_clear_pointer(&mqtt->connection, connection_close);
    bool moved = g_strcmp0(mqtt->config.discovery_prefix, config->mqtt.discovery_prefix) != 0;
    mqtt_config_clear(&mqtt->config);
    mqtt->config = mqtt_config_copy(&config->mqtt);
    mqtt->is_live = config->snapshots && config->mqtt.discovery && config->mqtt.live_interval > 0;
    if (!mqtt->connection && mqtt->config.host)
        open_connection(mqtt);
    else if (mqtt->connection && moved && connection_is_up(mqtt->connection))
        subscribe_to_discovery(mqtt);
}

bool mqtt_is_busy(const Mqtt *mqtt)
{
    return mqtt->connection && connection_is_busy(mqtt->connection);
}
