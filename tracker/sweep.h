/* The votes of HOG blocks at every shift of a neighbourhood at once.
 *
 * Shifting by whole cells leaves a block's interpolation weights as they are, so its projection
 * beta . h is a fixed filter on the integral histogram, which runs along a row in vectors. */
#pragma once

#include "tracker/neighbourhood.h"

/* blocks_score / count at each shift. The neighbourhood's reach is REACH. */
void sweep_blocks(const Block *blocks, int count, Neighbourhood *near, ScoreMap *map);
