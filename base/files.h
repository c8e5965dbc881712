/* Reads text files, writes private files, and finds the shipped model. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* With its parents, and for this user alone. It may exist already. Sets errno. */
bool files_make_folder(const char *folder);

/* Renames a file that cannot be used, to end in .refused-TIME. Sets errno. */
bool files_set_aside(const char *path);

/* Replaces a file atomically and durably, for this user alone, and makes its folder if need be. */
bool files_write(const char *path, const char *bytes, size_t size, Error *error);

/* The contents without a byte-order mark; g_free them. Refuses what is not UTF-8. The error names
 * the path. */
char *text_load(const char *path, Error *error);

/* The bytes as they are, for a format that states its own encoding; g_free them. */
char *text_load_raw(const char *path, size_t *size, Error *error);

/* A file that comes with egret, by its path under the prefix and in the checkout that egret was
 * built in. If it is in neither this gives the first, so that the failure to load it names the
 * right place. g_free it. */
char *files_shipped(const char *installed, const char *in_checkout);

/* The same for the person model. */
char *default_model_path(void);

/* A copy of `given`, or without one the shipped model's path; g_free it. NULL if that is missing.
 */
char *choose_model_path(const char *given, Error *error);
