/* Finds an object of any shape again by block matching: a grid of its brightness is slid over a
 * later frame, coarse to fine. It takes microseconds whatever the object's size. */
#pragma once

#include "base/box.h"
#include "base/frame.h"
#include "detector/background.h"

enum { BLOCK_SIDE = 12 };

typedef struct {
    Box box; /* where it was cut */
    uint8_t levels[BLOCK_SIDE * BLOCK_SIDE];
    uint8_t weights[BLOCK_SIDE * BLOCK_SIDE];
    int weight_sum;
    float foreground; /* the mean difference from the background, in grey levels */
    float change;     /* the share of its points that differ from the background */
    float contrast;   /* the mean deviation of the levels, or from the background */
} BlockTemplate;

typedef struct {
    Box box;
    float mismatch; /* 0 for the same picture, and about 1 for an unrelated one */
} BlockMatch;

/* Points that differ from the `background`, a plane of the same size, count for more. */
BlockTemplate block_template(const Brightness *brightness, const Plane *background, int tolerance,
                             Box box);

/* Searches around the centre of `expected`, by about a quarter of the template's longer side.
 * What stood out from the background matches badly where the picture is just the `usual`, if that
 * is not NULL. */
BlockMatch block_match(const BlockTemplate *template, const Brightness *brightness,
                       const Background *usual, Box expected);
