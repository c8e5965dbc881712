#include "daemon/events/line_counter.h"

#include <criterion/criterion.h>

/* In a frame of 1000 by 1000, the line runs from 300,500 to 700,500. People are 200 tall, and so
 * clear of it at 30. */
static void note(void *text, const char *line, const char *label, bool inward)
{
    g_string_append_printf(text, "%s %s %s;", line, label, inward ? "in" : "out");
}

static const Point UNSEEN = {-1, -1};

/* A step a second. The first `unconfirmed` of the detections have no track. */
static void expect_walk(const char *expected, size_t unconfirmed, const Point *feet, size_t count)
{
    g_autoptr(GArray) zones = g_array_new(false, false, sizeof(Zone));
    Zone line = {"door", {{{0.3, 0.5}, {0.7, 0.5}}, 2}, .kind = ZONE_LINE};
    Zone area = {"hall", {{{0.3, 0.5}, {0.7, 0.5}, {0.5, 1}}, 3}, .kind = ZONE_AREA};
    g_array_append_val(zones, line);
    g_array_append_val(zones, area);
    g_autoptr(GString) seen = g_string_new(NULL);
    LineCounter *counter = line_counter_new(note, seen);
    for (size_t i = 0; i < count; i++) {
        if (feet[i].x == UNSEEN.x)
            continue;
        Box box = {(float)feet[i].x - 40, (float)feet[i].y - 200, 80, 200};
        Detection detections[] = {{box, 1, i < unconfirmed ? NO_TRACK : 7, "person"},
                                  {box, 1, NO_TRACK, "dog"}};
        line_counter_step(counter, zones, &(CountedFrame){(double)i, 1000, 1000, detections, 2});
    }
    line_counter_end_all(counter);
    line_counter_free(counter);
    cr_expect_str_eq(seen->str, expected);
}

#define EXPECT_WALK(expected, ...)                                                                 \
    expect_walk(expected, 0, (Point[]){__VA_ARGS__}, G_N_ELEMENTS(((Point[]){__VA_ARGS__})))

Test(line_counter, counts_each_direction)
{
    EXPECT_WALK("door person in;door person out;", {500, 400}, {500, 600}, {400, 400});
}

Test(line_counter, one_who_lingers_counts_once)
{
    EXPECT_WALK("door person in;", {500, 400}, {500, 520}, {500, 480}, {500, 500}, {500, 525},
                {500, 490}, {500, 600});
}

Test(line_counter, one_who_turns_back_on_the_line_does_not_count)
{
    EXPECT_WALK("", {500, 400}, {500, 520}, {500, 400});
}

Test(line_counter, one_who_walks_around_its_end_does_not_count)
{
    EXPECT_WALK("", {500, 400}, {710, 490}, {710, 510}, {500, 600});
}

Test(line_counter, one_who_appears_or_vanishes_beside_it_counts)
{
    EXPECT_WALK("door person in;", {500, 490}, {500, 600});
    EXPECT_WALK("door person out;", {500, 600}, {500, 490});
}

Test(line_counter, a_crossing_out_of_sight_counts_unless_it_was_outside_the_picture)
{
    EXPECT_WALK("door person in;", {500, 400}, UNSEEN, {500, 990});
    EXPECT_WALK("door person in;", {50, 400}, {950, 600});
    EXPECT_WALK("", {50, 400}, UNSEEN, {950, 600});
    EXPECT_WALK("door person out;", {950, 210}, UNSEEN, {50, 990}, {500, 600}, {500, 400});
}

Test(line_counter, a_track_that_never_leaves_it_does_not_count)
{
    EXPECT_WALK("", {500, 490}, {500, 510});
}

Test(line_counter, a_crossing_before_the_track_is_confirmed_counts_once_it_is)
{
    const Point walk[] = {{500, 440}, {500, 490}, {500, 540}, {500, 590}};
    expect_walk("door person in;", 3, walk, 4);
    expect_walk("", 4, walk, 4);
}

Test(line_counter, a_track_does_not_begin_at_someone_elses_detection)
{
    expect_walk("", 1, (Point[]){{400, 480}, {500, 540}, {500, 590}}, 3);
}
