#include "tracker/follower.h"

#include <stdlib.h>
#include <string.h>

#include "detector/numbers.h"
#include "tracker/album.h"
#include "tracker/palette.h"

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
    const Boosting *boosting;
    Judge judge;
    Palette palette;
    Album album;
    bool has_news; /* the album's newest view is yet to be learned */
    Neighbourhood searched, sized;
};

Follower *follower_new(const Window *window)
{
    Follower *follower = calloc(1, sizeof *follower);
    if (!follower)
        return NULL;
    follower->window = *window;
    follower->judge.window = &follower->window;
    if (album_init(&follower->album, &follower->window) &&
        neighbourhood_init(&follower->searched, &follower->window, REACH) &&
        neighbourhood_init(&follower->sized, &follower->window, 0))
        return follower;
    follower_free(follower);
    return NULL;
}

void follower_free(Follower *follower)
{
    if (!follower)
        return;
    neighbourhood_clear(&follower->sized);
    neighbourhood_clear(&follower->searched);
    album_clear(&follower->album);
    free(follower);
}

static void forget(Follower *follower, const Boosting *boosting)
{
    follower->boosting = boosting;
    follower->judge.random = (Random){0};
    follower->palette = (Palette){0};
    follower->album.views = 0;
    follower->has_news = false;
}

void follower_reset(Follower *follower, const Block blocks[FOLLOWER_BLOCKS])
{
    forget(follower, &GOB_BOOSTING);
    memcpy(follower->judge.blocks, blocks, sizeof follower->judge.blocks);
}

static Pose pose_in(const Follower *follower, Scanned frame, Box box)
{
    return pose_within(frame, pose_of(&follower->window, box));
}

bool follower_train(Follower *follower, const Boosting *boosting, Scanned frame, Box box)
{
    forget(follower, boosting);
    Lesson lessons[MAX_LESSONS];
    int count = album_first_lessons(&follower->album, frame, pose_in(follower, frame, box),
                                    &follower->judge.random, lessons);
    palette_learn(&follower->palette, &follower->album.newest);
    follower->has_news = true;
    return boosting->train(&follower->judge, lessons, count);
}

void follower_remember(Follower *follower, Scanned frame, Box box)
{
    if (!scanned_has_levels(frame))
        return;
    album_add(&follower->album, frame, pose_in(follower, frame, box));
    follower->has_news = true;
}

static void learn(Follower *follower)
{
    Lesson lessons[MAX_LESSONS];
    int count = album_lessons(&follower->album, &follower->judge.random, lessons);
    follower->boosting->update(&follower->judge, lessons, count);
    palette_learn(&follower->palette, &follower->album.newest);
    follower->has_news = false;
}

static void score_shifts(Follower *follower, Scanned frame, Pose pose, ScoreMap *map)
{
    ScoreMap colours;
    neighbourhood_render(&follower->searched, frame, pose);
    follower->boosting->sweep(&follower->judge, &follower->searched, map);
    palette_sweep(&follower->palette, &follower->searched, &colours);
    for (int y = 0; y < SHIFTS; y++) {
        for (int x = 0; x < SHIFTS; x++)
            map->at[y][x] += COLOUR_SHARE * (colours.at[y][x] - map->at[y][x]);
    }
}

static Shift best_shift(const ScoreMap *map)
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
static float summit(float before, float middle, float after)
{
    float rise = (after - before) / 2, bend = fmaxf(2 * middle - before - after, fabsf(rise));
    return bend > 0 ? rise / bend : 0;
}

/* Moves the pose to the best position, between cells, and returns the score there. */
static float search_position(Follower *follower, Scanned frame, Pose *pose)
{
    ScoreMap map;
    score_shifts(follower, frame, *pose, &map);
    Shift best = best_shift(&map);
    int x = REACH + best.x, y = REACH + best.y;
    float score = map.at[y][x];
    float across = abs(best.x) < REACH ? summit(map.at[y][x - 1], score, map.at[y][x + 1]) : 0;
    float down = abs(best.y) < REACH ? summit(map.at[y - 1][x], score, map.at[y + 1][x]) : 0;
    pose->x += pose->cell * ((float)best.x + across);
    pose->y += pose->cell * ((float)best.y + down);
    return score;
}

/* Returns the factor by which the object has grown. */
static float search_size(Follower *follower, Scanned frame, Pose pose)
{
    float cells[] = {pose.cell / SIZE_STEP, pose.cell, pose.cell * SIZE_STEP};
    float scores[COUNT_OF(cells)];
    for (int i = 0; i < COUNT_OF(cells); i++) {
        neighbourhood_render(&follower->sized, frame, (Pose){pose.x, pose.y, cells[i]});
        scores[i] = follower->boosting->score(&follower->judge, &follower->sized, (Shift){0});
    }
    return powf(SIZE_STEP, SIZE_GAIN * summit(scores[0], scores[1], scores[2]));
}

Match follower_match(Follower *follower, Scanned frame, Box expected)
{
    if (follower->has_news)
        learn(follower);
    Pose pose = pose_in(follower, frame, expected);
    float score = search_position(follower, frame, &pose);
    float growth = search_size(follower, frame, pose);
    float w = expected.w * growth, h = expected.h * growth;
    return (Match){{pose.x - w / 2, pose.y - h / 2, w, h}, score};
}

Followed follower_search(Follower *follower, Scanned frame, Box expected)
{
    Match best = scanned_has_levels(frame) ? follower_match(follower, frame, expected)
                                           : (Match){expected, -1};
    return followed_from(best, best.score < LOST_BELOW);
}

Followed followed_from(Match match, bool lost)
{
    return (Followed){match.box, lost ? 0 : (1 + match.score) / 2, lost};
}

const Block *follower_blocks(const Follower *follower)
{
    return follower->judge.blocks;
}
