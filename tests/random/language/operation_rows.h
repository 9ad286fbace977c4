/* The operations of random kernels, each as GLSL and as C.
 *
 * ROW(name, weight, signature, GLSL, C, helper). In the C, a, b and c are the operands, and x, y and z the same as
 * signed numbers. Floats are counts of quarters, so the C has only integers. An operation of weight 0 is used only
 * where the generator places it. */
#ifndef TESTS_RANDOM_LANGUAGE_OPERATION_ROWS_H
#define TESTS_RANDOM_LANGUAGE_OPERATION_ROWS_H

#define HIGH_PRODUCT "uint high(uint a, uint b) { uint h, l; umulExtended(a, b, h, l); return h; }\n"
#define SIGNED_HIGH_PRODUCT "uint signed_high(int a, int b) { int h, l; imulExtended(a, b, h, l); return uint(h); }\n"
#define CARRY "uint carry(uint a, uint b) { uint c, s = uaddCarry(a, b, c); return s ^ (c << 9); }\n"
#define BORROW "uint borrow(uint a, uint b) { uint c, s = usubBorrow(a, b, c); return s + c; }\n"
#define ROTATE "uint rotate(uint a, uint n) { n &= 31u; return (a << n) | (a >> ((32u - n) & 31u)); }\n"
#define ROTATE_7 "uint rotate7(uint a) { return (a >> 7) | (a << 25); }\n"
#define DISTANCE "uint apart(uint a, uint b) { if (a < b) return b - a; return a - b; }\n"

#define PRECISE_SUM                                                                                                    \
    "float precise_sum(float a, float b) { precise float r = -(-a * 0.5 + 0.0) - -b * 0.5; return r; }\n"
#define PRECISE_LEAST "float precise_least(float a, float b) { precise float r = (a < b ? a : b) * 1.0; return r; }\n"
#define PRECISE_FACTORS "float factors(float a, float b) { precise float r = a * b + 2.0 * b + a * 0.0; return r; }\n"

/* clang-format off */
#define PLAIN_OPERATIONS(ROW) \
    ROW(ADD, 30, "uuu", "($0 + $1)", a + b, NULL) \
    ROW(EXCLUSIVE_OR, 20, "uuu", "($0 ^ $1)", a ^ b, NULL) \
    ROW(BITWISE_AND, 6, "uuu", "($0 & $1)", a & b, NULL) \
    ROW(LESS, 8, "buu", "($0 < $1)", a < b, NULL) \
    ROW(FROM_BOOL, 3, "ub", "uint($0)", a, NULL) \
    ROW(FROM_FLOAT, 3, "uf", "uint(int($0 * 4.0))", a, NULL) \
    ROW(TO_BOOL, 10, "bu", "(($0 & 4u) != 0u)", (a & 4) != 0, NULL) \
    ROW(TO_FLOAT, 10, "fu", "(float(int($0) >> 20) * 0.25)", x >> 20, NULL) \
    ROW(SUBTRACT, 16, "uuu", "($0 - $1)", a - b, NULL) \
    ROW(MULTIPLY, 12, "uuu", "($0 * $1)", a * b, NULL) \
    ROW(MULTIPLY_SMALL, 3, "uuu", "(($0 & 0xffffffu) * ($1 >> 8))", (a & 0xffffff) * (b >> 8), NULL) \
    ROW(MULTIPLY_NEARLY_SMALL, 2, "uuu", "(($0 >> 7) * ($1 & 0xffu))", (a >> 7) * (b & 0xff), NULL) \
    ROW(MULTIPLY_SIGNED_SMALL, 2, "uuu", "uint((int($0) >> 16) * (int($1) >> 17))", (x >> 16) * (y >> 17), NULL) \
    ROW(BITWISE_OR, 5, "uuu", "($0 | $1)", a | b, NULL) \
    ROW(BITWISE_NOT, 3, "uu", "(~$0)", ~a, NULL) \
    ROW(NEGATE, 3, "uu", "(0u - $0)", 0 - a, NULL) \
    ROW(SHIFT_LEFT, 6, "uuu", "($0 << ($1 & 31u))", a << (b & 31), NULL) \
    ROW(SHIFT_RIGHT, 6, "uuu", "($0 >> ($1 & 31u))", a >> (b & 31), NULL) \
    ROW(SHIFT_SIGNED, 4, "uuu", "uint(int($0) >> ($1 & 31u))", x >> (b & 31), NULL) \
    ROW(ROTATE, 2, "uuu", "rotate($0, $1)", a << (b & 31) | a >> ((32 - b) & 31), ROTATE) \
    ROW(ROTATE_7, 2, "uu", "rotate7($0)", a >> 7 | a << 25, ROTATE_7) \
    ROW(MINIMUM, 3, "uuu", "min($0, $1)", min_u32(a, b), NULL) \
    ROW(MAXIMUM, 3, "uuu", "max($0, $1)", max_u32(a, b), NULL) \
    ROW(SIGNED_MINIMUM, 2, "uuu", "uint(min(int($0), int($1)))", smaller(x, y), NULL) \
    ROW(SIGNED_MAXIMUM, 2, "uuu", "uint(max(int($0), int($1)))", larger(x, y), NULL) \
    ROW(CLAMP, 1, "uu", "uint(clamp(int($0), -100, 100000))", smaller(larger(x, -100), 100000), NULL) \
    ROW(ABSOLUTE, 1, "uu", "uint(abs(int($0) >> 1))", abs(x >> 1), NULL) \
    ROW(SIGN, 1, "uu", "uint(sign(int($0)))", (x > 0) - (x < 0), NULL) \
    ROW(DIVIDE, 2, "uuu", "($0 / max($1, 1u))", a / max_u32(b, 1), NULL) \
    ROW(REMAINDER_OF, 2, "uuu", "($0 % (($1 & 0xffffu) + 1u))", a % ((b & 0xffff) + 1), NULL) \
    ROW(SIGNED_DIVIDE, 2, "uuu", "uint((int($0) >> 1) / (int($1) | 1))", (x >> 1) / (y | 1), NULL) \
    ROW(SIGNED_DIVIDE_BY_8, 1, "uu", "uint(int($0) / 8)", x / 8, NULL) \
    ROW(HIGH, 1, "uuu", "high($0, $1)", ((uint64_t)a * b) >> 32, HIGH_PRODUCT) \
    ROW(SIGNED_HIGH, 1, "uuu", "signed_high(int($0), int($1))", ((int64_t)x * y) >> 32, SIGNED_HIGH_PRODUCT) \
    ROW(CARRY, 1, "uuu", "carry($0, $1)", (a + b) ^ (a + b < a ? 512 : 0), CARRY) \
    ROW(BORROW, 1, "uuu", "borrow($0, $1)", a - b + (a < b), BORROW) \
    ROW(APART, 2, "uuu", "apart($0, $1)", a < b ? b - a : a - b, DISTANCE) \
    ROW(BIT_COUNT, 1, "uu", "uint(bitCount($0))", count_bits(a), NULL) \
    ROW(REVERSE, 1, "uu", "bitfieldReverse($0)", reversed(a), NULL) \
    ROW(LOWEST, 1, "uu", "uint(findLSB($0))", a ? lowest_bit(a) : UINT32_MAX, NULL) \
    ROW(HIGHEST, 1, "uu", "uint(findMSB($0))", top_bit(a), NULL) \
    ROW(SIGNED_HIGHEST, 1, "uu", "uint(findMSB(int($0)))", top_bit(x < 0 ? ~a : a), NULL) \
    ROW(EXTRACT, 2, "uuuu", "bitfieldExtract($0, int($1 & 15u), int($2 % 17u))", \
        (a >> (b & 15)) & ((1u << c % 17) - 1), NULL) \
    ROW(SIGNED_EXTRACT, 1, "uuu", "uint(bitfieldExtract(int($0), int($1 & 15u), 9))", \
        (int32_t)(a << (23 - (b & 15))) >> 23, NULL) \
    ROW(INSERT, 1, "uuuu", "bitfieldInsert($0, $1, int($2 & 15u), 8)", \
        (a & ~(0xffu << (c & 15))) | (b & 0xff) << (c & 15), NULL) \
    ROW(PICK, 2, "uuuu", "uvec4($0, $1, 7u, 0x12345u)[$2 & 3u]", picked(a, b, c), NULL) \
    ROW(CHOOSE, 8, "ubuu", "($0 ? $1 : $2)", a ? b : c, NULL) \
    ROW(MIX, 3, "uuub", "mix($0, $1, $2)", c ? b : a, NULL) \
    ROW(TRUNCATE, 2, "uf", "uint(int($0))", x / 4, NULL) \
    ROW(TRUNCATE_UNSIGNED, 1, "uf", "uint(abs($0))", abs(x) / 4, NULL) \
    ROW(MULTIPLY_ADD, 4, "ufff", "uint(int($0 * $1 + $2))", (x * y + 4 * z) / 16, NULL) \
    ROW(PACK_HALVES, 1, "uff", "(packHalf2x16(vec2($0, $1)) & 0x7fff7fffu)", \
        magnitude_as_half(x) | magnitude_as_half(y) << 16, NULL) \
    ROW(EQUAL, 5, "buu", "(($0 & 3u) == ($1 & 3u))", (a & 3) == (b & 3), NULL) \
    ROW(UNEQUAL, 2, "buu", "($0 != $1)", a != b, NULL) \
    ROW(AT_LEAST, 4, "buu", "($0 >= $1)", a >= b, NULL) \
    ROW(SIGNED_LESS, 4, "buu", "(int($0) < int($1))", x < y, NULL) \
    ROW(SIGNED_AT_MOST, 3, "buu", "(int($0) <= int($1))", x <= y, NULL) \
    ROW(RARELY, 3, "bu", "($0 % 11u == 3u)", a % 11 == 3, NULL) \
    ROW(FLOAT_LESS, 2, "bff", "($0 < $1)", x < y, NULL) \
    ROW(FLOAT_AT_LEAST, 2, "bff", "($0 >= $1)", x >= y, NULL) \
    ROW(FLOAT_EQUAL, 1, "bff", "($0 == $1)", x == y, NULL) \
    ROW(FLOAT_UNEQUAL, 1, "bff", "($0 != $1)", x != y, NULL) \
    ROW(BOTH, 5, "bbb", "($0 && $1)", a && b, NULL) \
    ROW(EITHER, 5, "bbb", "($0 || $1)", a || b, NULL) \
    ROW(DIFFER, 2, "bbb", "($0 != $1)", a != b, NULL) \
    ROW(LOGICAL_NOT, 4, "bb", "(!$0)", !a, NULL) \
    ROW(CHOOSE_BOOL, 1, "bbbb", "($0 ? $1 : $2)", a ? b : c, NULL) \
    ROW(ANY_LESS, 1, "buuu", "any(lessThan(uvec2($0, $1), uvec2($2)))", a < c || b < c, NULL) \
    ROW(BYTE_TO_FLOAT, 3, "fu", "float($0 & 255u)", (a & 255) * 4, NULL) \
    ROW(BOOL_TO_FLOAT, 1, "fb", "float($0)", a * 4, NULL) \
    ROW(FLOAT_NEGATE, 3, "ff", "(-$0)", -x, NULL) \
    ROW(FLOAT_ABSOLUTE, 3, "ff", "abs($0)", abs(x), NULL) \
    ROW(FLOAT_MINIMUM, 3, "fff", "min($0, $1)", smaller(x, y), NULL) \
    ROW(FLOAT_MAXIMUM, 3, "fff", "max($0, $1)", larger(x, y), NULL) \
    ROW(FLOAT_MEAN, 6, "fff", "(floor($0 + $1) * 0.5)", ((x + y) & ~3) / 2, NULL) \
    ROW(FLOAT_DIFFERENCE, 4, "fff", "clamp($0 - $1, -512.0, 512.0)", smaller(larger(x - y, -2048), 2048), NULL) \
    ROW(FLOAT_CEILING, 1, "ff", "ceil($0)", (x + 3) & ~3, NULL) \
    ROW(FLOAT_TRUNCATE, 1, "ff", "trunc($0)", x / 4 * 4, NULL) \
    ROW(FLOAT_ROUND, 1, "ff", "roundEven($0)", rounded_to_even(x), NULL) \
    ROW(FLOAT_FRACTION, 1, "ff", "fract($0)", x & 3, NULL) \
    ROW(FLOAT_SIGN, 1, "ff", "sign($0)", 4 * ((x > 0) - (x < 0)), NULL) \
    ROW(FLOAT_STEP, 1, "fff", "step($0, $1)", y < x ? 0 : 4, NULL) \
    ROW(THROUGH_HALF, 2, "fff", "unpackHalf2x16(packHalf2x16(vec2($0, $1))).y", y, NULL) \
    ROW(CHOOSE_FLOAT, 3, "fbff", "($0 ? $1 : $2)", a ? b : c, NULL) \
    ROW(FLOAT_ADD, 0, "fff", "($0 + $1)", x + y, NULL) \
    ROW(AT_MOST, 2, "buu", "($0 <= $1)", a <= b, NULL) \
    ROW(SAME, 1, "buu", "($0 == $1)", a == b, NULL) \
    ROW(POWER_OF_TWO, 1, "uu", "uint(exp2(float($0 & 15u)) + 0.5)", 1u << (a & 15), NULL) \
    ROW(LOGARITHM, 1, "uu", "uint(log2(float(1u << ($0 & 31u))) + 0.5)", a & 31, NULL) \
    ROW(ROOT, 1, "uu", "uint(sqrt(float((($0 & 63u) + 1u) * (($0 & 63u) + 1u))) + 0.5)", (a & 63) + 1, NULL) \
    ROW(SINE, 1, "uu", "uint(sin(float($0 & 3u) * 1.5707963) + 1.5)", 1 + ((a & 3) == 1) - ((a & 3) == 3), NULL) \
    ROW(QUOTIENT, 1, "ufu", "uint(int(roundEven(4.0 * $0 * float($1 % 9u + 1u) / float($1 % 9u + 1u))))", x, NULL) \
    ROW(RECIPROCALS, 1, "uf", "uint(int(roundEven(4.0 / (1.0 / -(abs($0) + 1.0)))))", -(abs(x) + 4), NULL) \
    ROW(PRECISE_MEAN, 1, "uff", "uint(int(precise_sum($0, $1) * 8.0))", x + y, PRECISE_SUM) \
    ROW(PRECISE_MINIMUM, 1, "fff", "precise_least($0, $1)", smaller(x, y), PRECISE_LEAST) \
    ROW(PRECISE_PRODUCTS, 1, "uff", "uint(int(factors($0, $1) * 16.0))", (x + 8) * y, PRECISE_FACTORS)

/* Expressions in which operands recur, or constants meet, as the algebraic rules want them. Chance seldom makes these. */
#define IDIOMS(ROW) \
    ROW(BIT_CHOICE, 1, "uuuu", "(($0 & $1) | (~$0 & $2))", (a & b) | (~a & c), NULL) \
    ROW(MAJORITY, 1, "uuuu", "(($0 & $1) ^ ($0 & $2) ^ ($1 & $2))", (a & b) ^ (a & c) ^ (b & c), NULL) \
    ROW(DISTRIBUTED, 1, "uuuu", "(($0 & $1) | ($2 & $0))", a & (b | c), NULL) \
    ROW(ROTATE_BY_COMPLEMENT, 1, "uuu", "(($0 >> ($1 & 31u)) | ($0 << ((32u - $1) & 31u)))", \
        a >> (b & 31) | a << ((32 - b) & 31), NULL) \
    ROW(ROTATE_BY_NEGATION, 1, "uuu", "(($0 << ($1 & 31u)) | ($0 >> ((0u - $1) & 31u)))", \
        a << (b & 31) | a >> ((32 - b) & 31), NULL) \
    ROW(SHIFTS_THAT_OVERLAP, 1, "uuu", "(($0 << ($1 & 31u)) ^ ($0 >> ((32u - $1) & 31u)))", \
        a << (b & 31) ^ a >> ((32 - b) & 31), NULL) \
    ROW(FIELDS_REJOINED, 1, "uu", "(($0 & 0xffffff00u) + ($0 & 255u))", a, NULL) \
    ROW(FIELD_TAKEN_OFF, 1, "uu", "($0 - ($0 & 0xf0u))", a & ~0xf0u, NULL) \
    ROW(SUM_UNDONE, 1, "uuu", "($0 - ($0 + $1))", 0 - b, NULL) \
    ROW(DIFFERENCE_UNDONE, 1, "uuu", "($0 - ($0 - $1))", b, NULL) \
    ROW(NEIGHBOURS, 1, "uu", "(($0 + 9u) - ($0 + 2u))", 7, NULL) \
    ROW(DIVIDE_BY_SHIFT, 1, "uuu", "($0 / (1u << ($1 & 31u)) + $0 % (1u << ($1 & 31u)))", \
        (a >> (b & 31)) + (a & ((1u << (b & 31)) - 1)), NULL) \
    ROW(MULTIPLE_DIVIDED, 1, "uu", "(($0 >> 9) * 12u / 3u + ($0 >> 9) * 12u % 6u)", (a >> 9) * 4, NULL) \
    ROW(DIVIDE_SMALL, 1, "uuu", "(($0 >> 14) / (($1 & 255u) + 1u))", (a >> 14) / ((b & 255) + 1), NULL) \
    ROW(DIVIDE_BY_7, 1, "uuu", "(($0 >> ($1 & 31u)) / 7u)", (a >> (b & 31)) / 7, NULL) \
    ROW(WIDE_REMAINDER, 1, "uuu", "($0 % ($1 | 1u))", a % (b | 1), NULL) \
    /* The SPIR-V optimiser folds this wrongly where the remainder plus the divisor overflows. */ \
    ROW(SIGNED_REMAINDER, 1, "uuu", "uint(int($0 >> 1) % int(($1 >> 2) | 1u))", (a >> 1) % (b >> 2 | 1), NULL) \
    ROW(SCALED_ROW, 2, "uuu", "((($0 & 0xfffu) + 3u) * ($1 & 0xffu) * 4u)", ((a & 0xfff) + 3) * (b & 0xff) * 4, NULL) \
    ROW(SHIFT_AND_BACK, 1, "uu", "((($0 << 4) >> 2 << 6) + (($0 << 6) >> 4 << 2))", \
        ((a << 4) >> 2 << 6) + ((a << 6) >> 4 << 2), NULL) \
    ROW(SMALL_SHIFTED, 1, "uu", "(((($0 & 255u) << 8) >> 3) + ((($0 & 255u) << 2) >> 5))", \
        ((a & 255) << 5) + ((a & 255) >> 3), NULL) \
    ROW(CARRY_FREE_SHIFT, 1, "uu", "(((($0 & 0xff0u) + 0x41u) >> 4) + ((($0 & 255u) + 64u) >> 3))", \
        (((a & 0xff0) + 0x41) >> 4) + (((a & 255) + 64) >> 3), NULL) \
    ROW(EXTREMES, 1, "uuu", "(min(min($0, $1), $1) + max($1, max($0, $1)))", a + b, NULL) \
    ROW(BOUNDS, 1, "uu", "(min(min($0, 900u), 70u) + uint(max(int($0 >> 1), -5) + min(int($0 >> 1), -5)))", \
        min_u32(a, 70) + (a >> 1) - 5, NULL) \
    ROW(CHOOSE_LESS, 1, "uuu", "($0 < $1 ? $0 : $1)", min_u32(a, b), NULL) \
    ROW(CHOOSE_GREATER, 1, "uuu", "(int($0) < int($1) ? $1 : $0)", larger(x, y), NULL) \
    ROW(CHOOSE_EQUAL, 1, "uuu", "($0 == $1 ? $0 : $1)", b, NULL) \
    ROW(CHOOSE_FLOAT_LESS, 1, "fff", "($0 <= $1 ? $1 : $0)", larger(x, y), NULL) \
    ROW(CHOOSE_TWICE, 1, "ubbu", "($0 ? ($1 ? $2 : 5u) : 5u)", a && b ? c : 5, NULL) \
    ROW(CHOICE_TESTED, 1, "bb", "(($0 ? 3u : 9u) < 5u)", a, NULL) \
    ROW(CASES_JOINED, 1, "bbb", "(($0 && $1) || ($0 && !$1))", a, NULL) \
    ROW(CASE_EXCLUDED, 1, "bbb", "($0 && !($0 && $1))", a && !b, NULL) \
    ROW(DIFFERENCE_IS_ZERO, 1, "buu", "(($0 & 3u) - ($1 & 3u) == 0u)", (a & 3) == (b & 3), NULL) \
    ROW(FLIPPED_IS, 1, "bu", "((($0 & 7u) ^ 5u) == 1u)", (a & 7) == 4, NULL) \
    ROW(COMMON_FACTOR, 1, "ufff", "uint(int(($0 * $2 - $2 * $1) * 16.0))", (x - y) * z, NULL) \
    ROW(NEGATIONS, 1, "uff", "uint(int((-$0 * -$1 + -$0 * 2.0) * 16.0))", x * y - 8 * x, NULL) \
    ROW(NEGATED_SUMS, 1, "uff", "uint(int(((-$0 - $1) + -($0 - $1) + (-$1 - 1.0) + (0.0 - $0)) * 4.0))", \
        -3 * x - y - 4, NULL) \
    ROW(NEGATIONS_COMPARED, 1, "bff", "(-$0 < -$1)", x > y, NULL) \
    ROW(WHOLE_SUMS, 2, "fuu", "((float($0 & 127u) - 64.0) - (float($1 & 63u) - 9.0) + float(int($0) >> 27))", \
        4 * ((a & 127) - 55 - (b & 63) + (uint32_t)(x >> 27)), NULL) \
    ROW(WHOLE_EXTREMES, 1, "fuu", \
        "(max(float(int($0) >> 24) * 0.25, float($1 & 63u) * 0.25)" \
        " - min(float($0 & 31u), float($1 & 7u) + 3.0) * 0.25)", \
        (uint32_t)larger(x >> 24, y & 63) - min_u32(a & 31, (b & 7) + 3), NULL) \
    ROW(SATURATE, 1, "ff", "clamp($0, 0.0, 1.0)", smaller(larger(x, 0), 4), NULL) \
    ROW(ROUND_TO_INTEGER, 1, "uf", "uint(int(roundEven($0)) + int(trunc($0)))", rounded_to_even(x) / 4 + x / 4, NULL) \
    ROW(HALVES_REPACKED, 1, "uu", "packHalf2x16(unpackHalf2x16(($0 & 0x3fff3fffu) | 0x04000400u))", \
        (a & 0x3fff3fff) | 0x04000400, NULL) \
    ROW(HIGH_HALF, 1, "uu", "uint(unpackHalf2x16((($0 & 0x3ff0000u) | 0x64000000u) >> 16).x)", \
        1024 + (a >> 16 & 0x3ff), NULL)

#define OPERATIONS(ROW) PLAIN_OPERATIONS(ROW) IDIOMS(ROW)
/* clang-format on */

#endif
