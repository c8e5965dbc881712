/* The votes of HOG blocks at every shift of a search region at once.
 *
 * Shifting by whole cells leaves a block's interpolation weights as they are, so its projection
 * beta . h is a fixed filter on the integral histogram, which runs along a row in vectors. */
#pragma once

#include "tracker/follow/search_region.h"

/* blocks_score / count at each shift of a patch, whose integral extends REACH cells each way. */
void response_map_of_blocks(const HogBlock *blocks, int count, const Window *window, Patch patch,
                            ResponseMap *map);
