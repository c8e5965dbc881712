/* Zones, masks and counting lines: named shapes in a camera's frame. An object is where the bottom
 * centre of its box is. */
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

/* Reads numbers in pairs, parted by commas, blanks or brackets. */
bool polygon_parse(const char *text, Polygon *polygon, Error *error);

/* A point at or beyond the picture's edge, moved to just inside it. */
Point point_inside_edges(Point point);

/* By the even-odd rule, of that point. */
bool polygon_contains(const Polygon *polygon, Point point);

enum {
    ZONES_MAX = 32,        /* of one camera in the file, and as many drawn */
    ZONE_MAX_DWELL = 86400 /* seconds */
};

typedef enum {
    ZONE_AREA, /* events list it once they have entered it */
    ZONE_MASK, /* nothing in it is reported */
    ZONE_LINE, /* its crossings are counted */
    ZONE_KINDS,
} ZoneKind;

/* As sections and the API call them. */
extern const char *const ZONE_KIND_NAMES[ZONE_KINDS];

/* ZONE_KINDS if there is none of this name. */
ZoneKind zone_kind_of(const char *name);

typedef struct {
    const char *name; /* interned */
    Polygon outline;
    double dwell; /* seconds that an object must stay before it has entered */
    ZoneKind kind;
    bool read_only; /* it is from the configuration file */
} Zone;

/* Whether a line has two different points, or another kind's points enclose anything. */
bool zone_check_outline(const Zone *zone, Error *error);
