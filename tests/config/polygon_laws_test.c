/* What must hold of any outline, tried on seeded random ones. */
#include <criterion/criterion.h>
#include <glib.h>

#include "base/random.h"
#include "config/zone.h"

enum { TRIALS = 2000 };

static Random dice = {1};

/* Clear of the margin in which polygon_contains moves a point. */
static Point any_point(void)
{
    double x = random_between(&dice, 0.02F, 0.98F);
    return (Point){x, random_between(&dice, 0.02F, 0.98F)};
}

/* It may cross itself. */
static Polygon any_polygon(void)
{
    Polygon polygon = {.count = 3 + random_below(&dice, POLYGON_MAX_POINTS - 2)};
    for (int i = 0; i < polygon.count; i++)
        polygon.points[i] = any_point();
    return polygon;
}

static bool turns_left(Point a, Point b, Point c)
{
    return (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
}

Test(polygon_laws, a_point_is_inside_if_an_odd_number_of_a_fans_triangles_hold_it)
{
    for (int holdout = 0; holdout < TRIALS; holdout++) {
        Polygon polygon = any_polygon();
        const Point *p = polygon.points;
        Point point = any_point();
        if (holdout % 2) /* level with a corner, which a ray must count once */
            point.y = p[random_below(&dice, polygon.count)].y;
        bool inside = false;
        for (int i = 2; i < polygon.count; i++) {
            bool side = turns_left(p[i - 1], p[i], point);
            inside ^=
                turns_left(p[0], p[i - 1], point) == side && turns_left(p[i], p[0], point) == side;
        }
        cr_assert_eq(polygon_contains(&polygon, point), inside, "trial %d", holdout);
    }
}

Test(polygon_laws, neither_the_first_corner_nor_the_direction_matters)
{
    for (int holdout = 0; holdout < TRIALS; holdout++) {
        Polygon polygon = any_polygon(), turned = polygon;
        int first = random_below(&dice, polygon.count);
        for (int i = 0; i < polygon.count; i++)
            turned.points[i] = polygon.points[(first + polygon.count - i) % polygon.count];
        Point point = any_point();
        cr_assert_eq(polygon_contains(&polygon, point), polygon_contains(&turned, point));
    }
}

Test(polygon_laws, two_zones_that_share_the_picture_share_out_every_point_even_beyond_it)
{
    for (int holdout = 0; holdout < TRIALS; holdout++) {
        Point top = {any_point().x, 0}, bend = any_point(), bottom = {any_point().x, 1};
        Polygon left = {{{0, 0}, top, bend, bottom, {0, 1}}, 5};
        Polygon right = {{{1, 0}, top, bend, bottom, {1, 1}}, 5};
        Point point = any_point();
        point = holdout % 10 ? (Point){3 * point.x - 1, 3 * point.y - 1} : bend;
        cr_assert_neq(polygon_contains(&left, point), polygon_contains(&right, point));
    }
}

Test(polygon_laws, an_outline_that_is_written_down_reads_back)
{
    for (int holdout = 0; holdout < TRIALS / 10; holdout++) {
        Polygon polygon = any_polygon(), read;
        g_autoptr(GString) text = g_string_new(NULL);
        for (const Point *p = polygon.points; p < polygon.points + polygon.count; p++)
            g_string_append_printf(text, "%.17g,%.17g ", p->x, p->y);
        Error error;
        cr_assert(polygon_parse(text->str, &read, &error), "%s", error.message);
        cr_assert_eq(read.count, polygon.count);
        cr_assert_arr_eq(read.points, polygon.points, polygon.count * sizeof(Point));
    }
}
