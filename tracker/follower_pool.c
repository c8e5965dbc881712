#include "tracker/follower_pool.h"

#include <stdlib.h>

#include "tracker/follow/follower.h"
#include "tracker/tuning.h"

/* In a larger crowd the rest coast on their motion alone. */
enum { FOLLOWERS = 16 };

_Static_assert((int)FOLLOWER_BLOCKS <= (int)VERIFIER_BLOCKS,
               "followers start as the verifier does");

typedef struct {
    Follower *follower;
    int id;
    double seconds; /* when its track was last seen */
} FollowerSlot;

struct FollowerPool {
    const Model *model;
    Bins *scratch; /* shared by the followers */
    FollowerSlot slots[FOLLOWERS];
};

FollowerPool *follower_pool_new(const Model *model)
{
    FollowerPool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return NULL;
    const Window *window = &model->cascade->window;
    pool->model = model;
    pool->scratch = follow_scratch_new(window);
    for (int i = 0; i < FOLLOWERS; i++) {
        pool->slots[i] = (FollowerSlot){follower_new(window, pool->scratch), NO_TRACK, -1};
        if (!pool->scratch || !pool->slots[i].follower) {
            follower_pool_free(pool);
            return NULL;
        }
    }
    return pool;
}

void follower_pool_free(FollowerPool *pool)
{
    if (!pool)
        return;
    for (int i = 0; i < FOLLOWERS; i++)
        follower_free(pool->slots[i].follower);
    free(pool->scratch);
    free(pool);
}

static FollowerSlot *find_slot(FollowerPool *pool, int id)
{
    for (FollowerSlot *slot = pool->slots; slot < pool->slots + FOLLOWERS; slot++) {
        if (slot->id == id)
            return slot;
    }
    return NULL;
}

/* A follower takes memory from its first use, so that of a forgotten track goes before a new one.
 */
static FollowerSlot *stalest_slot(FollowerPool *pool, double seconds)
{
    FollowerSlot *oldest = pool->slots;
    for (FollowerSlot *slot = pool->slots; slot < pool->slots + FOLLOWERS; slot++) {
        if (slot->id == NO_TRACK || seconds - slot->seconds > MEMORY_SECONDS)
            return slot;
        oldest = slot->seconds < oldest->seconds ? slot : oldest;
    }
    return oldest;
}

static FollowerSlot *claim_slot(FollowerPool *pool, int id, double seconds)
{
    FollowerSlot *oldest = stalest_slot(pool, seconds);
    if (oldest->id != NO_TRACK && seconds - oldest->seconds <= FOLLOW_SECONDS)
        return NULL;
    oldest->id = id;
    follower_reset(oldest->follower, pool->model->verifier);
    return oldest;
}

void follower_pool_remember(FollowerPool *pool, int id, PyramidView view, Box box, double seconds)
{
    FollowerSlot *slot = find_slot(pool, id);
    if (!slot)
        slot = claim_slot(pool, id, seconds);
    if (!slot)
        return;
    slot->seconds = seconds;
    follower_remember(slot->follower, view, box);
}

bool follower_pool_search(FollowerPool *pool, int id, PyramidView view, Box *box)
{
    FollowerSlot *slot = find_slot(pool, id);
    if (!slot)
        return false;
    Followed followed = follower_search(slot->follower, view, *box);
    *box = followed.box;
    return !followed.lost;
}
