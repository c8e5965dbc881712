/* Which files an `include` line stands for. For config/ alone. */
#pragma once

#include <glib.h>

#include "base/error.h"

/* The files that have been read, by device and inode, so that links hide no cycle. */
GHashTable *include_record_new(void);

/* False if it was there already. A file that does not exist is always new. */
bool include_record_add(GHashTable *record, const char *path);

/* Calls `read` with a file, or with each of a folder's *.conf in the byte order of their names,
 * and records them. A folder's hidden files are passed over, as are those in the record; a single
 * file that is in the record is an error. Links are not resolved, so a path that is relative to a
 * file of a Kubernetes ConfigMap outlasts the map's updates. */
bool include_visit(const char *path, GHashTable *record,
                   bool (*read)(void *data, const char *path, Error *error), void *data,
                   Error *error);
