/* Single-object followers for confirmed tracks, which locate them in frames where the detector
 * misses. Each starts from the model's HOG blocks and adapts them with GOB, but only once its track
 * has been missed. Only follower_pool_new allocates. */
#pragma once

#include "detector/model.h"
#include "detector/scanner.h"

typedef struct FollowerPool FollowerPool;

/* Borrows the model. NULL when out of memory. */
FollowerPool *follower_pool_new(const Model *model);
void follower_pool_free(FollowerPool *pool);

/* The detector saw this track in this box. It goes without a follower if all are in use. */
void follower_pool_remember(FollowerPool *pool, int id, PyramidView view, Box box, double seconds);

/* Searches for the track around `box`, and moves the box onto it. False if it is not there. */
bool follower_pool_search(FollowerPool *pool, int id, PyramidView view, Box *box);
