/* What the API may change of a running camera. */
#pragma once

#include <stddef.h>

#include "detector/error.h"

typedef struct {
    int update_interval;
    bool detect;
} Adjustment;

/* Reads {"update_interval", "detect"}, and leaves alone what is absent. */
bool adjustment_parse(const char *text, size_t length, Adjustment *adjustment, Error *error);
