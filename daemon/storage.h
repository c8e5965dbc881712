/* What the files under the storage folder have in common. */
#pragma once

#include <stddef.h>

#include "detector/error.h"

/* With its parents, and for this user alone. It may exist already. Sets errno. */
bool storage_make_folder(const char *folder);

/* Renames a file that cannot be used, to end in .refused-TIME. Sets errno. */
bool storage_set_aside(const char *path);

/* Replaces a file atomically and durably, for this user alone, and makes its folder if need be. */
bool storage_write(const char *path, const char *bytes, size_t size, Error *error);
