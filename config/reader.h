/* Reads a configuration from its file, the command line and what was added through the API. It
 * checks each value, but opens nothing else that a value names. */
#pragma once

#include "config/added.h"
#include "config/config.h"

/* `path` may be NULL. `sources`, ended by NULL, become the cameras cam1, cam2 and so on. */
Config *config_read(const char *path, const char *const *sources, Error *error);

/* The same, as if what was added had had this edit, which may be NULL. Writes nothing. */
Config *config_read_edited(const char *path, const char *const *sources, const SectionEdit *edit,
                           Error *error);

/* One with nothing but this camera, from added_merge. */
Config *config_of_camera(json_t *camera, Error *error);
