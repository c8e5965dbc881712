/* Lets windows inhibit their neighbours part-way through a cascade (Dollár, Appel and Kienzle,
 * "Crosstalk Cascades for Frame-Rate Pedestrian Detection", 2012). An object fires many windows,
 * and suppression would give the weaker ones little weight, so the remaining trees need not see
 * them. */
#pragma once

#include <stdint.h>

/* A window of one level that has passed the first layers. */
typedef struct {
    int16_t column, row; /* neighbours differ by at most one in each */
    int16_t score;
    float votes; /* the windows that it stands for; 0 once it is inhibited */
} Contender;

/* Inhibits each that scores well below a neighbour, which takes over its votes at their odds.
 * They are ordered by row and then column. `score_scale` is the score of one in log odds. */
void inhibit(Contender *contenders, int count, float score_scale);
