/* The rules that span settings, which may come in any order. For config/ alone. */
#pragma once

#include "config/config.h"

/* Checks them, and fills in what follows from other settings. */
bool rules_complete(Config *config, Error *error);
