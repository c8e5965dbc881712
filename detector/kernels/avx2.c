/* The vector kernels for AVX2. The Makefile enables the instruction set for this file alone. */
#include "detector/kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <stdbool.h>

typedef __m256i Vector;
#define INTRINSIC(name) _mm256_##name

static inline Vector load(const void *from)
{
    return _mm256_loadu_si256(from);
}

static inline void store(void *to, Vector value)
{
    _mm256_storeu_si256(to, value);
}

/* One block from each address. */
static inline Vector load_blocks(const uint8_t *const from[], ptrdiff_t offset)
{
    return _mm256_loadu2_m128i((const void *)(from[1] + offset), (const void *)(from[0] + offset));
}

/* The even 64-bit elements, then the odd ones. */
static inline Vector unzip_64(Vector value)
{
    return _mm256_permute4x64_epi64(value, _MM_SHUFFLE(3, 1, 2, 0));
}

/* value > threshold ? above : otherwise */
static inline Vector choose_u8(Vector value, Vector threshold, Vector above, Vector otherwise)
{
    Vector within = _mm256_cmpeq_epi8(_mm256_min_epu8(value, threshold), value);
    return _mm256_blendv_epi8(above, otherwise, within);
}

static inline bool all_negative_s16(Vector value)
{
    return _mm256_testc_si256(value, _mm256_set1_epi16(INT16_MIN));
}

#include "detector/kernels/x86.h"

#define NARROWER_KERNELS PLAIN_KERNELS
#include "detector/kernels/vector.h"

const Kernels AVX2_KERNELS = VECTOR_KERNELS("avx2");
#endif
