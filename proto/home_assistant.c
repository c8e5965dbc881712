#include "proto/home_assistant.h"

#include "proto/version.h"

typedef struct {
    const char *key, *platform;
    const char *name; /* for people; after the label, if it starts with a blank */
    const char *topic_option;
    Topic topic;
    bool for_zones;
    const char *options[2][2]; /* any others, as names and values */
} Entity;

// clang-format off
static const Entity ENTITIES[] = {
    {"occupancy", "binary_sensor", " occupancy", "state_topic", TOPIC_COUNT, true,
     {{"device_class", "occupancy"}, {"value_template", "{{ 'ON' if value | int(0) else 'OFF' }}"}}},
    {"count", "sensor", " count", "state_topic", TOPIC_COUNT, true,
     {{"state_class", "measurement"}, {"icon", "mdi:counter"}}},
    {"snapshot", "image", " snapshot", "image_topic", TOPIC_SNAPSHOT, false,
     {{"content_type", "image/jpeg"}}},
    {"detect", "switch", "Detect", "state_topic", TOPIC_DETECT_STATE, false,
     {{"icon", "mdi:motion-sensor"}}},
    {"armed", "switch", "Armed", "state_topic", TOPIC_ARMED_STATE, false,
     {{"icon", "mdi:shield-home"}}},
    {"live", "camera", "Live", "topic", TOPIC_LIVE, false, {{0}}},
    {"stream", "binary_sensor", "Stream", "state_topic", TOPIC_STREAM_STATE, false,
     {{"device_class", "connectivity"}, {"entity_category", "diagnostic"}}},
};

/* Their names follow the line's and the label. */
static const Entity LINE_ENTITIES[] = {
    {"in", "sensor", " in", "state_topic", TOPIC_LINE_IN, false,
     {{"state_class", "total_increasing"}, {"icon", "mdi:login"}}},
    {"out", "sensor", " out", "state_topic", TOPIC_LINE_OUT, false,
     {{"state_class", "total_increasing"}, {"icon", "mdi:logout"}}},
};
// clang-format on

/* The name is there for the eye, and the digest keeps apart those that it blurs. A camera keeps its
 * id when its model, and so its label, changes. */
static char *device_id(const Discovery *discovery, const Device *device)
{
    g_autofree char *identity =
        device->line ? g_strjoin("/", device->name, device->line, device->label, NULL)
        : device->is_zone || device->is_further_label
            ? g_strconcat(device->name, device->is_zone ? "/" : "//", device->label, NULL)
            : g_strdup(device->name);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    char *id =
        g_strdup_printf("egret_%s_%.32s_%.12s", discovery->installation, device->name, digest);
    return g_strcanon(id, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
}

char *home_assistant_status_topic(const Discovery *discovery)
{
    return g_strconcat(discovery->root, "/status", NULL);
}

char *home_assistant_filter(const Discovery *discovery)
{
    return g_strconcat(discovery->root, "/device/+/config", NULL);
}

char *home_assistant_topic(const Discovery *discovery, const Device *device)
{
    g_autofree char *id = device_id(discovery, device);
    return g_strdup_printf("%s/device/%s/config", discovery->root, id);
}

bool home_assistant_owns(const Discovery *discovery, const char *topic)
{
    g_autofree char *prefix =
        g_strdup_printf("%s/device/egret_%s_", discovery->root, discovery->installation);
    return g_str_has_prefix(topic, prefix);
}

static json_t *topic_to_json(const Discovery *discovery, Topic topic, const Device *device)
{
    g_autofree char *text = frigate_topic(discovery->prefix, topic, device);
    return json_string(text);
}

static json_t *entity_to_json(const Discovery *discovery, const Device *device, const char *id,
                              const Entity *entity)
{
    if (entity->topic == TOPIC_LIVE && !discovery->is_live) /* which removes one that was there */
        return json_pack("{ss}", "platform", entity->platform);
    g_autofree char *name =
        device->line ? g_strconcat(device->line, " ", device->label, entity->name, NULL)
                     : g_strconcat(*entity->name == ' ' ? device->label : "", entity->name, NULL);
    *name = g_ascii_toupper(*name);
    json_t *json = json_pack("{ss so ss++ so}", "platform", entity->platform, "name",
                             text_or_null(name), "unique_id", id, "_", entity->key,
                             entity->topic_option, topic_to_json(discovery, entity->topic, device));
    if (g_str_equal(entity->platform, "switch")) {
        Topic command = entity->topic == TOPIC_ARMED_STATE ? TOPIC_ARMED_SET : TOPIC_DETECT_SET;
        json_object_set_new(json, "command_topic", topic_to_json(discovery, command, device));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(entity->options) && entity->options[i][0]; i++)
        json_object_set_new(json, entity->options[i][0], json_string(entity->options[i][1]));
    return json;
}

json_t *home_assistant_to_json(const Discovery *discovery, const Device *device)
{
    g_autofree char *id = device_id(discovery, device);
    Device whole = *device;
    whole.is_further_label = false;
    whole.line = NULL;
    g_autofree char *whole_id = device_id(discovery, &whole);
    json_t *components = json_object();
    const Entity *table = device->line ? LINE_ENTITIES : ENTITIES;
    size_t count = device->line ? G_N_ELEMENTS(LINE_ENTITIES) : G_N_ELEMENTS(ENTITIES);
    for (const Entity *entity = table; entity < table + count; entity++) {
        if (device->is_zone ? entity->for_zones : !device->is_further_label || *entity->name == ' ')
            json_object_set_new(components, entity->key,
                                entity_to_json(discovery, device, id, entity));
    }
    // clang-format off
    return json_pack("{s{s[s] ss ss ss} s{ss ss} so so}",
        "device",
            "identifiers", whole_id,
            "name", device->name,
            "manufacturer", "egret",
            "model", device->is_zone ? "Zone" : "Camera",
        "origin", "name", "egret", "sw_version", EGRET_VERSION,
        "availability_topic", topic_to_json(discovery, TOPIC_AVAILABLE, NULL),
        "components", components);
    // clang-format on
}

char **home_assistant_state_topics(const Discovery *discovery, const char *payload, size_t length)
{
    g_autofree char *prefix = g_strconcat(discovery->prefix, "/", NULL);
    g_autoptr(GStrvBuilder) topics = g_strv_builder_new();
    json_auto_t *device = json_loadb(payload, length, 0, NULL);
    const char *key;
    json_t *component;
    json_object_foreach(json_object_get(device, "components"), key, component)
    {
        const char *topic = json_string_value(json_object_get(component, "state_topic"));
        if (topic && g_str_has_prefix(topic, prefix))
            g_strv_builder_add(topics, topic);
    }
    return g_strv_builder_end(topics);
}
