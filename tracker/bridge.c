#include "tracker/bridge.h"

#include <stdlib.h>

#include "tracker/follower.h"
#include "tracker/tuning.h"

/* In a larger crowd the rest coast on their motion alone. */
enum { FOLLOWERS = 16 };

_Static_assert((int)FOLLOWER_BLOCKS <= (int)VERIFIER_BLOCKS,
               "followers start as the verifier does");

typedef struct {
    Follower *follower;
    int id;
    double seconds; /* when its track was last seen */
} Loan;

struct Bridge {
    const Model *model;
    Loan loans[FOLLOWERS];
};

Bridge *bridge_new(const Model *model)
{
    Bridge *bridge = calloc(1, sizeof *bridge);
    if (!bridge)
        return NULL;
    bridge->model = model;
    for (int i = 0; i < FOLLOWERS; i++) {
        bridge->loans[i] = (Loan){follower_new(&model->cascade->window), NO_TRACK, -1};
        if (!bridge->loans[i].follower) {
            bridge_free(bridge);
            return NULL;
        }
    }
    return bridge;
}

void bridge_free(Bridge *bridge)
{
    for (int i = 0; bridge && i < FOLLOWERS; i++)
        follower_free(bridge->loans[i].follower);
    free(bridge);
}

static Loan *find_loan(Bridge *bridge, int id)
{
    for (Loan *loan = bridge->loans; loan < bridge->loans + FOLLOWERS; loan++) {
        if (loan->id == id)
            return loan;
    }
    return NULL;
}

static Loan *new_loan(Bridge *bridge, int id, double seconds)
{
    Loan *idlest = bridge->loans;
    for (Loan *loan = bridge->loans; loan < bridge->loans + FOLLOWERS; loan++)
        idlest = loan->seconds < idlest->seconds ? loan : idlest;
    if (idlest->id != NO_TRACK && seconds - idlest->seconds <= BRIDGE_SECONDS)
        return NULL;
    idlest->id = id;
    follower_reset(idlest->follower, bridge->model->verifier);
    return idlest;
}

void bridge_remember(Bridge *bridge, int id, Scanned frame, Box box, double seconds)
{
    Loan *loan = find_loan(bridge, id);
    if (!loan)
        loan = new_loan(bridge, id, seconds);
    if (!loan)
        return;
    loan->seconds = seconds;
    follower_remember(loan->follower, frame, box);
}

bool bridge_search(Bridge *bridge, int id, Scanned frame, Box *box)
{
    Loan *loan = find_loan(bridge, id);
    if (!loan)
        return false;
    Followed followed = follower_search(loan->follower, frame, *box);
    *box = followed.box;
    return !followed.lost;
}
