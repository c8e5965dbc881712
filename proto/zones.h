/* Zones and masks as JSON, the same in the API and on disk:
 * {"zones": [{"name", "kind", "points": [[x, y]], "dwell", "read_only"}]} */
#pragma once

#include <glib.h>

#include "config/zone.h"
#include "proto/json.h"

/* An array of Zone, without those marked read_only, so that an answer can be sent back changed. */
GArray *zones_parse(const char *text, size_t length, Error *error);

json_t *zones_to_json(const GArray *zones);

/* NULL if none has this interned name. */
const Zone *zones_find(const GArray *zones, const char *name);
