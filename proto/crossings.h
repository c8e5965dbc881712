/* Counts of the tracks that crossed a line, and their JSON and CSV. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

/* The names are interned. */
typedef struct {
    const char *camera, *line, *label;
    int64_t hour; /* the first microsecond of a local hour; 0 in a total of all hours */
    int64_t in, out;
} Crossings;

/* The start of the hour that holds a time, in the machine's time zone. */
int64_t local_hour_of(int64_t time);

/* Both take an array of Crossings, and write each hour in local time with its offset. */

/* {"crossings": [{"camera", "line", "label", "hour", "in", "out"}]} */
json_t *crossings_to_json(const GArray *list);
GBytes *crossings_to_csv(const GArray *list);
