#include "daemon/events/line_counter.h"

#include <math.h>

#include "daemon/events/track_origins.h"
#include "daemon/events/zone_set.h"
#include "tracker/tuning.h"

/* How far feet must be from a line to be clear of it, in heights of their box: about a quarter of a
 * metre for an adult, which is more than a standing person sways or a box jitters. */
static const double CLEARANCE = 0.15;

/* Seconds unseen after which someone at the picture's edge has been outside it; more than a frame
 * of the slowest cameras. */
static const double ABSENCE = 1.5;

/* One track's progress at one line. */
typedef struct {
    int track;
    const char *line, *label;
    Point foot;     /* at its last detection, in pixels */
    double seen_at; /* stream time */
    int crossings;  /* in minus out, since it was last clear of the line */
    bool has_been_clear;
    bool at_edge; /* of the picture, at its last detection */
} Passage;

struct LineCounter {
    GArray *passages, *origins;
    CrossingHandler *handle;
    void *data;
};

LineCounter *line_counter_new(CrossingHandler *handle, void *data)
{
    LineCounter *counter = g_new(LineCounter, 1);
    *counter = (LineCounter){g_array_new(false, false, sizeof(Passage)), track_origins_new(),
                             handle, data};
    return counter;
}

void line_counter_free(LineCounter *counter)
{
    g_array_unref(counter->passages);
    g_array_unref(counter->origins);
    g_free(counter);
}

typedef struct {
    Point from, to;
} Segment;

static bool is_right_of(Segment segment, Point point)
{
    return (segment.to.x - segment.from.x) * (point.y - segment.from.y) >
           (segment.to.y - segment.from.y) * (point.x - segment.from.x);
}

/* 1 for a step that crosses inward, -1 for outward, and otherwise 0. */
static int crossing_of(Segment line, Segment step)
{
    if (is_right_of(step, line.from) == is_right_of(step, line.to))
        return 0;
    return is_right_of(line, step.to) - is_right_of(line, step.from);
}

static double distance_to(Segment line, Point point)
{
    double across = line.to.x - line.from.x, down = line.to.y - line.from.y;
    double x = point.x - line.from.x, y = point.y - line.from.y;
    double along = CLAMP((x * across + y * down) / (across * across + down * down), 0, 1);
    return hypot(x - along * across, y - along * down);
}

static Point in_pixels(Point point, const CountedFrame *frame)
{
    return (Point){point.x * frame->width, point.y * frame->height};
}

static Point foot_of(Box box, const CountedFrame *frame)
{
    return in_pixels(point_inside_edges(foot_point(box, frame->width, frame->height)), frame);
}

/* A side or the bottom. A head can touch the top while the feet are in full view. */
static bool is_at_edge(Box box, const CountedFrame *frame)
{
    double across = MIN(box.x, (double)frame->width - box.x - box.w);
    return MIN(across, (double)frame->height - box.y - box.h) < CLEARANCE * box.h;
}

/* Begins one if need be. */
static Passage *passage_of(LineCounter *counter, const Detection *detection, const char *line,
                           Point foot)
{
    GArray *passages = counter->passages;
    for (guint i = 0; i < passages->len; i++) {
        Passage *passage = &g_array_index(passages, Passage, i);
        if (passage->track == detection->track && passage->line == line)
            return passage;
    }
    g_array_append_vals(passages, &(Passage){detection->track, line, .foot = foot}, 1);
    return &g_array_index(passages, Passage, passages->len - 1);
}

static void count(const LineCounter *counter, Passage *passage)
{
    if (passage->crossings != 0)
        counter->handle(counter->data, passage->line, passage->label, passage->crossings > 0);
    passage->crossings = 0;
}

/* One who vanishes just past a line, as through a door, has crossed it. A track that began and
 * ended on the line shows nothing. */
static void end_passage(const LineCounter *counter, Passage *passage)
{
    if (passage->has_been_clear)
        count(counter, passage);
}

static void advance(LineCounter *counter, const Zone *zone, const Detection *detection, Box from,
                    const CountedFrame *frame)
{
    const Point *ends = zone->outline.points;
    Segment line = {in_pixels(ends[0], frame), in_pixels(ends[1], frame)};
    Box box = detection->box;
    Point foot = foot_of(box, frame);

    Passage *passage = passage_of(counter, detection, zone->name, foot_of(from, frame));
    bool at_edge = is_at_edge(box, frame);
    if (passage->at_edge && at_edge && frame->seconds - passage->seen_at > ABSENCE) {
        end_passage(counter, passage);
        *passage = (Passage){passage->track, passage->line, .foot = foot};
    }
    passage->at_edge = at_edge;
    passage->crossings += crossing_of(line, (Segment){passage->foot, foot});
    passage->foot = foot;
    passage->label = detection->label;
    passage->seen_at = frame->seconds;
    if (distance_to(line, foot) >= CLEARANCE * box.h) {
        passage->has_been_clear = true;
        count(counter, passage);
    }
}

static void end_unseen_since(LineCounter *counter, double seconds)
{
    for (guint i = counter->passages->len; i-- > 0;) {
        Passage *passage = &g_array_index(counter->passages, Passage, i);
        if (passage->seen_at >= seconds)
            continue;
        end_passage(counter, passage);
        g_array_remove_index_fast(counter->passages, i);
    }
}

void line_counter_step(LineCounter *counter, const GArray *zones, const CountedFrame *frame)
{
    g_autofree Box *from = g_new(Box, frame->count);
    track_origins_step(counter->origins, frame->detections, frame->count, frame->seconds, from);
    for (guint z = 0; z < zones->len; z++) {
        const Zone *zone = &g_array_index(zones, Zone, z);
        for (int i = 0; zone->kind == ZONE_LINE && i < frame->count; i++) {
            if (frame->detections[i].track != NO_TRACK)
                advance(counter, zone, &frame->detections[i], from[i], frame);
        }
    }
    end_unseen_since(counter, frame->seconds - MEMORY_SECONDS);
}

void line_counter_end_all(LineCounter *counter)
{
    end_unseen_since(counter, G_MAXDOUBLE);
}
