#include "tracker/follow/follower.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "tracker/follow/colour_model.h"
#include "tracker/follow/templates.h"

/* Of the score; the rest is the boosted classifier's. */
static const float COLOUR_SHARE = 0.35F;

/* Taken from the score at the edge of the search, so that the nearer of two matches wins. */
static const float DISTANCE_COST = 0.25F;

/* Sizes this far apart are compared. One frame's answer is noisy, so only a share is taken. */
static const float SIZE_STEP = 1.06F, SIZE_GAIN = 0.3F;

/* From generic blocks, nine people in ten score above this, and nine other places in ten below. */
static const float LOST_BELOW = 0;

struct Follower {
    Window window;
    const ClassifierOps *ops;
    FollowClassifier classifier;
    ColourModel colour_model;
    Templates templates;

    /* The newest templates are yet to be learned. Once they are, a search uses their memory. */
    bool update_pending;
};

Follower *follower_new(const Window *window, Bins *scratch)
{
    Follower *follower = calloc(1, sizeof *follower);
    if (!follower)
        return NULL;
    follower->window = *window;
    follower->classifier.window = &follower->window;
    follower->classifier.scratch = scratch;
    if (templates_init(&follower->templates, &follower->window))
        return follower;
    follower_free(follower);
    return NULL;
}

void follower_free(Follower *follower)
{
    if (!follower)
        return;
    templates_clear(&follower->templates);
    free(follower->classifier.selectors);
    free(follower);
}

static void clear_state(Follower *follower, const ClassifierOps *ops)
{
    follower->ops = ops;
    follower->classifier.random = (Random){0};
    follower->colour_model = (ColourModel){0};
    follower->templates.views = 0;
    follower->update_pending = false;
}

void follower_reset(Follower *follower, const HogBlock blocks[FOLLOWER_BLOCKS])
{
    clear_state(follower, &GOB_CLASSIFIER);
    memcpy(follower->classifier.blocks, blocks, sizeof follower->classifier.blocks);
}

static Pose pose_in(const Follower *follower, PyramidView view, Box box)
{
    return pose_within(view, pose_of(&follower->window, box));
}

bool follower_train(Follower *follower, const ClassifierOps *ops, PyramidView view, Box box)
{
    clear_state(follower, ops);
    TrainingPatch patches[MAX_PATCHES];
    int count = templates_first_patches(&follower->templates, view, pose_in(follower, view, box),
                                        &follower->classifier.random, patches);
    colour_model_learn(&follower->colour_model, &follower->templates.newest);
    follower->update_pending = true;
    return ops->train(&follower->classifier, patches, count);
}

void follower_remember(Follower *follower, PyramidView view, Box box)
{
    if (!pyramid_view_has_levels(view))
        return;
    templates_add(&follower->templates, view, pose_in(follower, view, box));
    follower->update_pending = true;
}

static void learn(Follower *follower)
{
    TrainingPatch patches[MAX_PATCHES];
    int count = templates_patches(&follower->templates, &follower->classifier.random, patches);
    follower->ops->update(&follower->classifier, patches, count);
    colour_model_learn(&follower->colour_model, &follower->templates.newest);
    follower->update_pending = false;
}

static void score_shifts(Follower *follower, PyramidView view, Pose pose, ResponseMap *map)
{
    ResponseMap colours;
    SearchRegion *searched = &follower->templates.newest;
    search_region_render(searched, view, pose);
    follower->ops->respond(&follower->classifier, searched, map);
    colour_model_respond(&follower->colour_model, searched, &colours);
    for (int y = 0; y < SHIFTS; y++) {
        for (int x = 0; x < SHIFTS; x++)
            map->at[y][x] += COLOUR_SHARE * (colours.at[y][x] - map->at[y][x]);
    }
}

static Shift best_shift(const ResponseMap *map)
{
    Shift best = {0};
    float most = -INFINITY;
    for (int y = -REACH; y <= REACH; y++) {
        for (int x = -REACH; x <= REACH; x++) {
            float cost = DISTANCE_COST * (float)(x * x + y * y) / (REACH * REACH);
            if (map->at[REACH + y][REACH + x] - cost > most) {
                most = map->at[REACH + y][REACH + x] - cost;
                best = (Shift){x, y};
            }
        }
    }
    return best;
}

/* Where, from -1 to 1, the parabola through three scores is highest. */
static float parabola_peak(float before, float middle, float after)
{
    float rise = (after - before) / 2, curvature = fmaxf(2 * middle - before - after, fabsf(rise));
    return curvature > 0 ? rise / curvature : 0;
}

/* Moves the pose to the best position, between cells, and returns the score there. */
static float search_position(Follower *follower, PyramidView view, Pose *pose)
{
    ResponseMap map;
    score_shifts(follower, view, *pose, &map);
    Shift best = best_shift(&map);
    int x = REACH + best.x, y = REACH + best.y;
    float score = map.at[y][x];
    float across =
        abs(best.x) < REACH ? parabola_peak(map.at[y][x - 1], score, map.at[y][x + 1]) : 0;
    float down = abs(best.y) < REACH ? parabola_peak(map.at[y - 1][x], score, map.at[y + 1][x]) : 0;
    pose->x += pose->cell * ((float)best.x + across);
    pose->y += pose->cell * ((float)best.y + down);
    return score;
}

/* Returns the factor by which the object has grown. */
static float search_size(Follower *follower, PyramidView view, Pose pose)
{
    float cells[] = {pose.cell / SIZE_STEP, pose.cell, pose.cell * SIZE_STEP};
    float scores[COUNT_OF(cells)];
    SearchRegion *sized = &follower->templates.off_scale[0];
    for (int i = 0; i < COUNT_OF(cells); i++) {
        search_region_render(sized, view, (Pose){pose.x, pose.y, cells[i]});
        scores[i] = follower->ops->score(&follower->classifier, sized, (Shift){0});
    }
    return powf(SIZE_STEP, SIZE_GAIN * parabola_peak(scores[0], scores[1], scores[2]));
}

Match follower_match(Follower *follower, PyramidView view, Box expected)
{
    if (follower->update_pending)
        learn(follower);
    Pose pose = pose_in(follower, view, expected);
    float score = search_position(follower, view, &pose);
    float growth = search_size(follower, view, pose);
    float w = expected.w * growth, h = expected.h * growth;
    return (Match){{pose.x - w / 2, pose.y - h / 2, w, h}, score};
}

Followed follower_search(Follower *follower, PyramidView view, Box expected)
{
    Match best = pyramid_view_has_levels(view) ? follower_match(follower, view, expected)
                                               : (Match){expected, -1};
    return followed_from(best, best.score < LOST_BELOW);
}

Followed followed_from(Match match, bool lost)
{
    return (Followed){match.box, lost ? 0 : (1 + match.score) / 2, lost};
}

const HogBlock *follower_blocks(const Follower *follower)
{
    return follower->classifier.blocks;
}
