/* Reads a configuration from its files, the command line and what was added through the API. It
 * checks each value, but of the files that values name it opens only those with passwords. */
#pragma once

#include "config/added.h"
#include "config/config.h"

/* What the command line says. Each may be NULL. */
typedef struct {
    const char *path;
    const char *const *sources; /* ended by NULL; they become the cameras cam1, cam2 and so on */
    const char *group;          /* the only one to keep */
    const char *listen;         /* in place of the file's */
} ConfigArguments;

Config *config_read(const ConfigArguments *arguments, Error *error);

/* The same, as if what was added had had this edit, which may be NULL. Writes nothing. */
Config *config_read_edited(const ConfigArguments *arguments, const SectionEdit *edit, Error *error);

/* One with nothing but this camera, from added_merge. */
Config *config_of_camera(json_t *camera, Error *error);
