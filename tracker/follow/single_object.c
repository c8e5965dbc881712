#include "tracker/follow/single_object.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { MIN_FRAME = 8 }; /* pixels, each way */

/* The window. An object covers about as many cells as the detector's person, unless they would be
 * finer than the channels can fill. */
static const float OBJECT_CELLS = 220, FINEST_FIRST_CELL = 1.2F;
static const float WINDOW_MARGIN = 3;   /* cells, of both sides together */
static const float POWER_LAW = 0.15F;   /* as training measures it on ordinary pictures */
static const float MIN_VISIBLE = 0.25F; /* of the first box */

/* A match's margin is its score above that of the best spot in plain background. A good margin
 * depends on the object, so the thresholds are shares of its running mean. */
static const float BACKGROUND_SCORE = -0.2F;
static const float REDETECT_BELOW = 0.75F; /* search elsewhere too */
static const float LEARN_FROM = 0.5F;      /* learn it; and if it was lost, it is found */
static const float LOST_BELOW = 0.3F;
static const float FIRST_MARGIN_SHARE = 0.6F; /* the second frame is unusually like the first */
static const float MIN_MEAN_MARGIN = 0.1F;    /* or anything would come to pass for the object */
static const float MARGIN_RATE = 0.05F;
static const float MARGIN_DECAY = 0.995F; /* a frame, while lost: its appearance may change */

/* Motion, in frames. */
static const float VELOCITY_GAIN = 0.15F;  /* low, to see through a shaking camera */
static const float VELOCITY_DECAY = 0.97F; /* the longer it is lost, the less its speed says */

/* Re-detection, in cells. Probes are few a frame, so a lost object has a bounded cost. */
enum { PROBES = 4 };
static const float FIRST_RADIUS = 10, RADIUS_GROWTH = 2, MAX_RADIUS = 50;
static const float DISTANCE_COST = 0.1F; /* of a match at FIRST_RADIUS or beyond */

/* Cells. GOB moves every block a little in every frame. */
static const float NOTABLE_MOVE = 0.015F;

struct SingleTracker {
    Window window;
    Pyramid *pyramid;
    Bins *scratch; /* the follower's */
    Follower *follower;
    HogBlock previous_blocks[FOLLOWER_BLOCKS]; /* before the last step */

    Box box;
    float velocity_x, velocity_y;
    float mean_margin; /* 0 before the first step */
    bool lost;
    float radius; /* of re-detection; 0 while it is not needed */
    unsigned probes;
};

/* ---- The region of interest ---- */

enum {
    LEVELS_AROUND = 3, /* cover the largest and smallest windows that a follower renders */
    EDGE_CELLS = 4,    /* cells; channels differ near a cut edge */
    MIN_CELLS = 4,     /* of the coarsest level, each way */
};

/* The channels of only as much of a frame as a follower needs around one pose, so that following
 * costs the same in a frame of any size. */
typedef struct {
    PyramidView view; /* in its own coordinates */
    float x, y;       /* of its top left corner in the frame */
} Roi;

/* Pixels along one axis. */
typedef struct {
    int start, length;
} PixelSpan;

/* It starts on a multiple of `alignment`, so that its cells are the whole frame's. */
static PixelSpan span_around(float centre, float radius, int alignment, int size)
{
    int length = min_int(max_int((int)(2 * radius), MIN_CELLS * alignment), size);
    int start = clamp_int((int)(centre - radius), 0, size - length);
    return (PixelSpan){start - start % alignment, length + start % alignment};
}

static Plane plane_part(const Plane *plane, PixelSpan across, PixelSpan down, int shrink)
{
    return (Plane){plane_row(plane, down.start / shrink) + across.start / shrink, plane->stride,
                   (across.length + shrink - 1) / shrink, (down.length + shrink - 1) / shrink};
}

/* Loads the pyramid for the search region of this pose, which may lie outside the frame, and for a
 * window anywhere in it. False when out of memory. */
static bool roi_load(Roi *roi, Pyramid *pyramid, const Frame *frame, const Window *window,
                     Pose pose)
{
    int level = level_nearest(pose.cell);
    int limit = level_nearest((float)min_int(frame->y.width, frame->y.height) / MIN_CELLS);
    int last = clamp_int(level + LEVELS_AROUND, FINEST_LEVEL, limit);
    int first = clamp_int(level - LEVELS_AROUND, FINEST_LEVEL, last);

    float coarsest = level_cell_size(last);
    int alignment = 2;
    while ((float)alignment < coarsest)
        alignment *= 2;
    float margin = pose.cell * (REACH + EDGE_CELLS);
    PixelSpan across = span_around(pose.x, coarsest * (float)window->width / 2 + margin, alignment,
                                   frame->y.width);
    PixelSpan down = span_around(pose.y, coarsest * (float)window->height / 2 + margin, alignment,
                                 frame->y.height);

    Frame part = {plane_part(&frame->y, across, down, 1), plane_part(&frame->u, across, down, 2),
                  plane_part(&frame->v, across, down, 2), .full_range = frame->full_range};
    *roi =
        (Roi){{pyramid, level_cell_size(first), coarsest}, (float)across.start, (float)down.start};
    return pyramid_load(pyramid, &part, first, last);
}

/* ---- Starting ---- */

static int window_side(float object)
{
    return min_int(round_up((int)(object + WINDOW_MARGIN), WINDOW_SIDE_STEP), WINDOW_MAX_SIDE);
}

static Window window_for(Box box)
{
    float to_fit = fmaxf(box.w, box.h) / (WINDOW_MAX_SIDE - WINDOW_MARGIN);
    float cell = fmaxf(sqrtf(box_area(box) / OBJECT_CELLS), fmaxf(to_fit, FINEST_FIRST_CELL));
    float w = box.w / cell, h = box.h / cell;
    Window window = {window_side(w), window_side(h), w, h, {0}};
    for (int c = 0; c < GRADIENT_CHANNELS; c++)
        window.exponents[c] = POWER_LAW;
    return window;
}

static Box moved(Box box, float x, float y)
{
    return (Box){box.x + x, box.y + y, box.w, box.h};
}

/* Loads the frame around the box, and moves the box into the ROI's coordinates. */
static bool load_around(SingleTracker *tracker, const Frame *frame, Box *box, Roi *roi,
                        Error *error)
{
    if (min_int(frame->y.width, frame->y.height) < MIN_FRAME) {
        error_set(error, "the frame must be at least %d pixels each way", MIN_FRAME);
        return false;
    }
    if (!roi_load(roi, tracker->pyramid, frame, &tracker->window, pose_of(&tracker->window, *box)))
        return error_no_memory(error);
    *box = moved(*box, -roi->x, -roi->y);
    return true;
}

static bool check_box(Box box, const Frame *frame, Error *error)
{
    Box whole = {0, 0, (float)frame->y.width, (float)frame->y.height};
    if (!(box.w >= SINGLE_TRACKER_MIN_BOX && box.h >= SINGLE_TRACKER_MIN_BOX))
        return error_set(error, "the box must be at least %d pixels each way",
                         SINGLE_TRACKER_MIN_BOX);
    if (!(box_overlap(box, whole) >= MIN_VISIBLE * box_area(box)))
        return error_set(error, "the box lies mostly outside the frame, which is %dx%d",
                         frame->y.width, frame->y.height);
    return true;
}

static bool start(SingleTracker *tracker, const ClassifierOps *ops, const Frame *frame, Box box,
                  Error *error)
{
    tracker->window = window_for(box);
    tracker->box = box;
    tracker->pyramid = pyramid_new(kernels_select());
    tracker->scratch = follow_scratch_new(&tracker->window);
    tracker->follower = follower_new(&tracker->window, tracker->scratch);
    if (!tracker->pyramid || !tracker->scratch || !tracker->follower)
        return error_no_memory(error);
    Roi roi;
    if (!load_around(tracker, frame, &box, &roi, error))
        return false;
    if (!follower_train(tracker->follower, ops, roi.view, box))
        return error_no_memory(error);
    memcpy(tracker->previous_blocks, follower_blocks(tracker->follower),
           sizeof tracker->previous_blocks);
    return true;
}

SingleTracker *single_tracker_new(const ClassifierOps *ops, const Frame *frame, Box box,
                                  Error *error)
{
    if (!check_box(box, frame, error))
        return NULL;
    SingleTracker *tracker = calloc(1, sizeof *tracker);
    if (tracker ? start(tracker, ops, frame, box, error) : error_no_memory(error))
        return tracker;
    single_tracker_free(tracker);
    return NULL;
}

void single_tracker_free(SingleTracker *tracker)
{
    if (!tracker)
        return;
    follower_free(tracker->follower);
    free(tracker->scratch);
    pyramid_free(tracker->pyramid);
    free(tracker);
}

/* ---- Each later frame ---- */

/* Its centre stays in the frame, and its size between a pixel a cell and twice the frame's. */
static Box predict(const SingleTracker *tracker, const Frame *frame)
{
    Box box = tracker->box;
    Pose pose = pose_of(&tracker->window, moved(box, tracker->velocity_x, tracker->velocity_y));
    float width = (float)frame->y.width, height = (float)frame->y.height;
    float shrink = fminf(1, 2 * fmaxf(width, height) / fmaxf(box.w, box.h));
    float factor = fmaxf(shrink, level_cell_size(FINEST_LEVEL) / pose.cell);
    float w = box.w * factor, h = box.h * factor;
    return (Box){clamp_float(pose.x, 0, width) - w / 2, clamp_float(pose.y, 0, height) - h / 2, w,
                 h};
}

static bool search(SingleTracker *tracker, const Frame *frame, Box around, Match *found,
                   Error *error)
{
    Roi roi;
    if (!load_around(tracker, frame, &around, &roi, error))
        return false;
    *found = follower_match(tracker->follower, roi.view, around);
    found->box = moved(found->box, roi.x, roi.y);
    return true;
}

static bool remember(SingleTracker *tracker, const Frame *frame, Box box, Error *error)
{
    Roi roi;
    if (!load_around(tracker, frame, &box, &roi, error))
        return false;
    follower_remember(tracker->follower, roi.view, box);
    return true;
}

/* Where to probe. At first all round, since the camera may have jerked. Then over a growing disc,
 * and once that is at its widest, one probe a frame goes anywhere in the frame. */
static Box probe_box(SingleTracker *tracker, const Frame *frame, Box expected, int index)
{
    float cell = pose_of(&tracker->window, expected).cell;
    if (tracker->radius == 0)
        return moved(expected, cell * (index & 1 ? REACH : -REACH),
                     cell * (index & 2 ? REACH : -REACH));

    R2Point point = r2_point(tracker->probes++);
    if (tracker->lost && tracker->radius == MAX_RADIUS && index == 0)
        return (Box){point.u * (float)frame->y.width - expected.w / 2,
                     point.v * (float)frame->y.height - expected.h / 2, expected.w, expected.h};
    float distance = cell * tracker->radius * sqrtf(point.u), angle = 2 * (float)M_PI * point.v;
    return moved(expected, distance * cosf(angle), distance * sinf(angle));
}

static bool redetect(SingleTracker *tracker, const Frame *frame, Box expected, Match *best,
                     Error *error)
{
    Pose predicted = pose_of(&tracker->window, expected);
    for (int i = 0; i < PROBES; i++) {
        Match other;
        if (!search(tracker, frame, probe_box(tracker, frame, expected, i), &other, error))
            return false;
        Pose pose = pose_of(&tracker->window, other.box);
        float distance = hypotf(pose.x - predicted.x, pose.y - predicted.y) / predicted.cell;
        other.score -= DISTANCE_COST * fminf(distance / FIRST_RADIUS, 1);
        if (other.score > best->score)
            *best = other;
    }
    return true;
}

static float margin_of(Match match)
{
    return match.score - BACKGROUND_SCORE;
}

static bool reaches(const SingleTracker *tracker, Match match, float share)
{
    return margin_of(match) >= share * tracker->mean_margin;
}

static void coast(SingleTracker *tracker, Box expected)
{
    tracker->velocity_x *= VELOCITY_DECAY;
    tracker->velocity_y *= VELOCITY_DECAY;
    tracker->mean_margin *= MARGIN_DECAY;
    tracker->box = expected;
    tracker->lost = true;
}

/* The jump to an object that was lost is no measure of its speed. */
static void accept_match(SingleTracker *tracker, Box expected, Match found)
{
    if (!tracker->lost) {
        Pose from = pose_of(&tracker->window, expected), to = pose_of(&tracker->window, found.box);
        tracker->velocity_x += VELOCITY_GAIN * (to.x - from.x);
        tracker->velocity_y += VELOCITY_GAIN * (to.y - from.y);
    }
    tracker->mean_margin += MARGIN_RATE * (margin_of(found) - tracker->mean_margin);
    tracker->box = found.box;
    tracker->lost = false;
}

bool single_tracker_step(SingleTracker *tracker, const Frame *frame, Followed *followed,
                         Error *error)
{
    memcpy(tracker->previous_blocks, follower_blocks(tracker->follower),
           sizeof tracker->previous_blocks);
    Box expected = predict(tracker, frame);
    Match best;
    if (!search(tracker, frame, expected, &best, error))
        return false;
    if (tracker->mean_margin == 0)
        tracker->mean_margin = FIRST_MARGIN_SHARE * margin_of(best);
    tracker->mean_margin = fmaxf(tracker->mean_margin, MIN_MEAN_MARGIN);
    if (!reaches(tracker, best, REDETECT_BELOW) &&
        !redetect(tracker, frame, expected, &best, error))
        return false;

    float wider = fminf(fmaxf(tracker->radius, FIRST_RADIUS) + RADIUS_GROWTH, MAX_RADIUS);
    tracker->radius = reaches(tracker, best, REDETECT_BELOW) ? 0 : wider;
    bool reliable = reaches(tracker, best, LEARN_FROM);
    if (reliable || (!tracker->lost && reaches(tracker, best, LOST_BELOW)))
        accept_match(tracker, expected, best);
    else
        coast(tracker, expected);
    *followed = followed_from((Match){tracker->box, best.score}, tracker->lost);
    return !reliable || remember(tracker, frame, best.box, error);
}

static bool has_moved(const HogBlock *before, const HogBlock *after)
{
    for (int c = 0; c < CORNERS; c++) {
        if (fabsf(after->corners[c] - before->corners[c]) >= NOTABLE_MOVE)
            return true;
    }
    return false;
}

int single_tracker_moved_blocks(const SingleTracker *tracker, Box outlines[FOLLOWER_BLOCKS])
{
    const HogBlock *blocks = follower_blocks(tracker->follower);
    Pose pose = pose_of(&tracker->window, tracker->box);
    float left = pose.x - pose.cell * (float)tracker->window.width / 2;
    float top = pose.y - pose.cell * (float)tracker->window.height / 2;
    int count = 0;
    for (int m = 0; m < FOLLOWER_BLOCKS; m++) {
        const float *at = blocks[m].corners;
        if (has_moved(&tracker->previous_blocks[m], &blocks[m]))
            outlines[count++] =
                (Box){left + pose.cell * at[X0], top + pose.cell * at[Y0],
                      2 * pose.cell * (at[X1] - at[X0]), 2 * pose.cell * (at[Y1] - at[Y0])};
    }
    return count;
}
