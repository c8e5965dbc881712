/* The rules that span several settings, which may come in any order. For config/ alone. */
#pragma once

#include "config/config.h"

/* Checks them, and fills in what follows from other settings. */
bool validate_config(Config *config, Error *error);
