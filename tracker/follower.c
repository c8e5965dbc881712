#include "tracker/follower.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "detector/numbers.h"
#include "learner/gob.h"
#include "tracker/sweep.h"

/* The mean vote below which the object is not there. */
static const float LOST_BELOW = 0;

/* Taken from the score at the edge of the search, so that the nearer of two likenesses wins. */
static const float DISTANCE_COST = 0.1F;

static const Shift BESIDE[] = {{-3, 0}, {3, 0}, {0, -4}, {0, 4}, {-7, 0}, {7, 0}};

struct Follower {
    Window window;
    Block blocks[FOLLOWER_BLOCKS];
    Neighbourhood remembered, searched;
    bool has_news;
};

Follower *follower_new(const Window *window)
{
    Follower *follower = calloc(1, sizeof *follower);
    if (!follower)
        return NULL;
    follower->window = *window;
    if (neighbourhood_init(&follower->remembered, &follower->window, REACH) &&
        neighbourhood_init(&follower->searched, &follower->window, REACH))
        return follower;
    follower_free(follower);
    return NULL;
}

void follower_free(Follower *follower)
{
    if (!follower)
        return;
    neighbourhood_clear(&follower->searched);
    neighbourhood_clear(&follower->remembered);
    free(follower);
}

void follower_reset(Follower *follower, const Block blocks[FOLLOWER_BLOCKS])
{
    memcpy(follower->blocks, blocks, sizeof follower->blocks);
    follower->has_news = false;
}

static Pose pose_of(const Window *window, Scanned frame, Box box)
{
    float cell = fminf(fmaxf(box.h / window->object_height, frame.finest), frame.coarsest);
    return (Pose){box.x + box.w / 2, box.y + box.h / 2, cell};
}

void follower_remember(Follower *follower, Scanned frame, Box box)
{
    if (frame.finest > frame.coarsest)
        return;
    neighbourhood_render(&follower->remembered, frame.pyramid,
                         pose_of(&follower->window, frame, box));
    follower->has_news = true;
}

static void learn(Follower *follower)
{
    Neighbourhood *near = &follower->remembered;
    Specimen specimens[1 + COUNT_OF(BESIDE)] = {
        {neighbourhood_patch(near, (Shift){0}), OBJECT, COUNT_OF(BESIDE)}};
    for (int i = 0; i < COUNT_OF(BESIDE); i++)
        specimens[1 + i] = (Specimen){neighbourhood_patch(near, BESIDE[i]), BACKGROUND, 1};
    GobSettings settings = {follower->window.width, follower->window.height, 0.1F, 0.3F, 0.1F, 2};
    gob_update(follower->blocks, FOLLOWER_BLOCKS, specimens, COUNT_OF(specimens), &settings);
    follower->has_news = false;
}

Followed follower_search(Follower *follower, Scanned frame, Box expected)
{
    if (frame.finest > frame.coarsest)
        return (Followed){expected, 0, true};
    if (follower->has_news)
        learn(follower);

    Pose pose = pose_of(&follower->window, frame, expected);
    ScoreMap map;
    neighbourhood_render(&follower->searched, frame.pyramid, pose);
    sweep_blocks(follower->blocks, FOLLOWER_BLOCKS, &follower->searched, &map);

    Shift best = {0};
    float most = -INFINITY;
    for (int y = -REACH; y <= REACH; y++) {
        for (int x = -REACH; x <= REACH; x++) {
            float cost = DISTANCE_COST * (float)(x * x + y * y) / (REACH * REACH);
            if (map.at[REACH + y][REACH + x] - cost > most) {
                most = map.at[REACH + y][REACH + x] - cost;
                best = (Shift){x, y};
            }
        }
    }
    expected.x += pose.cell * (float)best.x;
    expected.y += pose.cell * (float)best.y;
    bool lost = most < LOST_BELOW;
    return (Followed){expected, lost ? 0 : (1 + most) / 2, lost};
}
