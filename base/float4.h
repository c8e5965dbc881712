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
    Float4 value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void float4_store(float *to, Float4 value)
{
    memcpy(to, &value, sizeof value);
}

static inline float float4_sum(Float4 value)
{
    return (value[0] + value[2]) + (value[1] + value[3]);
}
