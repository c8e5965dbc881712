/* Repeatable random numbers (SplitMix64). A Random serves one thread; parallel work takes a branch
 * for each item, so that results do not depend on the number of threads. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state; /* any seed */
} Random;

static inline uint64_t random_bits(Random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* The generator for item `index` of the work that drew `seed`. */
static inline Random random_branch(uint64_t seed, int index)
{
    Random mixer = {seed + (uint64_t)index};
    return (Random){random_bits(&mixer)};
}

/* From 0 to limit - 1. */
static inline int random_below(Random *random, int limit)
{
    return (int)((random_bits(random) >> 32) * (uint64_t)limit >> 32);
}

static inline float random_between(Random *random, float low, float high)
{
    return low + (high - low) * (float)(random_bits(random) >> 40) * 0x1p-24F;
}

/* From -limit to limit. */
static inline float random_within(Random *random, float limit)
{
    return random_between(random, -limit, limit);
}

static inline bool random_chance(Random *random, float probability)
{
    return random_between(random, 0, 1) < probability;
}

static inline void random_shuffle(Random *random, int *items, int count)
{
    for (int i = count - 1; i > 0; i--) {
        int j = random_below(random, i + 1);
        int item = items[i];
        items[i] = items[j];
        items[j] = item;
    }
}
