/* A small description of what a camera sees, by which its view can be known again: on a coarse
 * grid, whether each cell is darker or brighter than the next across and the next down. Resolution,
 * exposure and a few people hardly change it. Night usually does. */
#pragma once

#include "base/frame.h"

enum {
    SIGNATURE_COLUMNS = 24,
    SIGNATURE_ROWS = 16,
    SIGNATURE_LENGTH = 2 * SIGNATURE_COLUMNS * SIGNATURE_ROWS
};

typedef struct {
    char text[SIGNATURE_LENGTH + 1]; /* of + and -, and . where the two cells are alike */
} Signature;

/* False if the picture is too plain to tell from others, as a recorder's "no signal" is. Reads the
 * same few pixels whatever its size. */
bool signature_of(const Plane *luma, Signature *signature);

bool signatures_match(const Signature *a, const Signature *b);
