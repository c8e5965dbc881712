#include "daemon/mqtt/retained.h"

void retained_init(RetainedTopics *retained)
{
    *retained = (RetainedTopics){json_object(), json_object()};
}

void retained_clear(RetainedTopics *retained)
{
    json_decref(retained->wanted);
    json_decref(retained->due);
}

void retained_set(RetainedTopics *retained, const char *topic, const char *payload)
{
    if (g_strcmp0(payload, json_string_value(json_object_get(retained->wanted, topic))) == 0)
        return;
    json_auto_t *value = json_string(payload);
    json_object_set(retained->wanted, topic, value);
    json_object_set(retained->due, topic, value);
}

static bool retained_has(const RetainedTopics *retained, const char *topic)
{
    return json_object_get(retained->wanted, topic) != NULL;
}

void retained_replace(RetainedTopics *retained, RetainedTopics *fresh)
{
    const char *topic;
    json_t *payload;
    json_object_foreach(retained->wanted, topic, payload)
    {
        if (!retained_has(fresh, topic))
            json_object_set_new(retained->due, topic, json_string(""));
    }
    json_object_foreach(fresh->wanted, topic, payload)
    {
        if (!json_equal(payload, json_object_get(retained->wanted, topic)))
            json_object_set(retained->due, topic, payload);
    }
    json_decref(retained->wanted);
    json_decref(fresh->due);
    retained->wanted = fresh->wanted;
}

void retained_clear_stale(RetainedTopics *retained, const char *topic)
{
    if (!retained_has(retained, topic))
        json_object_set_new(retained->due, topic, json_string(""));
}

void retained_repeat(RetainedTopics *retained)
{
    json_object_update(retained->due, retained->wanted);
}

void retained_publish(RetainedTopics *retained, MqttConnection *connection)
{
    for (void *next; connection_has_room(connection) && (next = json_object_iter(retained->due));) {
        const char *topic = json_object_iter_key(next);
        const json_t *payload = json_object_iter_value(next);
        connection_publish(connection, topic, json_string_value(payload),
                           json_string_length(payload), DELIVERY_RETAINED);
        json_object_del(retained->due, topic);
    }
}
