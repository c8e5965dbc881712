/* Files of text, as editors and spreadsheets save them. */
#pragma once

#include "detector/error.h"

/* The contents without a byte-order mark; g_free them. Refuses what is not UTF-8. The error names
 * the path. */
char *text_load(const char *path, Error *error);
