/* The daemon's settings, read from a file and the command line. Reading checks each value but
 * opens nothing that a value names. docs/configuration.md describes them. */
#pragma once

#include "config/setting.h"
#include "config/zone.h"

#define CAMERA_SECTION "camera"

enum { LONGEST_INTERVAL = 1000000000 }; /* frames between updates */

typedef struct {
    char *name;
    char *source, *user, *password;
    char *model;   /* NULL for the shipped one */
    int method;    /* a Method */
    int committee; /* a Seating */
    bool verify;
    double fps; /* 0 for every frame */
    int min_height;
    bool loop;
    double threshold;
    int update_interval; /* its own, or else the learner section's; 0 for no learning */

    const char *source_name; /* for showing, with no secret; interned */
    bool source_is_file;
    int line;                 /* of its section; 0 if it came from the command line */
    int lines[SETTING_COUNT]; /* where each was set; 0 if it was not */
} CameraConfig;

typedef struct {
    Zone zone;
    char *camera; /* one that exists */
    int line, lines[SETTING_COUNT];
} ZoneConfig;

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

    int lines[SETTING_COUNT];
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
bool config_blame(const Config *config, const char *section, const char *key, Error *error);
bool config_blame_camera(const Config *config, const CameraConfig *camera, const char *key,
                         Error *error);

/* Whether going from one to the other takes a restart of the camera. */
bool camera_config_needs_restart(const CameraConfig *old, const CameraConfig *new);

/* A deep copy, for camera_config_clear. */
CameraConfig camera_config_copy(const CameraConfig *camera);

void camera_config_clear(CameraConfig *camera);
