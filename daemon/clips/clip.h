/* An event's segments, seen as one MP4 file that is never written. These wait for the disk. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "base/error.h"

/* As the clip was when it was opened. Times are in microseconds. */
typedef struct {
    int64_t start; /* from the event's */
    int64_t length;
    int64_t size;      /* of the file */
    const char *codec; /* "h264" or "hevc" */

    /* Private. */
    GBytes *header;
    GArray *parts;
} Clip;

/* Spares reading segments again, since a player opens a clip for each range. For one thread. */
GHashTable *clip_cache_new(void);

/* Leaves out what comes later than `until` after the event's start. NULL if there is no video, and
 * then the error is left alone unless something failed. */
Clip *clip_open(const char *storage, const char *id, int64_t until, GHashTable *cache,
                Error *error);

/* Accepts NULL. */
void clip_free(Clip *clip);

/* Some bytes from `offset` on, and none from `end` on. NULL if they have been deleted. */
GBytes *clip_read(const Clip *clip, int64_t offset, int64_t end);
