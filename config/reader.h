/* Reads a configuration from its file and the command line. It checks each value, but opens nothing
 * that a value names. */
#pragma once

#include "config/config.h"

/* `path` may be NULL. `sources`, ended by NULL, become the cameras cam1, cam2 and so on. */
Config *config_read(const char *path, const char *const *sources, Error *error);
