#include "tracker/pursuit.h"

#include <stdlib.h>
#include <string.h>

#include "detector/numbers.h"
#include "tracker/closeup.h"
#include "tracker/spread.h"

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

struct Pursuit {
    Window window;
    Pyramid *pyramid;
    Follower *follower;
    Block earlier[FOLLOWER_BLOCKS]; /* before the last step */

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
static bool approach(Pursuit *pursuit, const Frame *frame, Box *box, Closeup *closeup, Error *error)
{
    if (min_int(frame->y.width, frame->y.height) < CLOSEUP_MIN_FRAME) {
        error_set(error, "the frame must be at least %d pixels each way", CLOSEUP_MIN_FRAME);
        return false;
    }
    if (!closeup_load(closeup, pursuit->pyramid, frame, &pursuit->window,
                      pose_of(&pursuit->window, *box)))
        return error_no_memory(error);
    *box = moved(*box, -closeup->x, -closeup->y);
    return true;
}

static bool check_box(Box box, const Frame *frame, Error *error)
{
    Box whole = {0, 0, (float)frame->y.width, (float)frame->y.height};
    if (!(box.w >= PURSUIT_MIN_BOX && box.h >= PURSUIT_MIN_BOX))
        return error_set(error, "the box must be at least %d pixels each way", PURSUIT_MIN_BOX);
    if (!(box_overlap(box, whole) >= LEAST_VISIBLE * box_area(box)))
        return error_set(error, "the box lies mostly outside the frame, which is %dx%d",
                         frame->y.width, frame->y.height);
    return true;
}

static bool start(Pursuit *pursuit, const Boosting *boosting, const Frame *frame, Box box,
                  Error *error)
{
    pursuit->window = window_for(box);
    pursuit->box = box;
    pursuit->pyramid = pyramid_new(kernels_select());
    pursuit->follower = follower_new(&pursuit->window);
    if (!pursuit->pyramid || !pursuit->follower)
        return error_no_memory(error);
    Closeup closeup;
    if (!approach(pursuit, frame, &box, &closeup, error))
        return false;
    if (!follower_train(pursuit->follower, boosting, closeup.part, box))
        return error_no_memory(error);
    memcpy(pursuit->earlier, follower_blocks(pursuit->follower), sizeof pursuit->earlier);
    return true;
}

Pursuit *pursuit_new(const Boosting *boosting, const Frame *frame, Box box, Error *error)
{
    if (!check_box(box, frame, error))
        return NULL;
    Pursuit *pursuit = calloc(1, sizeof *pursuit);
    if (pursuit ? start(pursuit, boosting, frame, box, error) : error_no_memory(error))
        return pursuit;
    pursuit_free(pursuit);
    return NULL;
}

void pursuit_free(Pursuit *pursuit)
{
    if (!pursuit)
        return;
    follower_free(pursuit->follower);
    pyramid_free(pursuit->pyramid);
    free(pursuit);
}

/* Its centre stays in the frame, and its size between a pixel a cell and twice the frame's. */
static Box predict(const Pursuit *pursuit, const Frame *frame)
{
    Box box = pursuit->box;
    Pose pose = pose_of(&pursuit->window, moved(box, pursuit->velocity_x, pursuit->velocity_y));
    float width = (float)frame->y.width, height = (float)frame->y.height;
    float shrink = fminf(1, 2 * fmaxf(width, height) / fmaxf(box.w, box.h));
    float factor = fmaxf(shrink, level_cell_size(FINEST_LEVEL) / pose.cell);
    float w = box.w * factor, h = box.h * factor;
    return (Box){clamp_float(pose.x, 0, width) - w / 2, clamp_float(pose.y, 0, height) - h / 2, w,
                 h};
}

static bool search(Pursuit *pursuit, const Frame *frame, Box around, Match *found, Error *error)
{
    Closeup closeup;
    if (!approach(pursuit, frame, &around, &closeup, error))
        return false;
    *found = follower_match(pursuit->follower, closeup.part, around);
    found->box = moved(found->box, closeup.x, closeup.y);
    return true;
}

static bool remember(Pursuit *pursuit, const Frame *frame, Box box, Error *error)
{
    Closeup closeup;
    if (!approach(pursuit, frame, &box, &closeup, error))
        return false;
    follower_remember(pursuit->follower, closeup.part, box);
    return true;
}

/* Where to look. At the first doubt, all round: the camera may have jerked. Then over a growing
 * disc, and once that is at its widest, one glance a frame goes anywhere at all. */
static Box glance(Pursuit *pursuit, const Frame *frame, Box expected, int index)
{
    float cell = pose_of(&pursuit->window, expected).cell;
    if (pursuit->radius == 0)
        return moved(expected, cell * (index & 1 ? REACH : -REACH),
                     cell * (index & 2 ? REACH : -REACH));

    SpreadPoint point = spread_point(pursuit->glances++);
    if (pursuit->lost && pursuit->radius == NEAR_RADIUS && index == 0)
        return (Box){point.u * (float)frame->y.width - expected.w / 2,
                     point.v * (float)frame->y.height - expected.h / 2, expected.w, expected.h};
    float distance = cell * pursuit->radius * sqrtf(point.u), angle = 2 * (float)M_PI * point.v;
    return moved(expected, distance * cosf(angle), distance * sinf(angle));
}

static bool look_around(Pursuit *pursuit, const Frame *frame, Box expected, Match *best,
                        Error *error)
{
    Pose home = pose_of(&pursuit->window, expected);
    for (int i = 0; i < GLANCES; i++) {
        Match other;
        if (!search(pursuit, frame, glance(pursuit, frame, expected, i), &other, error))
            return false;
        Pose pose = pose_of(&pursuit->window, other.box);
        float strayed = hypotf(pose.x - home.x, pose.y - home.y) / home.cell;
        other.score -= STRAY_COST * fminf(strayed / FIRST_RADIUS, 1);
        if (other.score > best->score)
            *best = other;
    }
    return true;
}

static float strength(Match match)
{
    return match.score - BACKGROUND_SCORE;
}

static bool reaches(const Pursuit *pursuit, Match match, float share)
{
    return strength(match) >= share * pursuit->usual;
}

static void coast(Pursuit *pursuit, Box expected)
{
    pursuit->velocity_x *= COASTING;
    pursuit->velocity_y *= COASTING;
    pursuit->usual *= USUAL_FADE;
    pursuit->box = expected;
    pursuit->lost = true;
}

/* The leap to an object that was lost is no measure of its speed. */
static void accept_match(Pursuit *pursuit, Box expected, Match found)
{
    if (!pursuit->lost) {
        Pose from = pose_of(&pursuit->window, expected), to = pose_of(&pursuit->window, found.box);
        pursuit->velocity_x += VELOCITY_GAIN * (to.x - from.x);
        pursuit->velocity_y += VELOCITY_GAIN * (to.y - from.y);
    }
    pursuit->usual += USUAL_GAIN * (strength(found) - pursuit->usual);
    pursuit->box = found.box;
    pursuit->lost = false;
}

bool pursuit_step(Pursuit *pursuit, const Frame *frame, Followed *followed, Error *error)
{
    memcpy(pursuit->earlier, follower_blocks(pursuit->follower), sizeof pursuit->earlier);
    Box expected = predict(pursuit, frame);
    Match best;
    if (!search(pursuit, frame, expected, &best, error))
        return false;
    if (pursuit->usual == 0)
        pursuit->usual = FIRST_USUAL * strength(best);
    pursuit->usual = fmaxf(pursuit->usual, LEAST_USUAL);
    if (!reaches(pursuit, best, DOUBT_BELOW) &&
        !look_around(pursuit, frame, expected, &best, error))
        return false;

    float wider = fminf(fmaxf(pursuit->radius, FIRST_RADIUS) + RADIUS_GROWTH, NEAR_RADIUS);
    pursuit->radius = reaches(pursuit, best, DOUBT_BELOW) ? 0 : wider;
    bool trusted = reaches(pursuit, best, TRUST_FROM);
    if (trusted || (!pursuit->lost && reaches(pursuit, best, LOST_BELOW)))
        accept_match(pursuit, expected, best);
    else
        coast(pursuit, expected);
    *followed = followed_from((Match){pursuit->box, best.score}, pursuit->lost);
    return !trusted || remember(pursuit, frame, best.box, error);
}

static bool has_moved(const Block *before, const Block *after)
{
    for (int c = 0; c < CORNERS; c++) {
        if (fabsf(after->corners[c] - before->corners[c]) >= NOTABLE_MOVE)
            return true;
    }
    return false;
}

int pursuit_moved_blocks(const Pursuit *pursuit, Box outlines[FOLLOWER_BLOCKS])
{
    const Block *blocks = follower_blocks(pursuit->follower);
    Pose pose = pose_of(&pursuit->window, pursuit->box);
    float left = pose.x - pose.cell * (float)pursuit->window.width / 2;
    float top = pose.y - pose.cell * (float)pursuit->window.height / 2;
    int count = 0;
    for (int m = 0; m < FOLLOWER_BLOCKS; m++) {
        const float *at = blocks[m].corners;
        if (has_moved(&pursuit->earlier[m], &blocks[m]))
            outlines[count++] =
                (Box){left + pose.cell * at[X0], top + pose.cell * at[Y0],
                      2 * pose.cell * (at[X1] - at[X0]), 2 * pose.cell * (at[Y1] - at[Y0])};
    }
    return count;
}
