/* The clips on the disk: their ages and their size, and deleting them. For one thread, which waits
 * for the disk. Times are monotonic microseconds. */
#pragma once

#include <glib.h>

#include "base/error.h"
#include "config/settings.h"

typedef struct {
    char *root;        /* as in layout.h */
    GHashTable *clips; /* by the event's id */
    int64_t bytes;     /* of all segments, each counted once; who writes one adds to it */
} Catalogue;

/* Reads what is in the storage folder, and makes nothing. Its clips count as new. */
Catalogue *catalogue_open(const char *storage);

/* Accepts NULL. */
void catalogue_free(Catalogue *catalogue);

/* Makes the folder of a clip, which is open until it is closed. */
bool catalogue_add(Catalogue *catalogue, const char *id, int64_t began, Error *error);

/* These do nothing if there is no such clip. The first deletes the segments that begin later than
 * `until` after the event's start, which were written before its end was known. */
void catalogue_close(Catalogue *catalogue, const char *id, int64_t until);
void catalogue_set_age(Catalogue *catalogue, const char *id, int64_t age);
void catalogue_delete(Catalogue *catalogue, const char *id);

/* Deletes clips that are too old. Then, while they are too large or the disk is nearly full, it
 * deletes the oldest, and at last the beginnings of those that are open. False if that is not
 * enough. */
bool catalogue_enforce(Catalogue *catalogue, const ClipsConfig *limits, Error *error);
