/* A score's curve as a picture. */
#pragma once

#include <stdio.h>

#include "learner/score.h"

/* Writes SVG: miss rate against false positives per image, both on logarithmic axes. The caller
 * checks the file for errors. */
void plot_write(FILE *file, const Score *score);
