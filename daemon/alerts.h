/* Passes the event bus's news on to MQTT and to webhooks. For the loop's thread. */
#pragma once

#include "daemon/camera/camera_set.h"

typedef struct Alerts Alerts;

/* Listens to the event bus until it is stopped. */
Alerts *alerts_new(uv_loop_t *loop, EventBus *bus, CameraSet *camera_set);

/* The part of alerts_apply that can fail. It changes nothing that shows. */
bool alerts_prepare(Alerts *alerts, const Config *config, Error *error);

/* Takes the settings. Follow it with the event bus's news of a change, for MQTT to list the
 * cameras.
 */
void alerts_apply(Alerts *alerts, const Config *config);

/* Runs the loop for a moment if that gets the last news out, says "offline", and frees it. Call it
 * before the event bus and the camera set are freed. Later turns of the loop free the rest. */
void alerts_stop(Alerts *alerts);
