/* The thin vector layer under vector.h, for AVX2 and AVX-512.
 *
 * The includer defines Vector, INTRINSIC (which prefixes a name for its width), and the few
 * operations that the two sets spell differently. A Vector is a row of 16-byte *blocks*; names end
 * in the type of its elements. */
#pragma once

#include <stdint.h>

#include "detector/kernels/kernels.h"

enum { VECTOR_BYTES = sizeof(Vector), VECTOR_WORDS = VECTOR_BYTES / 2 };

#define splat_16(value) INTRINSIC(set1_epi16)((int16_t)(value))
#define splat_32(value) INTRINSIC(set1_epi32)((int32_t)(value))

#define add_16 INTRINSIC(add_epi16)
#define subtract_16 INTRINSIC(sub_epi16)
#define shift_left_16 INTRINSIC(slli_epi16)
#define shift_right_u16 INTRINSIC(srli_epi16)
#define absolute_s16 INTRINSIC(abs_epi16)
#define min_s16 INTRINSIC(min_epi16)
#define max_s16 INTRINSIC(max_epi16)
#define saturating_add_s16 INTRINSIC(adds_epi16)
#define saturating_subtract_s16 INTRINSIC(subs_epi16)
#define saturating_subtract_u16 INTRINSIC(subs_epu16)
#define saturating_subtract_u8 INTRINSIC(subs_epu8)

/* (a + b + 1) / 2 */
#define mean_u8 INTRINSIC(avg_epu8)
#define mean_u16 INTRINSIC(avg_epu16)

/* a * b / 65536, rounded down */
#define multiply_high_u16 INTRINSIC(mulhi_epu16)

/* a * b / 32768, rounded to the nearest */
#define multiply_rounded_s16 INTRINSIC(mulhrs_epi16)

/* Pairs of bytes, in the order that dot_pairs_8 takes them. */
#define load_pairs load

/* Each word is the dot product of its two unsigned bytes in a with its two signed bytes in b. */
#define dot_pairs_8 INTRINSIC(maddubs_epi16)

/* These work within each block. */
#define look_up_8 INTRINSIC(shuffle_epi8)
#define zip_low_8 INTRINSIC(unpacklo_epi8)
#define zip_high_8 INTRINSIC(unpackhi_epi8)
#define narrow_blocks_u8 INTRINSIC(packus_epi16)

/* Each word's first byte (0) or its second (1). */
static inline Vector widen_u8(Vector bytes, int which)
{
    return dot_pairs_8(bytes, splat_16(1 << 8 * which));
}

static inline Vector widen_s8(Vector bytes, int which)
{
    return dot_pairs_8(splat_16(1 << 8 * which), bytes);
}

/* The sum of each word's two bytes. */
static inline Vector add_pairs_u8(Vector bytes)
{
    return dot_pairs_8(bytes, splat_16(0x0101));
}

/* a + (b - a) * weight / WEIGHT_ONE, rounded to the nearest */
static inline Vector mix_u8(Vector a, Vector b, int weight)
{
    Vector weights = splat_16(weight << 8 | (WEIGHT_ONE - weight));
    Vector scale = splat_16(32768 / WEIGHT_ONE);
    Vector low = multiply_rounded_s16(dot_pairs_8(zip_low_8(a, b), weights), scale);
    Vector high = multiply_rounded_s16(dot_pairs_8(zip_high_8(a, b), weights), scale);
    return narrow_blocks_u8(low, high);
}

/* The words of a and then of b as saturated bytes. */
static inline Vector narrow_u8(Vector a, Vector b)
{
    return unzip_64(narrow_blocks_u8(a, b));
}

/* The sums of neighbouring words, a's and then b's. Words are below 32768. */
static inline Vector add_pairs_16(Vector a, Vector b)
{
    Vector ones = splat_16(1);
    return unzip_64(
        INTRINSIC(packus_epi32)(INTRINSIC(madd_epi16)(a, ones), INTRINSIC(madd_epi16)(b, ones)));
}

static inline Vector divide_32(int32_t numerator, Vector divisors)
{
    return INTRINSIC(cvttps_epi32)(
        INTRINSIC(div_ps)(INTRINSIC(set1_ps)((float)numerator), INTRINSIC(cvtepi32_ps)(divisors)));
}

/* Integer quotients. Single precision gives them exactly for a numerator below 2^24. */
static inline Vector divide_u16(int32_t numerator, Vector divisors)
{
    Vector zero = splat_16(0);
    return INTRINSIC(packus_epi32)(divide_32(numerator, INTRINSIC(unpacklo_epi16)(divisors, zero)),
                                   divide_32(numerator, INTRINSIC(unpackhi_epi16)(divisors, zero)));
}
