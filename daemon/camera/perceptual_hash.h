/* A small description of what a camera sees, by which its view can be known again: on a coarse
 * grid, whether each cell is darker or brighter than the next across and the next down. Resolution,
 * exposure and a few people hardly change it. Night usually does. */
#pragma once

#include "base/frame.h"

enum { HASH_COLUMNS = 24, HASH_ROWS = 16, HASH_LENGTH = 2 * HASH_COLUMNS * HASH_ROWS };

typedef struct {
    char text[HASH_LENGTH + 1]; /* of + and -, and . where the two cells are alike */
} PerceptualHash;

/* False if the picture is too plain to tell from others, as a recorder's "no signal" is. Reads the
 * same few pixels whatever its size. */
bool perceptual_hash_of(const Plane *luma, PerceptualHash *hash);

bool perceptual_hashes_match(const PerceptualHash *a, const PerceptualHash *b);
