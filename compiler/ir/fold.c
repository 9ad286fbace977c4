/* Only correctly rounded operations of the C library are used; the special functions are series. */
#include "compiler/ir/fold.h"

#include <math.h>

#define SIGN_BIT 0x80000000u
#define QUIET_NAN 0x7fc00000u
#define LN_2 0.6931471805599453
#define PI 3.141592653589793

enum {
    SERIES_TERMS = 24
};

static uint32_t float_result(float value)
{
    return isnan(value) ? QUIET_NAN : float_to_bits(value);
}

static uint32_t to_half(float value)
{
    const uint32_t sign = float_to_bits(value) >> 16 & 0x8000;
    const float size = fabsf(value);
    if (isnan(value))
        return 0x7e00;
    if (size >= 65520.0f)
        return sign | 0x7c00;
    if (size < 0x1p-14f)
        return sign | (uint32_t)rintf(size * 0x1p24f);
    const uint32_t rebiased = float_to_bits(size) - (112u << 23);
    return sign | (rebiased + 0xfff + (rebiased >> 13 & 1)) >> 13;
}

static uint32_t from_half(uint32_t half)
{
    const uint32_t sign = (half & 0x8000) << 16, size = half & 0x7fff;
    if (size >= 0x7c00)
        return size == 0x7c00 ? sign | 0x7f800000 : QUIET_NAN;
    return sign | (size < 0x400 ? float_to_bits((float)size * 0x1p-24f) : (size << 13) + (112u << 23));
}

static uint32_t to_signed(float value)
{
    if (isnan(value))
        return 0;
    return value >= 0x1p31f ? INT32_MAX : value <= -0x1p31f ? SIGN_BIT : (uint32_t)(int32_t)value;
}

static float power_of_two(float value)
{
    if (!(fabsf(value) < 200))
        return value < 0 ? 0 : value * INFINITY;
    const float whole = rintf(value);
    const double rest = ((double)value - whole) * LN_2;
    double sum = 1;
    for (int term = SERIES_TERMS; term > 0; term--)
        sum = 1 + sum * rest / term;
    return (float)ldexp(sum, (int)whole);
}

static float logarithm(float value)
{
    if (!(value > 0) || isinf(value))
        return value == 0 ? -INFINITY : value < 0 ? NAN : value;
    int exponent;
    double fraction = frexp(value, &exponent);
    if (fraction < 0.7) {
        fraction *= 2;
        exponent--;
    }
    const double ratio = (fraction - 1) / (fraction + 1);
    double sum = 0;
    for (int term = SERIES_TERMS + 1; term > 0; term -= 2)
        sum = 1.0 / term + sum * ratio * ratio;
    return (float)(exponent + 2 * ratio * sum / LN_2);
}

static float sine_of_half_turns(float value)
{
    const double angle = PI * (value > 0.5f ? 0.5f : value < -0.5f ? -0.5f : value);
    double sum = 1;
    for (int term = SERIES_TERMS; term > 0; term -= 2)
        sum = 1 - sum * angle * angle / (term * (term + 1));
    return (float)(angle * sum);
}

static uint32_t float_extreme(uint32_t a, uint32_t b, bool least)
{
    const float x = bits_to_float(a), y = bits_to_float(b);
    if (isnan(x) || isnan(y))
        return float_result(isnan(x) ? y : x);
    if (x == y)
        return least ? a | b : a & b;
    return (x < y) == least ? a : b;
}

static uint32_t fold_float(enum ir_op op, uint32_t a, uint32_t b)
{
    const float x = bits_to_float(a), y = bits_to_float(b);
    switch (op) {
    case IR_FLOAT_EQUAL:
        return x == y;
    case IR_FLOAT_LESS:
        return x < y;
    case IR_FLOAT_LESS_EQUAL:
        return x <= y;
    case IR_FLOAT_ADD:
        return float_result(x + y);
    case IR_FLOAT_SUBTRACT:
        return float_result(x - y);
    case IR_FLOAT_MULTIPLY:
        return float_result(x * y);
    case IR_FLOAT_MIN:
    case IR_FLOAT_MAX:
        return float_extreme(a, b, op == IR_FLOAT_MIN);
    case IR_FLOAT_NEGATE:
        return a ^ SIGN_BIT;
    case IR_FLOAT_ABSOLUTE:
        return a & ~SIGN_BIT;
    case IR_FLOAT_ROUND:
        return float_result(rintf(x));
    case IR_FLOAT_TRUNCATE:
        return float_result(truncf(x));
    case IR_FLOAT_FLOOR:
        return float_result(floorf(x));
    case IR_FLOAT_CEILING:
        return float_result(ceilf(x));
    case IR_FLOAT_TO_SIGNED:
        return to_signed(x);
    case IR_FLOAT_TO_UNSIGNED:
        return x >= 0x1p32f ? UINT32_MAX : x > 0 ? (uint32_t)x : 0;
    case IR_FLOAT_TO_SIGNED_NEAREST:
        return to_signed(rintf(x));
    case IR_SIGNED_TO_FLOAT:
        return float_to_bits((float)(int32_t)a);
    case IR_UNSIGNED_TO_FLOAT:
        return float_to_bits((float)a);
    case IR_PACK_HALVES:
        return to_half(x) | to_half(y) << 16;
    case IR_UNPACK_LOW_HALF:
        return from_half(a);
    case IR_UNPACK_HIGH_HALF:
        return from_half(a >> 16);
    case IR_RECIPROCAL:
        return float_result(1 / x);
    case IR_RECIPROCAL_ROOT:
        return float_result((float)(1 / sqrt(x)));
    case IR_EXP2:
        return float_result(power_of_two(x));
    case IR_LOG2:
        return float_result(logarithm(x));
    default:
        return float_result(sine_of_half_turns(x));
    }
}

uint32_t ir_fold(enum ir_op op, uint32_t a, uint32_t b, uint32_t c)
{
    const int64_t signed_a = (int32_t)a, signed_b = (int32_t)b;
    const uint32_t count = b & 31;
    switch (op) {
    case IR_ADD:
        return a + b;
    case IR_SUBTRACT:
        return a - b;
    case IR_MULTIPLY:
        return a * b;
    case IR_MULTIPLY_24:
        return (a & 0xffffff) * (b & 0xffffff);
    case IR_AND:
        return a & b;
    case IR_OR:
        return a | b;
    case IR_XOR:
        return a ^ b;
    case IR_SHIFT_LEFT:
        return a << count;
    case IR_SHIFT_RIGHT:
        return a >> count;
    case IR_SHIFT_RIGHT_SIGNED:
        return (uint32_t)((uint64_t)signed_a >> count);
    case IR_ROTATE_RIGHT:
        return a >> count | a << (-count & 31);
    case IR_MIN_SIGNED:
        return signed_a < signed_b ? a : b;
    case IR_MAX_SIGNED:
        return signed_a < signed_b ? b : a;
    case IR_MIN_UNSIGNED:
        return min_u32(a, b);
    case IR_MAX_UNSIGNED:
        return max_u32(a, b);
    case IR_LEADING_ZEROS:
        return a ? 31 - highest_bit(a) : 32;
    case IR_MULTIPLY_HIGH:
        return (uint32_t)((uint64_t)a * b >> 32);
    case IR_MULTIPLY_HIGH_SIGNED:
        return (uint32_t)((uint64_t)(signed_a * signed_b) >> 32);
    case IR_DIVIDE:
        return b ? a / b : 0;
    case IR_REMAINDER:
        return b ? a % b : 0;
    case IR_DIVIDE_SIGNED:
        return b ? (uint32_t)(signed_a / signed_b) : 0;
    case IR_REMAINDER_SIGNED:
        return b ? (uint32_t)(signed_a % signed_b) : 0;
    case IR_EQUAL:
        return a == b;
    case IR_LESS_SIGNED:
        return signed_a < signed_b;
    case IR_LESS_UNSIGNED:
        return a < b;
    case IR_SELECT:
        return a ? b : c;
    default:
        return fold_float(op, a, b);
    }
}
