/* The sections of a configuration: which struct each one fills, and where in the file it said what.
 * For config/ alone. */
#pragma once

#include "config/settings.h"

/* These two hold the settings that cameras share. */
#define DEFAULTS_SECTION "defaults"
#define GROUP_SECTION "group"

enum { LINE_ADDED = -1 }; /* the line of all that was added through the API */
enum { INDEX_NONE = -1 }; /* of a section that has no owner in the Config's arrays */

typedef struct {
    GQuark file; /* 0 for the command line and the API */
    int line;    /* 0 for the command line */
} Place;

typedef struct {
    const char *kind; /* interned */
    const char *name; /* interned; NULL if its kind takes none */
    SettingOwner owner;
    int index;            /* among the owners of its type */
    CameraConfig *shared; /* the owner of [defaults] or [group NAME]; otherwise NULL */
    Place place;
    Place places[SETTING_COUNT]; /* where each was set; all zeros if it was not */
} ConfigSection;

void sections_init(Config *config);

/* Frees their owners too. */
void sections_clear(Config *config);

/* Of the owners of one type, frees those that `keeps` refuses. Their sections get INDEX_NONE. */
void sections_filter(Config *config, SettingOwner owner,
                     bool (*keeps)(const Config *config, const ConfigSection *section));

/* The kind under which SETTINGS lists the keys of this one. */
const char *section_keys_kind(const char *kind);

/* Adds it, and for a named one an owner that has its defaults. */
ConfigSection *section_add(Config *config, const char *kind, const char *name, Place place);

/* The first, or NULL. */
ConfigSection *section_find(const Config *config, const char *kind, const char *name);

/* It moves when a section is added. */
void *section_owner(Config *config, const ConfigSection *section);

/* "line 3", or "line 3 of FILE" if that is not the file of `from`; g_free it. */
char *place_describe(Place place, Place from);

/* All zeros if the key was not set, or the section is NULL. */
Place section_place(const ConfigSection *section, const char *key);
int section_line(const ConfigSection *section, const char *key);

/* Puts the file, line and key before the message; or the section, if the key is NULL or was not
 * set. Returns false. */
bool section_locate_error(const ConfigSection *section, const char *key, Error *error);
