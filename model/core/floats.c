#include "model/core/floats.h"

#include <math.h>

#define HALF_SIGN 0x8000u
#define HALF_INFINITY 0x7c00u
#define HALF_NAN 0x7e00u
#define EXPONENT_GAP ((127u - 15u) << 23)
#define LN_2 0.693147180559945309417
#define PI 3.14159265358979323846

/* Drops from 1 to 31 low bits, rounding to nearest-even. */
static uint32_t shift_rounded(uint32_t value, uint32_t shift)
{
    return (value + (1u << (shift - 1)) - 1 + ((value >> shift) & 1)) >> shift;
}

uint32_t model_half_widen(uint32_t half)
{
    const uint32_t sign = (half & HALF_SIGN) << 16, magnitude = half & (HALF_SIGN - 1);
    if (magnitude >= HALF_INFINITY)
        return sign | FLOAT_INFINITY | magnitude << 13;
    if (magnitude < 0x400)
        return sign | float_to_bits((float)magnitude * 0x1p-24f);
    return sign | ((magnitude << 13) + EXPONENT_GAP);
}

uint32_t model_half_narrow(uint32_t bits)
{
    const uint32_t sign = (bits >> 16) & HALF_SIGN, magnitude = bits & ~FLOAT_SIGN, exponent = magnitude >> 23;
    if (is_nan(bits))
        return sign | HALF_NAN;
    if (exponent > 127 - 15)
        return sign | min_u32(shift_rounded(magnitude - EXPONENT_GAP, 13), HALF_INFINITY);
    if (exponent < 127 - 25)
        return sign;
    return sign | shift_rounded((magnitude & 0x7fffff) | 0x800000, 126 - exponent);
}

uint32_t model_half_to_unsigned(uint32_t half, uint32_t fraction_bits)
{
    const uint32_t magnitude = half & (HALF_SIGN - 1), infinity = 31u << fraction_bits;
    if (magnitude > HALF_INFINITY)
        return infinity | 1;
    if (half & HALF_SIGN)
        return 0;
    return magnitude == HALF_INFINITY ? infinity : min_u32(shift_rounded(magnitude, 10 - fraction_bits), infinity - 1);
}

uint32_t model_float_to_signed(float value)
{
    if (value >= 0x1p31f)
        return INT32_MAX;
    if (value > -0x1p31f)
        return (uint32_t)(int32_t)value;
    return isnan(value) ? 0 : FLOAT_SIGN;
}

uint32_t model_float_to_unsigned(float value)
{
    if (value >= 0x1p32f)
        return UINT32_MAX;
    return value > 0 ? (uint32_t)value : 0;
}

static uint32_t normalise(uint32_t bits, uint32_t lowest, uint32_t scale)
{
    const float clamped = is_nan(bits) ? 0 : bits_to_float(float_min(float_max(bits, lowest), FLOAT_ONE));
    return model_float_to_signed(rintf(clamped * (float)scale));
}

uint32_t model_float_to_unorm(uint32_t bits, uint32_t width)
{
    return normalise(bits, 0, (1u << width) - 1);
}

uint32_t model_float_to_snorm(uint32_t bits, uint32_t width)
{
    return normalise(bits, FLOAT_SIGN | FLOAT_ONE, (1u << (width - 1)) - 1) & ((1u << width) - 1);
}

/* The coefficients run from the highest power down. */
static double polynomial(const double *coefficients, size_t count, double x)
{
    double sum = coefficients[0];
    for (size_t i = 1; i < count; i++)
        sum = sum * x + coefficients[i];
    return sum;
}

uint32_t model_sfu_rsqrt(uint32_t bits)
{
    return float_result((float)(1 / sqrt((double)bits_to_float(bits))));
}

uint32_t model_sfu_exp2(uint32_t bits)
{
    static const double series[] = { 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040, 1. / 720, 1. / 120,
                                     1. / 24,      1. / 6,      1. / 2,     1,         1 };
    const float x = bits_to_float(bits);
    if (is_nan(bits))
        return FLOAT_NAN;
    if (x >= 128 || x < -160)
        return x > 0 ? FLOAT_INFINITY : 0;
    const int whole = (int)(x + 200.5f) - 200;
    const double half_scale = (double)bits_to_float((uint32_t)(127 + whole / 2) << 23);
    const double scale = half_scale * (double)bits_to_float((uint32_t)(127 + whole - whole / 2) << 23);
    return float_to_bits((float)(polynomial(series, COUNT_OF(series), ((double)x - whole) * LN_2) * scale));
}

uint32_t model_sfu_log2(uint32_t bits)
{
    static const double series[] = { 1. / 15, 1. / 13, 1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3, 1 };
    if ((bits & ~FLOAT_SIGN) == 0)
        return FLOAT_SIGN | FLOAT_INFINITY;
    if (bits >= FLOAT_INFINITY)
        return bits == FLOAT_INFINITY ? bits : FLOAT_NAN;
    int exponent;
    double fraction = frexp((double)bits_to_float(bits), &exponent);
    if (fraction < 0.7071) {
        fraction *= 2;
        exponent--;
    }
    const double ratio = (fraction - 1) / (fraction + 1); /* ln x = 2 artanh ratio */
    return float_to_bits((float)(exponent + 2 / LN_2 * ratio * polynomial(series, COUNT_OF(series), ratio * ratio)));
}

uint32_t model_sfu_sin_pi(uint32_t bits)
{
    static const double series[] = { -1. / 1307674368000, 1. / 6227020800, -1. / 39916800, 1. / 362880,
                                     -1. / 5040,          1. / 120,        -1. / 6,        1 };
    const float turns = bits_to_float(bits);
    if (is_nan(bits))
        return FLOAT_NAN;
    if (fabsf(turns) >= 0.5f)
        return (bits & FLOAT_SIGN) | FLOAT_ONE;
    const double x = PI * (double)turns;
    return float_to_bits((float)(x * polynomial(series, COUNT_OF(series), x * x)));
}
