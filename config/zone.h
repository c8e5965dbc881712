/* A named part of a camera's picture. An object is in it when the bottom centre of its box is. */
#pragma once

#include "config/polygon.h"

enum {
    ZONES_MAX = 32,            /* of one camera in the file, and as many drawn */
    ZONE_LONGEST_DWELL = 86400 /* seconds */
};

typedef struct {
    const char *name; /* interned */
    Polygon outline;
    double dwell;   /* seconds that an object must stay before it has entered */
    bool mask;      /* nothing in it is reported */
    bool read_only; /* it is from the configuration file */
} Zone;
