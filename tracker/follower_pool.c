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
    FollowerSlot loans[FOLLOWERS];
};

FollowerPool *follower_pool_new(const Model *model)
{
    FollowerPool *followers = calloc(1, sizeof *followers);
    if (!followers)
        return NULL;
    followers->model = model;
    for (int i = 0; i < FOLLOWERS; i++) {
        followers->loans[i] = (FollowerSlot){follower_new(&model->cascade->window), NO_TRACK, -1};
        if (!followers->loans[i].follower) {
            follower_pool_free(followers);
            return NULL;
        }
    }
    return followers;
}

void follower_pool_free(FollowerPool *followers)
{
    for (int i = 0; followers && i < FOLLOWERS; i++)
        follower_free(followers->loans[i].follower);
    free(followers);
}

static FollowerSlot *find_loan(FollowerPool *followers, int id)
{
    for (FollowerSlot *loan = followers->loans; loan < followers->loans + FOLLOWERS; loan++) {
        if (loan->id == id)
            return loan;
    }
    return NULL;
}

static FollowerSlot *new_loan(FollowerPool *followers, int id, double seconds)
{
    FollowerSlot *idlest = followers->loans;
    for (FollowerSlot *loan = followers->loans; loan < followers->loans + FOLLOWERS; loan++)
        idlest = loan->seconds < idlest->seconds ? loan : idlest;
    if (idlest->id != NO_TRACK && seconds - idlest->seconds <= BRIDGE_SECONDS)
        return NULL;
    idlest->id = id;
    follower_reset(idlest->follower, followers->model->verifier);
    return idlest;
}

void follower_pool_remember(FollowerPool *followers, int id, PyramidView frame, Box box,
                            double seconds)
{
    FollowerSlot *loan = find_loan(followers, id);
    if (!loan)
        loan = new_loan(followers, id, seconds);
    if (!loan)
        return;
    loan->seconds = seconds;
    follower_remember(loan->follower, frame, box);
}

bool follower_pool_search(FollowerPool *followers, int id, PyramidView frame, Box *box)
{
    FollowerSlot *loan = find_loan(followers, id);
    if (!loan)
        return false;
    Followed followed = follower_search(loan->follower, frame, *box);
    *box = followed.box;
    return !followed.lost;
}
