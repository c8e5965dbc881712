#include "tracker/follow/single_object.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "tracker/follow/templates.h"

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

/* The window. An object covers about as many cells as the detector's person, unless they would be
 * finer than the channels can fill. */
static const float OBJECT_CELLS = 220, FINEST_FIRST_CELL = 1.2F;
static const float WINDOW_MARGIN = 3;     /* cells, of both sides together */
static const float POWER_LAW = 0.15F;     /* as training measures it on ordinary pictures */
static const float LEAST_VISIBLE = 0.25F; /* of the first box */

/* A match's strength is its score above that of the best spot in plain background. What is
 * strong depends on the object, so verdicts are by shares of its usual strength. */
static const float BACKGROUND_SCORE = -0.2F;
static const float DOUBT_BELOW = 0.75F; /* it may be elsewhere: look around */
static const float TRUST_FROM = 0.5F;   /* learn it; and if it was lost, it is found */
static const float LOST_BELOW = 0.3F;
static const float FIRST_USUAL = 0.6F; /* later frames are less like the first than the second is */
static const float LEAST_USUAL = 0.1F; /* or in the end anything would pass for the object */
static const float USUAL_GAIN = 0.05F;
static const float USUAL_FADE = 0.995F; /* a frame, while lost: it may return looking different */

/* Motion, in frames. */
static const float VELOCITY_GAIN = 0.15F; /* low, to see through a shaking camera */
static const float COASTING = 0.97F;      /* the longer it is lost, the less its speed says */

/* Looking around, in cells. Searches are few a frame, so a lost object has a bounded cost. */
enum { GLANCES = 4 };
static const float FIRST_RADIUS = 10, RADIUS_GROWTH = 2, NEAR_RADIUS = 50;
static const float STRAY_COST = 0.1F; /* of a match at FIRST_RADIUS or beyond */

/* Cells. GOB moves every block a little in every frame. */
static const float NOTABLE_MOVE = 0.015F;

struct SingleTracker {
    Window window;
    Pyramid *pyramid;
    Follower *follower;
    HogBlock earlier[FOLLOWER_BLOCKS]; /* before the last step */

    Box box;
    float velocity_x, velocity_y;
    float usual; /* strength; 0 before the first step */
    bool lost;
    float radius; /* of the looking around; 0 while there is no doubt */
    unsigned glances;
};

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

/* Loads the frame around the box, and moves the box into the closeup's coordinates. */
static bool approach(SingleTracker *single_tracker, const Frame *frame, Box *box, Closeup *closeup,
                     Error *error)
{
    if (min_int(frame->y.width, frame->y.height) < CLOSEUP_MIN_FRAME) {
        error_set(error, "the frame must be at least %d pixels each way", CLOSEUP_MIN_FRAME);
        return false;
    }
    if (!closeup_load(closeup, single_tracker->pyramid, frame, &single_tracker->window,
                      pose_of(&single_tracker->window, *box)))
        return error_no_memory(error);
    *box = moved(*box, -closeup->x, -closeup->y);
    return true;
}

static bool check_box(Box box, const Frame *frame, Error *error)
{
    Box whole = {0, 0, (float)frame->y.width, (float)frame->y.height};
    if (!(box.w >= SINGLE_TRACKER_MIN_BOX && box.h >= SINGLE_TRACKER_MIN_BOX))
        return error_set(error, "the box must be at least %d pixels each way",
                         SINGLE_TRACKER_MIN_BOX);
    if (!(box_overlap(box, whole) >= LEAST_VISIBLE * box_area(box)))
        return error_set(error, "the box lies mostly outside the frame, which is %dx%d",
                         frame->y.width, frame->y.height);
    return true;
}

static bool start(SingleTracker *single_tracker, const ClassifierOps *boosting, const Frame *frame,
                  Box box, Error *error)
{
    single_tracker->window = window_for(box);
    single_tracker->box = box;
    single_tracker->pyramid = pyramid_new(kernels_select());
    single_tracker->follower = follower_new(&single_tracker->window);
    if (!single_tracker->pyramid || !single_tracker->follower)
        return error_no_memory(error);
    Closeup closeup;
    if (!approach(single_tracker, frame, &box, &closeup, error))
        return false;
    if (!follower_train(single_tracker->follower, boosting, closeup.part, box))
        return error_no_memory(error);
    memcpy(single_tracker->earlier, follower_blocks(single_tracker->follower),
           sizeof single_tracker->earlier);
    return true;
}

SingleTracker *single_tracker_new(const ClassifierOps *boosting, const Frame *frame, Box box,
                                  Error *error)
{
    if (!check_box(box, frame, error))
        return NULL;
    SingleTracker *single_tracker = calloc(1, sizeof *single_tracker);
    if (single_tracker ? start(single_tracker, boosting, frame, box, error)
                       : error_no_memory(error))
        return single_tracker;
    single_tracker_free(single_tracker);
    return NULL;
}

void single_tracker_free(SingleTracker *single_tracker)
{
    if (!single_tracker)
        return;
    follower_free(single_tracker->follower);
    pyramid_free(single_tracker->pyramid);
    free(single_tracker);
}

/* Its centre stays in the frame, and its size between a pixel a cell and twice the frame's. */
static Box predict(const SingleTracker *single_tracker, const Frame *frame)
{
    Box box = single_tracker->box;
    Pose pose = pose_of(&single_tracker->window,
                        moved(box, single_tracker->velocity_x, single_tracker->velocity_y));
    float width = (float)frame->y.width, height = (float)frame->y.height;
    float shrink = fminf(1, 2 * fmaxf(width, height) / fmaxf(box.w, box.h));
    float factor = fmaxf(shrink, level_cell_size(FINEST_LEVEL) / pose.cell);
    float w = box.w * factor, h = box.h * factor;
    return (Box){clamp_float(pose.x, 0, width) - w / 2, clamp_float(pose.y, 0, height) - h / 2, w,
                 h};
}

static bool search(SingleTracker *single_tracker, const Frame *frame, Box around, Match *found,
                   Error *error)
{
    Closeup closeup;
    if (!approach(single_tracker, frame, &around, &closeup, error))
        return false;
    *found = follower_match(single_tracker->follower, closeup.part, around);
    found->box = moved(found->box, closeup.x, closeup.y);
    return true;
}

static bool remember(SingleTracker *single_tracker, const Frame *frame, Box box, Error *error)
{
    Closeup closeup;
    if (!approach(single_tracker, frame, &box, &closeup, error))
        return false;
    follower_remember(single_tracker->follower, closeup.part, box);
    return true;
}

/* Where to look. At the first doubt, all round: the camera may have jerked. Then over a growing
 * disc, and once that is at its widest, one glance a frame goes anywhere at all. */
static Box glance(SingleTracker *single_tracker, const Frame *frame, Box expected, int index)
{
    float cell = pose_of(&single_tracker->window, expected).cell;
    if (single_tracker->radius == 0)
        return moved(expected, cell * (index & 1 ? REACH : -REACH),
                     cell * (index & 2 ? REACH : -REACH));

    SpreadPoint point = spread_point(single_tracker->glances++);
    if (single_tracker->lost && single_tracker->radius == NEAR_RADIUS && index == 0)
        return (Box){point.u * (float)frame->y.width - expected.w / 2,
                     point.v * (float)frame->y.height - expected.h / 2, expected.w, expected.h};
    float distance = cell * single_tracker->radius * sqrtf(point.u),
          angle = 2 * (float)M_PI * point.v;
    return moved(expected, distance * cosf(angle), distance * sinf(angle));
}

static bool look_around(SingleTracker *single_tracker, const Frame *frame, Box expected,
                        Match *best, Error *error)
{
    Pose home = pose_of(&single_tracker->window, expected);
    for (int i = 0; i < GLANCES; i++) {
        Match other;
        if (!search(single_tracker, frame, glance(single_tracker, frame, expected, i), &other,
                    error))
            return false;
        Pose pose = pose_of(&single_tracker->window, other.box);
        float strayed = hypotf(pose.x - home.x, pose.y - home.y) / home.cell;
        other.score -= STRAY_COST * fminf(strayed / FIRST_RADIUS, 1);
        if (other.score > best->score)
            *best = other;
    }
    return true;
}

static float score(Match match)
{
    return match.score - BACKGROUND_SCORE;
}

static bool reaches(const SingleTracker *single_tracker, Match match, float share)
{
    return score(match) >= share * single_tracker->usual;
}

static void coast(SingleTracker *single_tracker, Box expected)
{
    single_tracker->velocity_x *= COASTING;
    single_tracker->velocity_y *= COASTING;
    single_tracker->usual *= USUAL_FADE;
    single_tracker->box = expected;
    single_tracker->lost = true;
}

/* The leap to an object that was lost is no measure of its speed. */
static void accept_match(SingleTracker *single_tracker, Box expected, Match found)
{
    if (!single_tracker->lost) {
        Pose from = pose_of(&single_tracker->window, expected),
             to = pose_of(&single_tracker->window, found.box);
        single_tracker->velocity_x += VELOCITY_GAIN * (to.x - from.x);
        single_tracker->velocity_y += VELOCITY_GAIN * (to.y - from.y);
    }
    single_tracker->usual += USUAL_GAIN * (score(found) - single_tracker->usual);
    single_tracker->box = found.box;
    single_tracker->lost = false;
}

bool single_tracker_step(SingleTracker *single_tracker, const Frame *frame, Followed *followed,
                         Error *error)
{
    memcpy(single_tracker->earlier, follower_blocks(single_tracker->follower),
           sizeof single_tracker->earlier);
    Box expected = predict(single_tracker, frame);
    Match best;
    if (!search(single_tracker, frame, expected, &best, error))
        return false;
    if (single_tracker->usual == 0)
        single_tracker->usual = FIRST_USUAL * score(best);
    single_tracker->usual = fmaxf(single_tracker->usual, LEAST_USUAL);
    if (!reaches(single_tracker, best, DOUBT_BELOW) &&
        !look_around(single_tracker, frame, expected, &best, error))
        return false;

    float wider = fminf(fmaxf(single_tracker->radius, FIRST_RADIUS) + RADIUS_GROWTH, NEAR_RADIUS);
    single_tracker->radius = reaches(single_tracker, best, DOUBT_BELOW) ? 0 : wider;
    bool trusted = reaches(single_tracker, best, TRUST_FROM);
    if (trusted || (!single_tracker->lost && reaches(single_tracker, best, LOST_BELOW)))
        accept_match(single_tracker, expected, best);
    else
        coast(single_tracker, expected);
    *followed = followed_from((Match){single_tracker->box, best.score}, single_tracker->lost);
    return !trusted || remember(single_tracker, frame, best.box, error);
}

static bool has_moved(const HogBlock *before, const HogBlock *after)
{
    for (int c = 0; c < CORNERS; c++) {
        if (fabsf(after->corners[c] - before->corners[c]) >= NOTABLE_MOVE)
            return true;
    }
    return false;
}

int single_tracker_moved_blocks(const SingleTracker *single_tracker, Box outlines[FOLLOWER_BLOCKS])
{
    const HogBlock *blocks = follower_blocks(single_tracker->follower);
    Pose pose = pose_of(&single_tracker->window, single_tracker->box);
    float left = pose.x - pose.cell * (float)single_tracker->window.width / 2;
    float top = pose.y - pose.cell * (float)single_tracker->window.height / 2;
    int count = 0;
    for (int m = 0; m < FOLLOWER_BLOCKS; m++) {
        const float *at = blocks[m].corners;
        if (has_moved(&single_tracker->earlier[m], &blocks[m]))
            outlines[count++] =
                (Box){left + pose.cell * at[X0], top + pose.cell * at[Y0],
                      2 * pose.cell * (at[X1] - at[X0]), 2 * pose.cell * (at[Y1] - at[Y0])};
    }
    return count;
}
