/* Every setting: the structs that hold the values, and the table that gives each one's type, range
 * and default. Reading, comparing, copying and freeing all follow the table. docs/configuration.md
 * describes the settings. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stddef.h>

#include "base/error.h"
#include "base/orientation.h"
#include "config/schedule.h"
#include "config/zone.h"

typedef enum { EVENT_NEW, EVENT_UPDATE, EVENT_END } EventChange;

extern const char *const EVENT_CHANGE_NAMES[]; /* ended by NULL */

/* All but the first are for a person's phone. */
typedef enum {
    FORMAT_JSON,
    FORMAT_NTFY,
    FORMAT_TELEGRAM,
    FORMAT_SLACK,
    FORMAT_DISCORD
} AlertFormat;

extern const char *const ALERT_FORMAT_NAMES[]; /* ended by NULL */

#define CAMERA_SECTION "camera"
#define DEFAULT_GROUP "default"

enum { MAX_UPDATE_INTERVAL = 1000000000 }; /* frames between updates */

typedef struct {
    char *name;
    char *group;
    char *source, *user, *password;
    char *password_file;   /* where `password` was read; may be NULL */
    char *record_source;   /* NULL to record `source` */
    char *tls_fingerprint; /* as fingerprint_parse writes it; may be NULL */
    char *aspect;          /* as it was typed; `orientation` has its value */
    Orientation orientation;
    bool hardware_decoding;
    char *model;   /* NULL for the shipped one */
    char *labels;  /* parted by commas; NULL for the model's own */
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
    bool min_height_is_default;
} CameraConfig;

typedef struct {
    Zone zone;
    char *camera; /* one that exists */
} ZoneConfig;

typedef struct {
    char *host; /* a bare name or address; NULL for no MQTT */
    int port;
    char *user, *password;
    char *password_file; /* where `password` was read; may be NULL */
    bool tls;
    char *ca_file; /* NULL for the system's authorities */
    char *prefix;  /* NULL for one that is this installation's alone */
    bool discovery;
    char *discovery_prefix;
    double live_interval; /* seconds; 0 for no live pictures */
} MqttConfig;

typedef struct {
    const char *name; /* interned */
    char *url, *header;
    int format;                     /* an AlertFormat */
    char *chat;                     /* Telegram's; may be NULL */
    char *cameras, *zones, *labels; /* for config_list_has; NULL for any */
    int changes;                    /* bit N is set to send EventChange N */
    int retries;
    char *hours, *days; /* as they were typed; `schedule` has their value */
    Schedule schedule;
    double cooldown, fault_delay; /* seconds */
    bool faults, links;

    const char *url_name; /* for showing, with no secret; interned */
} WebhookConfig;

typedef struct {
    char *model; /* a path, TEACHER_NONE, or NULL for the default */
    char *device;
    double cpu_budget;
} TeacherConfig;

typedef struct {
    bool enabled; /* as it was set, or else as `snapshots` is */
    double keep_days;
    int max_megabytes;
    double cpu_budget;
} ClipsConfig;

typedef struct {
    char *path;        /* NULL without a file */
    const char *group; /* the one that runs; NULL for all; interned */
    char *listen;
    char *token, *token_file;           /* at most one */
    char *read_token, *read_token_file; /* likewise */
    char *deepstack_clients;            /* as config/networks.h reads them */
    char *deepstack_labels;             /* parted by commas; NULL for the usual ones */
    char *tls_certificate, *tls_key;    /* both or neither */
    char *public_url;                   /* with no / at the end; NULL for no links */
    double link_hours;
    char *storage;
    double keep_days;
    int max_megabytes;
    bool snapshots;
    int update_interval;
    double cpu_budget;
    ClipsConfig clips;
    TeacherConfig teacher;
    CameraConfig *cameras;
    int camera_count;
    ZoneConfig *zones; /* and masks and lines */
    int zone_count;
    MqttConfig mqtt;
    WebhookConfig *webhooks;
    int webhook_count;

    json_t *added;       /* as config/added.h has them */
    GPtrArray *sections; /* of ConfigSection, in the order of the file; NULL if it was not read */
    GHashTable *section_index; /* the same by kind and name */
} Config;

typedef enum {
    SETTING_TEXT,         /* char *, as are all up to SETTING_ENDPOINT */
    SETTING_SECRET,       /* char *, in which a slip would never be seen */
    SETTING_NAMES,        /* char *, composed as the names of sections are */
    SETTING_PATH,         /* char *, made absolute */
    SETTING_PATH_OR_NONE, /* char *: that, or TEACHER_NONE */
    SETTING_SOURCE,       /* char *: a URL, or a path made absolute */
    SETTING_TOPIC,        /* char *: the first levels of MQTT topics, with no / at the end */
    SETTING_GROUP,        /* char *, as group_check_name allows */
    SETTING_ENDPOINT,     /* char *, as endpoint_to_text writes it */
    SETTING_INTEGER,      /* int */
    SETTING_REAL,         /* double */
    SETTING_FLAG,         /* bool */
    SETTING_CHOICE,       /* int: an index into the choices */
    SETTING_CHOICES,      /* int: a bit for each of the choices */
    SETTING_POLYGON,      /* Polygon */
} SettingType;

/* The struct that a setting lies in. Every section but those of the Config has a name. */
typedef enum { OWNER_CONFIG, OWNER_CAMERA, OWNER_ZONE, OWNER_WEBHOOK } SettingOwner;

typedef struct {
    const char *section, *key;
    size_t offset; /* in its owner */
    SettingOwner owner;
    SettingType type;
    double min, max;
    const char *const *choices; /* ended by NULL */
    double default_number;      /* also of a flag or a choice */
    const char *default_text;
    bool may_be_empty;
    bool live;     /* a change restarts no camera or connection */
    bool unshared; /* a camera takes it from no other section */
} Setting;

enum { SETTING_COUNT = 77 };

/* Those of a section stand together. */
extern const Setting SETTINGS[SETTING_COUNT];

/* NULL if there is none. Without a key, the first of the section. */
const Setting *setting_find(const char *section, const char *key);

/* Gives each setting of the owner its default. */
void settings_set_defaults(SettingOwner kind, void *owner);

/* Reads a value into the struct that holds the setting. Relative paths start at `folder`. */
bool setting_parse(const Setting *setting, const char *value, const char *folder, void *owner,
                   Error *error);

/* The same for a path alone, which replaces the string in `field`. */
bool setting_parse_path(const char *value, const char *folder, char **field, Error *error);

/* From one owner to another. Not for zones. */
void setting_copy(const Setting *setting, const void *from, void *to);

/* A group's name becomes part of a path, a topic and a URL. */
bool group_check_name(const char *name, Error *error);

/* Whether two owners differ in a setting of the section that is not live. Not for zones. */
bool settings_need_restart(const char *section, const void *old, const void *new);

/* Gives a shallow copy of an owner strings of its own. */
void settings_copy_strings(SettingOwner kind, void *owner);

void settings_free_strings(SettingOwner kind, void *owner);
