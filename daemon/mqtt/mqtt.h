/* Publishes events, counts and snapshots to a broker, announces the cameras and zones to Home
 * Assistant, and takes its commands. For the loop's thread. */
#pragma once

#include "daemon/live/previews.h"

typedef struct Mqtt Mqtt;

/* Subscribes to the bus. Until it has a broker, it only counts. */
Mqtt *mqtt_new(uv_loop_t *loop, EventBus *bus, CameraSet *camera_set, Previews *previews);

/* The loop's next turn frees the rest. */
void mqtt_free(Mqtt *mqtt);

/* The part of mqtt_apply that can fail. It changes nothing that shows, and uses the disk, so it is
 * for another thread. */
bool mqtt_prepare(Mqtt *mqtt, const Config *config, Error *error);

/* Leaves the connection alone unless it has to change. The cameras are published at the next
 * event_bus_publish_change. */
void mqtt_apply(Mqtt *mqtt, const Config *config);

/* Says "offline", and publishes no more. */
void mqtt_disconnect(Mqtt *mqtt);

/* Whether more would get out if the loop ran on. */
bool mqtt_is_busy(const Mqtt *mqtt);
