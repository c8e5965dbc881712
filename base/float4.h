/* Four floats at once: the vector that every processor has, so that results are the same on all. */
#pragma once

#include <string.h>

enum { FLOAT4 = 4 };

typedef float Float4 __attribute__((vector_size(FLOAT4 * sizeof(float))));

/* Small arrays stay in registers only through one straight run of code. */
#define INLINED inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

static inline Float4 float4_load(const float *from)
{
    Float4 float4;
    memcpy(&float4, from, sizeof float4);
    return float4;
}

static inline void float4_store(float *to, Float4 float4)
{
    memcpy(to, &float4, sizeof float4);
}

static inline float float4_sum(Float4 float4)
{
    return (float4[0] + float4[2]) + (float4[1] + float4[3]);
}
