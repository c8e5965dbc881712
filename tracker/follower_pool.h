/* Lends followers to confirmed tracks, to find them in frames where the detector does not. Each
 * starts from the model's HOG blocks and adapts them to its track with GOB, but only once the track
 * has been missed. Only confirmed tracks have an `id` to ask with. Only follower_pool_new
 * allocates. */
#pragma once

#include "detector/model.h"
#include "detector/scanner.h"

typedef struct FollowerPool FollowerPool;

/* Borrows the model. NULL when out of memory. */
FollowerPool *follower_pool_new(const Model *model);
void follower_pool_free(FollowerPool *followers);

/* The detector saw this track in this box. It goes without a follower if all are in use. */
void follower_pool_remember(FollowerPool *followers, int id, PyramidView frame, Box box,
                            double seconds);

/* Looks for the track around `box`, and moves the box onto it. False if it is not there. */
bool follower_pool_search(FollowerPool *followers, int id, PyramidView frame, Box *box);
