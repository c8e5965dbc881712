#include "tracker/closeup.h"

#include "detector/numbers.h"

enum {
    LEVELS_AROUND = 3, /* cover the largest and smallest windows that a follower renders */
    SPARE = 4,         /* cells; channels differ near a cut edge */
    LEAST_CELLS = 4,   /* of the coarsest level, each way */
};

/* Pixels along one axis. */
typedef struct {
    int start, length;
} Stretch;

/* It starts on a multiple of `grain`, so that its cells are the whole frame's. */
static Stretch stretch_around(float centre, float radius, int grain, int size)
{
    int length = min_int(max_int((int)(2 * radius), LEAST_CELLS * grain), size);
    int start = clamp_int((int)(centre - radius), 0, size - length);
    return (Stretch){start - start % grain, length + start % grain};
}

static Plane plane_part(const Plane *plane, Stretch across, Stretch down, int shrink)
{
    return (Plane){plane_row(plane, down.start / shrink) + across.start / shrink, plane->stride,
                   (across.length + shrink - 1) / shrink, (down.length + shrink - 1) / shrink};
}

bool closeup_load(Closeup *closeup, Pyramid *pyramid, const Frame *frame, const Window *window,
                  Pose pose)
{
    int level = level_nearest(pose.cell);
    int limit = level_nearest((float)min_int(frame->y.width, frame->y.height) / LEAST_CELLS);
    int last = clamp_int(level + LEVELS_AROUND, FINEST_LEVEL, limit);
    int first = clamp_int(level - LEVELS_AROUND, FINEST_LEVEL, last);

    float coarsest = level_cell_size(last);
    int grain = 2;
    while ((float)grain < coarsest)
        grain *= 2;
    float margin = pose.cell * (REACH + SPARE);
    Stretch across =
        stretch_around(pose.x, coarsest * (float)window->width / 2 + margin, grain, frame->y.width);
    Stretch down = stretch_around(pose.y, coarsest * (float)window->height / 2 + margin, grain,
                                  frame->y.height);

    Frame part = {plane_part(&frame->y, across, down, 1), plane_part(&frame->u, across, down, 2),
                  plane_part(&frame->v, across, down, 2), frame->full_range};
    *closeup = (Closeup){
        {pyramid, level_cell_size(first), coarsest}, (float)across.start, (float)down.start};
    return pyramid_load(pyramid, &part, first, last);
}
