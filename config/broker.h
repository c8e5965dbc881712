/* The [mqtt] section, whose host may be written in many ways. For config/ alone. */
#pragma once

#include "config/section.h"

/* Takes a port, login and TLS out of the host, and checks that they agree with their own keys. */
bool broker_complete(Config *config, const ConfigSection *section, Error *error);
