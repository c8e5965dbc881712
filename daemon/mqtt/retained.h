/* What the broker should retain, and which of it has yet to be published. A value that changes
 * while it waits is published once, so this grows with the topics and not with an outage. */
#pragma once

#include <jansson.h>

#include "daemon/mqtt/connection.h"

/* Both are objects of payloads by topic, for jansson keeps their order. */
typedef struct {
    json_t *wanted;
    json_t *due; /* an empty payload clears a topic */
} RetainedTopics;

void retained_init(RetainedTopics *retained);
void retained_clear(RetainedTopics *retained);

void retained_set(RetainedTopics *retained, const char *topic, const char *payload);

/* Takes over all that is wanted now, and clears the topics that it lacks. */
void retained_replace(RetainedTopics *retained, RetainedTopics *fresh);

/* Clears a topic that the broker has from an earlier time, unless it is wanted. */
void retained_clear_stale(RetainedTopics *retained, const char *topic);

/* Makes everything due again. */
void retained_repeat(RetainedTopics *retained);

/* Publishes as much as the connection has room for. */
void retained_publish(RetainedTopics *retained, MqttConnection *connection);
