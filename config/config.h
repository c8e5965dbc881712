/* The daemon's settings, read from a file and the command line. Reading checks each value but
 * opens nothing that a value names. docs/configuration.md describes them. */
#pragma once

#include "base/error.h"
#include "config/setting.h"
#include "config/zone.h"
#include "proto/event.h"

#define CAMERA_SECTION "camera"

enum { LONGEST_INTERVAL = 1000000000 }; /* frames between updates */

typedef struct {
    char *name;
    char *source, *user, *password;
    char *model;   /* NULL for the shipped one */
    int method;    /* a Method */
    int committee; /* a CommitteeKind */
    bool verify;
    double fps; /* 0 for every frame */
    int min_height;
    bool loop;
    double threshold;
    int update_interval; /* its own, or else the learner section's; 0 for no learning */

    const char *source_name; /* for showing, with no secret; interned */
    bool source_is_file;
} CameraConfig;

typedef struct {
    Zone zone;
    char *camera; /* one that exists */
} ZoneConfig;

typedef struct {
    char *host; /* a bare name or address; NULL for no MQTT */
    int port;
    char *user, *password;
    bool tls;
    char *ca_file; /* NULL for the system's authorities */
    char *prefix;  /* NULL for one that is this installation's alone */
    bool discovery;
    char *discovery_prefix;
} MqttConfig;

typedef struct {
    const char *name; /* interned */
    char *url, *header;
    char *cameras, *zones; /* for name_list_has; NULL for any */
    int changes;           /* bit N is set to send EventChange N */
    int retries;

    const char *url_name; /* for showing, with no secret; interned */
} WebhookConfig;

typedef struct {
    char *path; /* NULL without a file */
    char *listen;
    char *token, *token_file;           /* at most one */
    char *read_token, *read_token_file; /* likewise */
    char *tls_certificate, *tls_key;    /* both or neither */
    char *storage;
    double keep_days;
    int max_megabytes;
    bool snapshots;
    int update_interval;
    double cpu_budget;
    CameraConfig *cameras;
    int camera_count;
    ZoneConfig *zones; /* and masks */
    int zone_count;
    MqttConfig mqtt;
    WebhookConfig *webhooks;
    int webhook_count;

    GPtrArray *sections; /* of ConfigSection, in the order of the file; NULL if it was not read */
} Config;

/* `path` may be NULL. `sources`, ended by NULL, become cam1, cam2 and so on. Each camera starts as
 * `defaults`, which holds no strings. */
Config *config_read(const char *path, const char *const *sources, const CameraConfig *defaults,
                    Error *error);

/* Accepts NULL. */
void config_free(Config *config);

/* NULL if there is none. */
const CameraConfig *config_find_camera(const Config *config, const char *name);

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

/* What cameras, zones and webhooks may be called. */

/* A name must serve as one segment of a path. `kind` is what the message calls its bearer. */
bool name_check(const char *kind, const char *name, Error *error);

/* The names of a list that commas part, without the blanks around them; g_strfreev it. */
char **name_list_split(const char *list);

/* A name that holds a comma can only be a list by itself. */
bool name_list_has(const char *list, const char *name);
