#include "config/zone.h"

#include <glib.h>
#include <math.h>

#include "config/number.h"

/* Feet that the frame cuts off are moved this far into it, since no hand draws exactly on an edge.
 */
static const double EDGE = 0.01;

/* Twice the area of the thinnest triangle that is not a line. */
static const double FLAT = 1e-9;

bool polygon_add(Polygon *polygon, Point point, Error *error)
{
    if (polygon->count == POLYGON_MAX_POINTS)
        return error_set(error, "an outline has at most %d points", POLYGON_MAX_POINTS);
    if (!(point.x >= 0 && point.x <= 1 && point.y >= 0 && point.y <= 1))
        return error_set(error,
                         "%g,%g is outside the picture; give shares of its width and height, "
                         "from 0 to 1",
                         point.x, point.y);
    polygon->points[polygon->count++] = point;
    return true;
}

static bool polygon_check(const Polygon *polygon, Error *error)
{
    const Point *p = polygon->points;
    for (int i = 2; i < polygon->count; i++) {
        if (fabs((p[i - 1].x - p[0].x) * (p[i].y - p[0].y) -
                 (p[i - 1].y - p[0].y) * (p[i].x - p[0].x)) > FLAT)
            return true;
    }
    return error_set(error, "an outline needs three points that are not in one line");
}

bool polygon_parse(const char *text, Polygon *polygon, Error *error)
{
    g_auto(GStrv) words = g_strsplit_set(text, ",; \t()[]", -1);
    double pair[2];
    int numbers = 0;
    polygon->count = 0;
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        if (!number_parse_real(*word, -G_MAXFLOAT, G_MAXFLOAT, &pair[numbers++ % 2], error))
            return error_set(error, "expected points such as 0.1,0.9 0.5,0.2, not \"%s\"", *word);
        if (numbers % 2 == 0 && !polygon_add(polygon, (Point){pair[0], pair[1]}, error))
            return false;
    }
    if (numbers % 2)
        return error_set(error, "the last point has an x but no y");
    return true;
}

Point point_inside_edges(Point point)
{
    return (Point){CLAMP(point.x, EDGE, 1 - EDGE), CLAMP(point.y, EDGE, 1 - EDGE)};
}

bool polygon_contains(const Polygon *polygon, Point point)
{
    point = point_inside_edges(point);
    double x = point.x, y = point.y;
    bool inside = false;
    for (int i = 0; i < polygon->count; i++) {
        Point a = polygon->points[i], b = polygon->points[(i + 1) % polygon->count];
        if ((a.y > y) != (b.y > y) && x < a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y))
            inside = !inside;
    }
    return inside;
}

const char *const ZONE_KIND_NAMES[] = {
    [ZONE_AREA] = "zone", [ZONE_MASK] = "mask", [ZONE_LINE] = "line"};

ZoneKind zone_kind_of(const char *name)
{
    ZoneKind kind = 0;
    while (kind < ZONE_KINDS && !g_str_equal(name, ZONE_KIND_NAMES[kind]))
        kind++;
    return kind;
}

bool zone_check_outline(const Zone *zone, Error *error)
{
    if (zone->kind != ZONE_LINE)
        return polygon_check(&zone->outline, error);
    const Point *ends = zone->outline.points;
    return (zone->outline.count == 2 &&
            hypot(ends[1].x - ends[0].x, ends[1].y - ends[0].y) > FLAT) ||
           error_set(error, "a line needs two different points, and no more");
}
