/* Tells a broker of events, counts and pictures, announces the cameras and zones to Home Assistant,
 * and takes its commands. For the loop's thread. */
#pragma once

#include "daemon/camera/camera_set.h"

typedef struct Mqtt Mqtt;

/* It only counts until it has a broker. */
Mqtt *mqtt_new(uv_loop_t *loop, CameraSet *camera_set);

/* Stores the ends that did not get out, for the next run. The loop's next turn frees the rest. */
void mqtt_free(Mqtt *mqtt);

/* The part of mqtt_apply that can fail. It changes nothing that shows. */
bool mqtt_prepare(Mqtt *mqtt, const Config *config, Error *error);

/* Leaves the connection alone unless it has to change. */
void mqtt_apply(Mqtt *mqtt, const Config *config);

void mqtt_tell(Mqtt *mqtt, const EventMessage *event_message);

/* Brings the broker up to date with the cameras and their zones. */
void mqtt_survey(Mqtt *mqtt);

/* Whether more would get out if the loop ran on. */
bool mqtt_is_busy(const Mqtt *mqtt);
