/* A correction as JSON, both ways. */
#pragma once

#include "proto/json.h"
#include "tracker/corrections.h"

/* Reads {"kind", "time", "box"} into the side, time and box; without a time, that is left alone.
 * Other keys are ignored, so a whole detection may be sent. The message names the field. */
bool correction_parse(const char *text, size_t length, Correction *correction, Error *error);

/* {"id", "kind", "time", "box"} */
json_t *correction_to_json(const Correction *correction);
