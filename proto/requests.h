/* The JSON bodies that change a camera: a patch of its settings, a correction, and its zones. */
#pragma once

#include <glib.h>
#include <stddef.h>

#include "base/error.h"
#include "config/zone.h"
#include "pipeline/corrections/set.h"
#include "proto/json.h"

typedef struct {
    int update_interval;
    bool detect, armed;
} CameraPatch;

/* Reads {"update_interval", "detect", "armed"}, and leaves alone what is absent. */
bool camera_patch_parse(const char *text, size_t length, CameraPatch *patch, Error *error);

/* Reads {"kind", "time", "box"} into the side, time and box; without a time, that is left alone.
 * Other keys are ignored, so a whole detection may be sent. The message names the field. */
bool correction_parse(const char *text, size_t length, Correction *correction, Error *error);

/* {"id", "kind", "time", "box"} */
json_t *correction_to_json(const Correction *correction);

/* Zones, masks and lines as JSON, the same in the API and on disk:
 * {"zones": [{"name", "kind", "points": [[x, y]], "dwell", "read_only"}]}
 * Gives an array of Zone, without those marked read_only, so that an answer can be sent back. */
GArray *zones_parse(const char *text, size_t length, Error *error);

/* The same body's "renamed", an object from old names to names among `zones`; empty without one. */
json_t *zones_parse_renamed(const char *text, size_t length, const GArray *zones, Error *error);

json_t *zones_to_json(const GArray *zones);

/* NULL if none has this interned name. */
const Zone *zones_find(const GArray *zones, const char *name);
