/* The rules that span settings, which may come in any order. For config/ alone. */
#pragma once

#include "config/config.h"
#include "config/section.h"

/* The [mqtt] section, whose host may be written in many ways. For config/ alone. */

/* Takes a port, login and TLS out of the host, and checks that they agree with their own keys. */
bool broker_complete(Config *config, const ConfigSection *section, Error *error);

/* Checks them, and fills in what follows from other settings. */
bool rules_complete(Config *config, Error *error);
