/* Files of text, as editors and spreadsheets save them. */
#pragma once

#include <stddef.h>

#include "detector/error.h"

/* The contents without a byte-order mark; g_free them. Refuses what is not UTF-8. The error names
 * the path. */
char *text_load(const char *path, Error *error);

/* The bytes as they are, for a format that states its own encoding; g_free them. */
char *text_load_raw(const char *path, size_t *size, Error *error);
