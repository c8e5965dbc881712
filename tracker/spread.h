/* Points in the unit square, of which any number in a row cover it evenly: multiples of the
 * inverse powers of the plastic number. */
#pragma once

#include <math.h>

typedef struct {
    float u, v; /* from 0 up to, but not including, 1 */
} SpreadPoint;

static inline SpreadPoint spread_point(unsigned index)
{
    return (SpreadPoint){fmodf(0.5F + 0.7548777F * (float)(index % 4096), 1),
                         fmodf(0.5F + 0.5698403F * (float)(index % 4096), 1)};
}
