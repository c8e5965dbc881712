/* The vector kernels for AVX-512 (F and BW). The Makefile enables the instruction set for this file
 * alone. avx2.c describes the operations. */
#include "detector/kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <stdbool.h>

typedef __m512i Vector;
#define INTRINSIC(name) _mm512_##name

static inline Vector load(const void *from)
{
    return _mm512_loadu_si512(from);
}

static inline void store(void *to, Vector value)
{
    _mm512_storeu_si512(to, value);
}

static inline Vector load_blocks(const uint8_t *const from[], ptrdiff_t offset)
{
    Vector blocks = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(from[0] + offset)));
    blocks = _mm512_inserti32x4(blocks, _mm_loadu_si128((const void *)(from[1] + offset)), 1);
    blocks = _mm512_inserti32x4(blocks, _mm_loadu_si128((const void *)(from[2] + offset)), 2);
    return _mm512_inserti32x4(blocks, _mm_loadu_si128((const void *)(from[3] + offset)), 3);
}

static inline Vector unzip_64(Vector value)
{
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), value);
}

static inline Vector choose_u8(Vector value, Vector threshold, Vector above, Vector otherwise)
{
    return _mm512_mask_blend_epi8(_mm512_cmpgt_epu8_mask(value, threshold), otherwise, above);
}

static inline bool all_negative_s16(Vector value)
{
    return _mm512_movepi16_mask(value) == UINT32_MAX;
}

#include "detector/kernels/x86.h"

#define NARROWER_KERNELS AVX2_KERNELS /* one strip of an octave is narrower than a vector */
#include "detector/kernels/vector.h"

const Kernels AVX512_KERNELS = VECTOR_KERNELS("avx512");
#endif
