/* The table of settings, which reading, comparing, copying and freeing all follow. */
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef enum {
    SETTING_TEXT,     /* char *, as are all up to SETTING_ENDPOINT */
    SETTING_SECRET,   /* char *, in which a slip would never be seen */
    SETTING_NAMES,    /* char *, composed as the names of sections are */
    SETTING_PATH,     /* char *, made absolute */
    SETTING_SOURCE,   /* char *: a URL, or a path made absolute */
    SETTING_TOPIC,    /* char *: the first levels of MQTT topics, with no / at the end */
    SETTING_ENDPOINT, /* char *, as endpoint_to_text writes it */
    SETTING_INTEGER,  /* int */
    SETTING_REAL,     /* double */
    SETTING_SWITCH,   /* bool */
    SETTING_CHOICE,   /* int: an index into the choices */
    SETTING_CHOICES,  /* int: a bit for each of the choices */
    SETTING_POLYGON,  /* Polygon */
} SettingType;

/* The struct that a setting lies in. Every section but those of the Config has a name. */
typedef enum { HELD_BY_CONFIG, HELD_BY_CAMERA, HELD_BY_ZONE, HELD_BY_WEBHOOK } Owner;

typedef struct {
    const char *section, *key;
    size_t offset; /* in its holder */
    Owner holder;
    SettingType type;
    double min, max;
    const char *const *choices; /* ended by NULL */
    bool live;                  /* a change restarts no camera or connection */
} Setting;

enum { SETTING_COUNT = 45 };

/* Those of a section stand together. */
extern const Setting SETTINGS[SETTING_COUNT];

/* NULL if there is none. Without a key, the first of the section. */
const Setting *setting_find(const char *section, const char *key);

/* Reads a value into the struct that holds the setting. Relative paths start at `folder`. */
bool setting_parse(const Setting *setting, const char *value, const char *folder, void *holder,
                   Error *error);

/* Whether two holders differ in a setting of the section that is not live. Not for zones. */
bool settings_need_restart(const char *section, const void *old, const void *new);

/* Gives a shallow copy of a holder strings of its own. */
void settings_copy_strings(Owner kind, void *holder);

void settings_free_strings(Owner kind, void *holder);
