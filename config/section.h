/* The sections of a configuration: which struct each one fills, and where in the file it said what.
 * For config/ alone. */
#pragma once

#include "config/settings.h"

enum { LINE_ADDED = -1 }; /* the line of all that was added through the API */

typedef struct {
    const char *kind;
    const char *name; /* interned; NULL if its kind takes none */
    SettingOwner owner;
    int index;                /* among the owners of its type */
    int line;                 /* 0 if it came from the command line */
    int lines[SETTING_COUNT]; /* where each was set; 0 if it was not */
} ConfigSection;

/* Adds it, and for a named one an owner that has its defaults. */
ConfigSection *section_add(Config *config, const char *kind, const char *name, int line);

/* The first, or NULL. */
ConfigSection *section_find(const Config *config, const char *kind, const char *name);

/* It moves when a section is added. */
void *section_owner(Config *config, const ConfigSection *section);

/* 0 if the key was not set, or the section is NULL. */
int section_line(const ConfigSection *section, const char *key);

/* Puts the file, line and key before the message; or the section, if the key is NULL or was not
 * set. Returns false. */
bool section_locate_error(const Config *config, const ConfigSection *section, const char *key,
                          Error *error);
