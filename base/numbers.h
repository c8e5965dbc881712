/* Small arithmetic that C leaves out. */
#pragma once

#include <math.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int min_int(int a, int b)
{
    return a < b ? a : b;
}

static inline int max_int(int a, int b)
{
    return a > b ? a : b;
}

/* In a form that compilers keep to vectors of bytes. */
static inline uint8_t byte_distance(uint8_t a, uint8_t b)
{
    return (uint8_t)((a > b ? a : b) - (a < b ? a : b));
}

static inline int clamp_int(int value, int low, int high)
{
    return min_int(max_int(value, low), high);
}

static inline float clamp_float(float value, float low, float high)
{
    return fminf(fmaxf(value, low), high);
}

/* For values that are not negative. */
static inline int round_up(int value, int multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

/* The share of a running mean with this time constant that so many seconds replace. */
static inline float smoothing_rate(float seconds, float time_constant)
{
    return 1 - expf(-seconds / time_constant);
}

/* The probability that has these log odds. */
static inline float logistic(float log_odds)
{
    return 1 / (1 + expf(-log_odds));
}

static inline float logit(float probability)
{
    return logf(probability / (1 - probability));
}
