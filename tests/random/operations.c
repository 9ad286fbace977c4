/* The operations of random kernels: each as GLSL and as C. Floats are counts of quarters, so the C has only integers.
 */
#include <stdlib.h>

#include "tests/random/program.h"

static int32_t smaller(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static uint32_t reversed(uint32_t value)
{
    uint32_t result = 0;
    for (uint32_t bit = 0; bit < 32; bit++)
        result |= ((value >> bit) & 1) << (31 - bit);
    return result;
}

static uint32_t top_bit(uint32_t value)
{
    return value ? highest_bit(value) : UINT32_MAX;
}

static int32_t rounded_to_even(int32_t quarters)
{
    return (quarters + 1 + ((quarters >> 2) & 1)) & ~3;
}

static uint32_t magnitude_as_half(int32_t quarters)
{
    const uint32_t magnitude = (uint32_t)abs(quarters);
    if (magnitude == 0)
        return 0;
    const uint32_t exponent = highest_bit(magnitude);
    return (exponent + 13) << 10 | (((magnitude << 10) >> exponent) & 0x3ff);
}

static uint32_t picked(uint32_t a, uint32_t b, uint32_t index)
{
    const uint32_t items[] = { a, b, 7, 0x12345 };
    return items[index & 3];
}

#define HIGH_PRODUCT "uint high(uint a, uint b) { uint h, l; umulExtended(a, b, h, l); return h; }\n"
#define SIGNED_HIGH_PRODUCT "uint signed_high(int a, int b) { int h, l; imulExtended(a, b, h, l); return uint(h); }\n"
#define CARRY "uint carry(uint a, uint b) { uint c, s = uaddCarry(a, b, c); return s ^ (c << 9); }\n"
#define BORROW "uint borrow(uint a, uint b) { uint c, s = usubBorrow(a, b, c); return s + c; }\n"
#define ROTATE "uint rotate(uint a, uint n) { n &= 31u; return (a << n) | (a >> ((32u - n) & 31u)); }\n"
#define ROTATE_7 "uint rotate7(uint a) { return (a >> 7) | (a << 25); }\n"
#define DISTANCE "uint apart(uint a, uint b) { if (a < b) return b - a; return a - b; }\n"

/* ROW(name, weight, signature, GLSL, C, helper). In the C, x, y and z are a, b and c as signed numbers. */
/* clang-format off */
#define OPERATIONS(ROW) \
    ROW(add, 30, "uuu", "($0 + $1)", a + b, NULL) \
    ROW(exclusive_or, 20, "uuu", "($0 ^ $1)", a ^ b, NULL) \
    ROW(bitwise_and, 6, "uuu", "($0 & $1)", a & b, NULL) \
    ROW(less, 8, "buu", "($0 < $1)", a < b, NULL) \
    ROW(from_bool, 3, "ub", "uint($0)", a, NULL) \
    ROW(from_float, 3, "uf", "uint(int($0 * 4.0))", a, NULL) \
    ROW(to_bool, 10, "bu", "(($0 & 4u) != 0u)", (a & 4) != 0, NULL) \
    ROW(to_float, 10, "fu", "(float(int($0) >> 20) * 0.25)", x >> 20, NULL) \
    ROW(subtract, 16, "uuu", "($0 - $1)", a - b, NULL) \
    ROW(multiply, 12, "uuu", "($0 * $1)", a * b, NULL) \
    ROW(multiply_small, 3, "uuu", "(($0 & 0xffffffu) * ($1 >> 8))", (a & 0xffffff) * (b >> 8), NULL) \
    ROW(multiply_nearly_small, 2, "uuu", "(($0 >> 7) * ($1 & 0xffu))", (a >> 7) * (b & 0xff), NULL) \
    ROW(multiply_signed_small, 2, "uuu", "uint((int($0) >> 16) * (int($1) >> 17))", (x >> 16) * (y >> 17), NULL) \
    ROW(bitwise_or, 5, "uuu", "($0 | $1)", a | b, NULL) \
    ROW(bitwise_not, 3, "uu", "(~$0)", ~a, NULL) \
    ROW(negate, 3, "uu", "(0u - $0)", 0 - a, NULL) \
    ROW(shift_left, 6, "uuu", "($0 << ($1 & 31u))", a << (b & 31), NULL) \
    ROW(shift_right, 6, "uuu", "($0 >> ($1 & 31u))", a >> (b & 31), NULL) \
    ROW(shift_signed, 4, "uuu", "uint(int($0) >> ($1 & 31u))", x >> (b & 31), NULL) \
    ROW(rotate, 2, "uuu", "rotate($0, $1)", a << (b & 31) | a >> ((32 - b) & 31), ROTATE) \
    ROW(rotate_7, 2, "uu", "rotate7($0)", a >> 7 | a << 25, ROTATE_7) \
    ROW(minimum, 3, "uuu", "min($0, $1)", min_u32(a, b), NULL) \
    ROW(maximum, 3, "uuu", "max($0, $1)", max_u32(a, b), NULL) \
    ROW(signed_minimum, 2, "uuu", "uint(min(int($0), int($1)))", smaller(x, y), NULL) \
    ROW(signed_maximum, 2, "uuu", "uint(max(int($0), int($1)))", larger(x, y), NULL) \
    ROW(clamp, 1, "uu", "uint(clamp(int($0), -100, 100000))", smaller(larger(x, -100), 100000), NULL) \
    ROW(absolute, 1, "uu", "uint(abs(int($0) >> 1))", abs(x >> 1), NULL) \
    ROW(sign, 1, "uu", "uint(sign(int($0)))", (x > 0) - (x < 0), NULL) \
    ROW(divide, 2, "uuu", "($0 / max($1, 1u))", a / max_u32(b, 1), NULL) \
    ROW(remainder_of, 2, "uuu", "($0 % (($1 & 0xffffu) + 1u))", a % ((b & 0xffff) + 1), NULL) \
    ROW(signed_divide, 2, "uuu", "uint((int($0) >> 1) / (int($1) | 1))", (x >> 1) / (y | 1), NULL) \
    ROW(signed_divide_by_8, 1, "uu", "uint(int($0) / 8)", x / 8, NULL) \
    ROW(high, 1, "uuu", "high($0, $1)", ((uint64_t)a * b) >> 32, HIGH_PRODUCT) \
    ROW(signed_high, 1, "uuu", "signed_high(int($0), int($1))", ((int64_t)x * y) >> 32, SIGNED_HIGH_PRODUCT) \
    ROW(carry, 1, "uuu", "carry($0, $1)", (a + b) ^ (a + b < a ? 512 : 0), CARRY) \
    ROW(borrow, 1, "uuu", "borrow($0, $1)", a - b + (a < b), BORROW) \
    ROW(apart, 2, "uuu", "apart($0, $1)", a < b ? b - a : a - b, DISTANCE) \
    ROW(bit_count, 1, "uu", "uint(bitCount($0))", count_bits(a), NULL) \
    ROW(reverse, 1, "uu", "bitfieldReverse($0)", reversed(a), NULL) \
    ROW(lowest, 1, "uu", "uint(findLSB($0))", a ? lowest_bit(a) : UINT32_MAX, NULL) \
    ROW(highest, 1, "uu", "uint(findMSB($0))", top_bit(a), NULL) \
    ROW(signed_highest, 1, "uu", "uint(findMSB(int($0)))", top_bit(x < 0 ? ~a : a), NULL) \
    ROW(extract, 2, "uuuu", "bitfieldExtract($0, int($1 & 15u), int($2 % 17u))", \
        (a >> (b & 15)) & ((1u << c % 17) - 1), NULL) \
    ROW(signed_extract, 1, "uuu", "uint(bitfieldExtract(int($0), int($1 & 15u), 9))", \
        (int32_t)(a << (23 - (b & 15))) >> 23, NULL) \
    ROW(insert, 1, "uuuu", "bitfieldInsert($0, $1, int($2 & 15u), 8)", \
        (a & ~(0xffu << (c & 15))) | (b & 0xff) << (c & 15), NULL) \
    ROW(pick, 2, "uuuu", "uvec4($0, $1, 7u, 0x12345u)[$2 & 3u]", picked(a, b, c), NULL) \
    ROW(choose, 8, "ubuu", "($0 ? $1 : $2)", a ? b : c, NULL) \
    ROW(mix, 3, "uuub", "mix($0, $1, $2)", c ? b : a, NULL) \
    ROW(truncate, 2, "uf", "uint(int($0))", x / 4, NULL) \
    ROW(truncate_unsigned, 1, "uf", "uint(abs($0))", abs(x) / 4, NULL) \
    ROW(multiply_add, 4, "ufff", "uint(int($0 * $1 + $2))", (x * y + 4 * z) / 16, NULL) \
    ROW(pack_halves, 1, "uff", "(packHalf2x16(vec2($0, $1)) & 0x7fff7fffu)", \
        magnitude_as_half(x) | magnitude_as_half(y) << 16, NULL) \
    ROW(equal, 5, "buu", "(($0 & 3u) == ($1 & 3u))", (a & 3) == (b & 3), NULL) \
    ROW(unequal, 2, "buu", "($0 != $1)", a != b, NULL) \
    ROW(at_least, 4, "buu", "($0 >= $1)", a >= b, NULL) \
    ROW(signed_less, 4, "buu", "(int($0) < int($1))", x < y, NULL) \
    ROW(signed_at_most, 3, "buu", "(int($0) <= int($1))", x <= y, NULL) \
    ROW(rarely, 3, "bu", "($0 % 11u == 3u)", a % 11 == 3, NULL) \
    ROW(float_less, 2, "bff", "($0 < $1)", x < y, NULL) \
    ROW(float_at_least, 2, "bff", "($0 >= $1)", x >= y, NULL) \
    ROW(float_equal, 1, "bff", "($0 == $1)", x == y, NULL) \
    ROW(float_unequal, 1, "bff", "($0 != $1)", x != y, NULL) \
    ROW(both, 5, "bbb", "($0 && $1)", a && b, NULL) \
    ROW(either, 5, "bbb", "($0 || $1)", a || b, NULL) \
    ROW(differ, 2, "bbb", "($0 != $1)", a != b, NULL) \
    ROW(logical_not, 4, "bb", "(!$0)", !a, NULL) \
    ROW(choose_bool, 1, "bbbb", "($0 ? $1 : $2)", a ? b : c, NULL) \
    ROW(any_less, 1, "buuu", "any(lessThan(uvec2($0, $1), uvec2($2)))", a < c || b < c, NULL) \
    ROW(byte_to_float, 3, "fu", "float($0 & 255u)", (a & 255) * 4, NULL) \
    ROW(bool_to_float, 1, "fb", "float($0)", a * 4, NULL) \
    ROW(float_negate, 3, "ff", "(-$0)", -x, NULL) \
    ROW(float_absolute, 3, "ff", "abs($0)", abs(x), NULL) \
    ROW(float_minimum, 3, "fff", "min($0, $1)", smaller(x, y), NULL) \
    ROW(float_maximum, 3, "fff", "max($0, $1)", larger(x, y), NULL) \
    ROW(float_mean, 6, "fff", "(floor($0 + $1) * 0.5)", ((x + y) & ~3) / 2, NULL) \
    ROW(float_difference, 4, "fff", "clamp($0 - $1, -512.0, 512.0)", smaller(larger(x - y, -2048), 2048), NULL) \
    ROW(float_ceiling, 1, "ff", "ceil($0)", (x + 3) & ~3, NULL) \
    ROW(float_truncate, 1, "ff", "trunc($0)", x / 4 * 4, NULL) \
    ROW(float_round, 1, "ff", "roundEven($0)", rounded_to_even(x), NULL) \
    ROW(float_fraction, 1, "ff", "fract($0)", x & 3, NULL) \
    ROW(float_sign, 1, "ff", "sign($0)", 4 * ((x > 0) - (x < 0)), NULL) \
    ROW(float_step, 1, "fff", "step($0, $1)", y < x ? 0 : 4, NULL) \
    ROW(through_half, 2, "fff", "unpackHalf2x16(packHalf2x16(vec2($0, $1))).y", y, NULL) \
    ROW(choose_float, 3, "fbff", "($0 ? $1 : $2)", a ? b : c, NULL)

#define EVALUATOR(name, weight, signature, glsl, result, helper) \
    static uint32_t evaluate_##name(uint32_t a, uint32_t b, uint32_t c) \
    { \
        const int32_t x = (int32_t)a, y = (int32_t)b, z = (int32_t)c; \
        (void)x, (void)y, (void)z; \
        return (uint32_t)(result); \
    }
#define TABLE_ROW(name, weight, signature, glsl, result, helper) { signature, glsl, evaluate_##name, weight, helper },

OPERATIONS(EVALUATOR)

const struct operation operations[] = { OPERATIONS(TABLE_ROW) };
/* clang-format on */

const uint32_t operation_count = COUNT_OF(operations);
