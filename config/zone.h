/* Zones and masks: named polygons in a camera's frame. An object is in one when the bottom centre
 * of its box is. */
#pragma once

#include "base/error.h"

enum { POLYGON_MAX_POINTS = 64 };

/* In shares of the frame's width and height, from its top left corner. */
typedef struct {
    double x, y;
} Point;

/* All zeros has no points yet. */
typedef struct {
    Point points[POLYGON_MAX_POINTS];
    int count;
} Polygon;

/* Refuses a point outside the picture, and one too many. */
bool polygon_add(Polygon *polygon, Point point, Error *error);

/* Whether the points enclose anything. */
bool polygon_check(const Polygon *polygon, Error *error);

/* Reads and checks numbers in pairs, parted by commas, blanks or brackets. */
bool polygon_parse(const char *text, Polygon *polygon, Error *error);

/* By the even-odd rule. A point beyond the picture counts as being just inside its edge. */
bool polygon_contains(const Polygon *polygon, Point point);

enum {
    ZONES_MAX = 32,        /* of one camera in the file, and as many drawn */
    ZONE_MAX_DWELL = 86400 /* seconds */
};

typedef struct {
    const char *name; /* interned */
    Polygon outline;
    double dwell;   /* seconds that an object must stay before it has entered */
    bool mask;      /* nothing in it is reported */
    bool read_only; /* it is from the configuration file */
} Zone;
