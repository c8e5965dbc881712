/* The vector kernels for NEON, which every AArch64 processor has. x86.h and avx2.c describe the
 * operations. A Vector is one block, and its words are little-endian. */
#include "detector/kernels/kernels.h"

#ifdef __AARCH64EL__
#include <arm_neon.h>
#include <stdbool.h>

/* Casts among these keep the bits. Vector has the type of the cascade's scores, because GCC spends
 * a move on a cast that is carried round a loop. */
typedef int16x8_t Vector;
typedef uint16x8_t U16x8;
typedef uint8x16_t U8x16;

enum { VECTOR_BYTES = sizeof(Vector), VECTOR_WORDS = VECTOR_BYTES / 2 };

#define load(from) ((Vector)vld1q_u8((const uint8_t *)(from)))
#define load_blocks(from, offset) load((from)[0] + (offset))
#define store(to, value) vst1q_u8((uint8_t *)(to), (U8x16)(value))

#define splat_16(value) vdupq_n_s16((int16_t)(value))
#define splat_32(value) ((Vector)vdupq_n_u32(value))

#define ON_BYTES(intrinsic, a, b) ((Vector)intrinsic((U8x16)(a), (U8x16)(b)))
#define ON_WORDS(intrinsic, a, b) ((Vector)intrinsic((U16x8)(a), (U16x8)(b)))

/* Sums wrap round, which the compiler may assume that signed ones do not. */
#define add_16(a, b) ON_WORDS(vaddq_u16, a, b)
#define subtract_16(a, b) ON_WORDS(vsubq_u16, a, b)

#define shift_left_16(value, bits) ((Vector)((U16x8)(value) << (uint16_t)(bits)))
#define shift_right_u16(value, bits) ((Vector)((U16x8)(value) >> (uint16_t)(bits)))
#define absolute_s16 vabsq_s16
#define min_s16 vminq_s16
#define max_s16 vmaxq_s16
#define saturating_add_s16 vqaddq_s16
#define saturating_subtract_s16 vqsubq_s16
#define saturating_subtract_u16(a, b) ON_WORDS(vqsubq_u16, a, b)
#define saturating_subtract_u8(a, b) ON_BYTES(vqsubq_u8, a, b)
#define mean_u8(a, b) ON_BYTES(vrhaddq_u8, a, b)
#define mean_u16(a, b) ON_WORDS(vrhaddq_u16, a, b)
#define multiply_rounded_s16 vqrdmulhq_s16
#define add_pairs_u8(bytes) ((Vector)vpaddlq_u8((U8x16)(bytes)))
#define add_pairs_16 vpaddq_s16
#define look_up_8(table, indices) ON_BYTES(vqtbl1q_u8, table, indices)
#define zip_low_8(a, b) ON_BYTES(vzip1q_u8, a, b)
#define zip_high_8(a, b) ON_BYTES(vzip2q_u8, a, b)

static inline Vector widen_u8(Vector bytes, int which)
{
    return which ? shift_right_u16(bytes, 8) : bytes & 0xff;
}

static inline Vector widen_s8(Vector bytes, int which)
{
    return vshrq_n_s16(which ? bytes : shift_left_16(bytes, 8), 8);
}

static inline Vector narrow_u8(Vector a, Vector b)
{
    return (Vector)vqmovun_high_s16(vqmovun_s16(a), b);
}

static inline Vector multiply_high_u16(Vector a, Vector b)
{
    uint32x4_t low = vmull_u16(vget_low_u16((U16x8)a), vget_low_u16((U16x8)b));
    uint32x4_t high = vmull_high_u16((U16x8)a, (U16x8)b);
    return ON_WORDS(vuzp2q_u16, low, high);
}

/* The first of every pair, then the second: the halves that a widening multiply takes. */
static inline Vector load_pairs(const void *from)
{
    static const U8x16 order = {0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15};
    return look_up_8(load(from), order);
}

/* The weights are not negative. */
static inline Vector dot_pairs_8(Vector pairs, Vector weights)
{
    U16x8 firsts = vmull_u8(vget_low_u8((U8x16)pairs), vget_low_u8((U8x16)weights));
    return (Vector)vmlal_high_u8(firsts, (U8x16)pairs, (U8x16)weights);
}

static inline Vector mix_u8(Vector a, Vector b, int weight)
{
    enum { WEIGHT_BITS = 6 };
    _Static_assert(1 << WEIGHT_BITS == WEIGHT_ONE, "the shift must divide by WEIGHT_ONE");
    U8x16 of_a = vdupq_n_u8((uint8_t)(WEIGHT_ONE - weight)), of_b = vdupq_n_u8((uint8_t)weight);
    U16x8 low = vmull_u8(vget_low_u8((U8x16)a), vget_low_u8(of_a));
    low = vmlal_u8(low, vget_low_u8((U8x16)b), vget_low_u8(of_b));
    U16x8 high = vmlal_high_u8(vmull_high_u8((U8x16)a, of_a), (U8x16)b, of_b);
    return (Vector)vrshrn_high_n_u16(vrshrn_n_u16(low, WEIGHT_BITS), high, WEIGHT_BITS);
}

static inline uint32x4_t divide_32(int32_t numerator, uint32x4_t divisors)
{
    return vcvtq_u32_f32(vdivq_f32(vdupq_n_f32((float)numerator), vcvtq_f32_u32(divisors)));
}

static inline Vector divide_u16(int32_t numerator, Vector divisors)
{
    uint32x4_t low = divide_32(numerator, vmovl_u16(vget_low_u16((U16x8)divisors)));
    uint32x4_t high = divide_32(numerator, vmovl_high_u16((U16x8)divisors));
    return (Vector)vqmovn_high_u32(vqmovn_u32(low), high);
}

static inline Vector choose_u8(Vector value, Vector threshold, Vector above, Vector otherwise)
{
    return vbslq_s16((U16x8)ON_BYTES(vcgtq_u8, value, threshold), above, otherwise);
}

static inline bool all_negative_s16(Vector value)
{
    return vmaxvq_s16(value) < 0;
}

#define NARROWER_KERNELS PLAIN_KERNELS
#include "detector/kernels/vector.h"

const Kernels NEON_KERNELS = VECTOR_KERNELS("neon");
#endif
