/* The QPU's float formats and special functions, on bit patterns. Every CPU gives the same bits: they come from
 * IEEE arithmetic alone, and all NaNs that arithmetic makes are the same one. */
#ifndef MODEL_CORE_FLOATS_H
#define MODEL_CORE_FLOATS_H

#include "base/common.h"

#define FLOAT_SIGN 0x80000000u
#define FLOAT_INFINITY 0x7f800000u
#define FLOAT_NAN 0x7fc00000u
#define FLOAT_ONE 0x3f800000u

static inline bool is_nan(uint32_t bits)
{
    return (int32_t)(bits & ~FLOAT_SIGN) > (int32_t)FLOAT_INFINITY;
}

static inline bool is_denormal(uint32_t bits)
{
    return (bits & FLOAT_INFINITY) == 0 && (bits & ~FLOAT_SIGN) != 0;
}

static inline uint32_t float_result(float value)
{
    const uint32_t bits = float_to_bits(value);
    return is_nan(bits) ? FLOAT_NAN : bits;
}

/* A key whose signed order is that of the floats, with -0 below +0. */
static inline int32_t float_order(uint32_t bits)
{
    return (int32_t)(bits ^ ((uint32_t)((int32_t)bits >> 31) >> 1));
}

/* With one NaN input, the other input. */
static inline uint32_t float_min(uint32_t a, uint32_t b)
{
    return is_nan(a) || (!is_nan(b) && float_order(b) < float_order(a)) ? b : a;
}

static inline uint32_t float_max(uint32_t a, uint32_t b)
{
    return is_nan(a) || (!is_nan(b) && float_order(b) > float_order(a)) ? b : a;
}

/* Between binary32 and the binary16 in the low half of a word. Narrowing rounds to nearest-even. */
uint32_t model_half_widen(uint32_t half);
uint32_t model_half_narrow(uint32_t bits);

/* A binary16 as an unsigned float with that many bits of fraction. */
uint32_t model_half_to_unsigned(uint32_t half, uint32_t fraction_bits);

/* Toward zero, saturating; 0 for a NaN. */
uint32_t model_float_to_signed(float value);
uint32_t model_float_to_unsigned(float value);

/* Normalised integers of `width` bits. */
uint32_t model_float_to_unorm(uint32_t bits, uint32_t width);
uint32_t model_float_to_snorm(uint32_t bits, uint32_t width);

/* Worked out in double precision and then rounded. */
uint32_t model_sfu_rsqrt(uint32_t bits);
uint32_t model_sfu_exp2(uint32_t bits);
uint32_t model_sfu_log2(uint32_t bits);
uint32_t model_sfu_sin_pi(uint32_t bits);

#endif
