/* A configuration that has been read: looking things up in it, comparing and copying its parts,
 * and saying where in the file a bad value stands. config/reader.h makes one. */
#pragma once

#include "config/settings.h"

/* Accepts NULL. */
void config_free(Config *config);

/* NULL if there is none in the group that runs. */
const CameraConfig *config_find_camera(const Config *config, const char *name);

/* From each group's name, which is borrowed, to its number of cameras; g_tree_unref it. */
GTree *config_group_sizes(const Config *config);

/* The file that has this setting; NULL if none does. */
const char *config_file_of(const Config *config, const char *section, const char *key);

typedef enum {
    ORIGIN_NONE,       /* there is no such section */
    ORIGIN_CONFIGURED, /* in a file, for any group, or on the command line */
    ORIGIN_ADDED,      /* through the API */
} SectionOrigin;

SectionOrigin config_origin(const Config *config, const char *kind, const char *name);

/* Whether a zone may be called this. Zones and cameras share the first level of MQTT's topics. */
bool config_check_zone_name(const Config *config, const Zone *zone, Error *error);

/* Put the file, line and key of a setting before a message about its value. Return false. */
bool config_locate_error(const Config *config, const char *section, const char *key, Error *error);
bool config_locate_camera_error(const Config *config, const CameraConfig *camera, const char *key,
                                Error *error);

/* Whether going from one to the other takes a restart of the camera. */
bool camera_config_needs_restart(const CameraConfig *old, const CameraConfig *new);

/* A deep copy, for camera_config_clear. */
CameraConfig camera_config_copy(const CameraConfig *camera);

void camera_config_clear(CameraConfig *camera);

/* The same three for the broker, where a restart is one of the connection. */
bool mqtt_config_needs_restart(const MqttConfig *old, const MqttConfig *new);
MqttConfig mqtt_config_copy(const MqttConfig *mqtt);
void mqtt_config_clear(MqttConfig *mqtt);

/* The name of a camera, zone or webhook must serve as one segment of a path. `kind` says which. */
bool config_check_name(const char *kind, const char *name, Error *error);

/* The names of a list that commas part, without the blanks around them; g_strfreev it. */
char **config_list_split(const char *list);

/* A name that holds a comma can only be a list by itself. */
bool config_list_has(const char *list, const char *name);
