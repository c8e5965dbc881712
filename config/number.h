/* Numbers as people type them in settings and queries. The whole text must be the number. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Both leave `number` alone on failure. */
bool number_parse_integer(const char *text, int64_t min, int64_t max, int64_t *number,
                          Error *error);
bool number_parse_real(const char *text, double min, double max, double *number, Error *error);
