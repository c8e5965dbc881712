/* Four floats at once: the vector that every processor has, so that results are the same on all. */
#pragma once

#include <string.h>

enum { QUAD = 4 };

typedef float Quad __attribute__((vector_size(QUAD * sizeof(float))));

/* Small arrays stay in registers only through one straight run of code. */
#define INLINED inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

static inline Quad quad_load(const float *from)
{
    Quad quad;
    memcpy(&quad, from, sizeof quad);
    return quad;
}

static inline void quad_store(float *to, Quad quad)
{
    memcpy(to, &quad, sizeof quad);
}

static inline float quad_sum(Quad quad)
{
    return (quad[0] + quad[2]) + (quad[1] + quad[3]);
}
