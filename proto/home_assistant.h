/* Home Assistant's MQTT device discovery. Each camera and zone is a device of its own, so that one
 * empty message removes it. Each further label and each line of a camera is announced apart, and
 * names the camera's device, to which Home Assistant adds its entities. Every string that is
 * returned is for g_free. */
#pragma once

#include "proto/frigate.h"

typedef struct {
    const char *root;         /* Home Assistant's discovery prefix */
    const char *prefix;       /* of egret's own topics */
    const char *installation; /* letters and digits that tell it from other egrets */
    bool is_live;             /* cameras send live pictures */
} Discovery;

/* Where Home Assistant says "online" when it starts. */
char *home_assistant_status_topic(const Discovery *discovery);

/* Matches the topics of all devices, whoever announced them. */
char *home_assistant_filter(const Discovery *discovery);

char *home_assistant_topic(const Discovery *discovery, const Device *device);

/* Whether this installation would have announced a device there. */
bool home_assistant_owns(const Discovery *discovery, const char *topic);

/* {"device", "origin", "availability_topic", "components"} */
json_t *home_assistant_to_json(const Discovery *discovery, const Device *device);

/* The topics under the prefix from which an announced device reads its states; g_strfreev it. */
char **home_assistant_state_topics(const Discovery *discovery, const char *payload, size_t length);
