/* Fills a configuration from the file and the command line, checking each value by itself.
 * For config/ alone. */
#pragma once

#include "config/config.h"

/* Reads the file at `config->path`, if there is one. The rest is as for config_read. */
bool reader_fill(Config *config, const char *const *sources, const CameraConfig *defaults,
                 Error *error);
