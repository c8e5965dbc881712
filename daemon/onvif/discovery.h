/* Finds ONVIF cameras by WS-Discovery (ONVIF Core Specification, "Device discovery"). */
#pragma once

#include <jansson.h>
#include <stdatomic.h>

#include "base/error.h"

/* Multicasts a probe on each IPv4 network of this machine, and gathers answers for three seconds.
 * Contacts no device. Gives [{"address", "name", "hardware"}]. */
json_t *onvif_discover(const atomic_bool *cancel, Error *error);
