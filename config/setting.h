/* The table of settings, which reading, comparing, copying and freeing all follow. */
#pragma once

#include <stddef.h>

#include "detector/error.h"

typedef enum {
    SETTING_TEXT,     /* char *, as are all up to SETTING_ENDPOINT */
    SETTING_PATH,     /* char *, made absolute */
    SETTING_SOURCE,   /* char *: a URL, or a path made absolute */
    SETTING_ENDPOINT, /* char *, as endpoint_to_text writes it */
    SETTING_INTEGER,  /* int */
    SETTING_REAL,     /* double */
    SETTING_SWITCH,   /* bool */
    SETTING_CHOICE,   /* int: an index into the choices */
    SETTING_POLYGON,  /* Polygon */
} SettingType;

/* The struct that a setting lies in. Every section but those of the Config has a name. */
typedef enum { HELD_BY_CONFIG, HELD_BY_CAMERA, HELD_BY_ZONE } Holder;

typedef struct {
    const char *section, *key;
    size_t offset; /* in its holder */
    Holder holder;
    SettingType type;
    double min, max;
    const char *const *choices; /* ended by NULL */
    bool live;                  /* a camera takes a change without restarting */
} Setting;

enum { SETTING_COUNT = 30 };

/* Those of a section stand together. */
extern const Setting SETTINGS[SETTING_COUNT];

/* NULL if there is none. Without a key, the first of the section. */
const Setting *setting_find(const char *section, const char *key);

/* Reads a value into the struct that holds the setting. Relative paths start at `folder`. */
bool setting_parse(const Setting *setting, const char *value, const char *folder, void *holder,
                   Error *error);

/* For the settings of a camera. */
bool setting_equal(const Setting *setting, const void *holder, const void *other);

/* The field, if it is a string that the holder owns; otherwise NULL. */
char **setting_string(const Setting *setting, void *holder);
