/* The operations on the types of other widths. The rows are as in operation_rows.h, but in the C, p, q and r are the
 * operands as 64 bits, and s and t the first two as signed numbers.
 *
 * A half is a multiple of 1/4 between -64 and 64, and a double one between -2^48 and 2^48. Like floats they are kept
 * as counts of quarters, so that nothing rounds. A pair of halves has a count in each of its words.
 *
 * glslang folds abs() of a 16-bit constant wrongly, and spirv-opt pack16() of constant bytes. ONE keeps such operands
 * from being constants. */
#ifndef TESTS_RANDOM_LANGUAGE_WIDE_ROWS_H
#define TESTS_RANDOM_LANGUAGE_WIDE_ROWS_H

/* These do round. REAL makes any 64 bits a double from 2^-8 up to 2^8, of either sign. */
#define REAL(bits) "uint64BitsToDouble((" bits " & 0x80fffffffffffffful) + 0x3f70000000000000ul)"
#define REAL_HELPER(name, expression)                                                                                  \
    "uint64_t " name                                                                                                   \
    "(uint64_t p, uint64_t q) { double a = " REAL("p") ", b = " REAL("q") "; "                                         \
                                                                          "precise double r = " expression             \
                                                                          "; return doubleBitsToUint64(r); }\n"
#define REAL_SUM REAL_HELPER("real_sum", "a + b")
#define REAL_PRODUCT REAL_HELPER("real_product", "a * b")
#define REAL_NARROWED REAL_HELPER("real_narrowed", "double(float(a)) - b")

/* clang-format off */
#define NARROW_INTEGER_OPERATIONS(ROW) \
    ROW(TO_BYTE, 10, "cu", "uint8_t($0)", (uint8_t)p, NULL) \
    ROW(FROM_BYTE, 3, "uc", "uint($0)", p, NULL) \
    ROW(FROM_SIGNED_BYTE, 2, "uc", "uint(int(int8_t($0)))", (uint32_t)(int8_t)p, NULL) \
    ROW(BYTE_ADD, 8, "ccc", "($0 + $1)", (uint8_t)(p + q), NULL) \
    ROW(BYTE_SUBTRACT, 4, "ccc", "($0 - $1)", (uint8_t)(p - q), NULL) \
    ROW(BYTE_MULTIPLY, 4, "ccc", "($0 * $1)", (uint8_t)(p * q), NULL) \
    ROW(BYTE_NOT, 2, "cc", "(~$0)", (uint8_t)~p, NULL) \
    ROW(BYTE_LEFT, 2, "ccu", "($0 << ($1 & 7u))", (uint8_t)(p << (q & 7)), NULL) \
    ROW(BYTE_RIGHT, 2, "ccu", "($0 >> ($1 & 7u))", p >> (q & 7), NULL) \
    ROW(BYTE_SIGNED_RIGHT, 2, "ccu", "uint8_t(int8_t($0) >> ($1 & 7u))", (uint8_t)((int8_t)p >> (q & 7)), NULL) \
    ROW(BYTE_DIVIDE, 1, "ccc", "($0 / ($1 | uint8_t(1)))", p / (q | 1), NULL) \
    ROW(BYTE_SIGNED_MAXIMUM, 2, "ccc", "uint8_t(max(int8_t($0), int8_t($1)))", (int8_t)p > (int8_t)q ? p : q, NULL) \
    ROW(BYTE_LESS, 2, "bcc", "($0 < $1)", p < q, NULL) \
    ROW(BYTE_SIGNED_LESS, 2, "bcc", "(int8_t($0) < int8_t($1))", (int8_t)p < (int8_t)q, NULL) \
    ROW(BYTE_CHOOSE, 2, "cbcc", "($0 ? $1 : $2)", p ? q : r, NULL) \
    ROW(BYTE_TO_SIGNED_FLOAT, 1, "fc", "float(int8_t($0))", (uint32_t)(4 * (int8_t)p), NULL) \
    ROW(BYTES_ADDED, 1, "uuu", "pack32(unpack8($0) + unpack8($1))", \
        ((p & 0x7f7f7f7f) + (q & 0x7f7f7f7f)) ^ ((p ^ q) & 0x80808080), NULL) \
    ROW(TO_SHORT, 10, "su", "uint16_t($0)", (uint16_t)p, NULL) \
    ROW(FROM_SHORT, 3, "us", "uint($0)", p, NULL) \
    ROW(FROM_SIGNED_SHORT, 2, "us", "uint(int(int16_t($0)))", (uint32_t)(int16_t)p, NULL) \
    ROW(SHORT_OF_BYTES, 2, "scc", "pack16(u8vec2($0, $1) * uint8_t(ONE))", p | q << 8, NULL) \
    ROW(SHORT_OF_SIGNED_BYTE, 1, "sc", "uint16_t(int16_t(int8_t($0)))", (uint16_t)(int8_t)p, NULL) \
    ROW(BYTE_OF_SHORT, 2, "cs", "uint8_t($0)", (uint8_t)p, NULL) \
    ROW(SHORT_ADD, 8, "sss", "($0 + $1)", (uint16_t)(p + q), NULL) \
    ROW(SHORT_XOR, 4, "sss", "($0 ^ $1)", p ^ q, NULL) \
    ROW(SHORT_MULTIPLY, 4, "sss", "($0 * $1)", (uint16_t)(p * q), NULL) \
    ROW(SHORT_NEGATE, 2, "ss", "uint16_t(-int16_t($0))", (uint16_t)(0 - p), NULL) \
    ROW(SHORT_LEFT, 2, "ssu", "($0 << ($1 & 15u))", (uint16_t)(p << (q & 15)), NULL) \
    ROW(SHORT_SIGNED_RIGHT, 2, "ssu", "uint16_t(int16_t($0) >> ($1 & 15u))", (uint16_t)((int16_t)p >> (q & 15)), NULL) \
    ROW(SHORT_REMAINDER, 1, "sss", "($0 % ($1 | 1us))", p % (q | 1), NULL) \
    ROW(SHORT_SIGNED_DIVIDE, 1, "sss", "uint16_t((int16_t($0) >> 1) / int16_t($1 | 1us))", \
        (uint16_t)(((int16_t)p >> 1) / (int16_t)(q | 1)), NULL) \
    ROW(SHORT_ABSOLUTE, 1, "ss", "uint16_t(abs(int16_t($0) >> ONE))", abs((int16_t)p >> 1), NULL) \
    ROW(SHORT_MINIMUM, 2, "sss", "min($0, $1)", p < q ? p : q, NULL) \
    ROW(SHORT_EQUAL, 2, "bss", "($0 << 14 == $1 << 14)", (p & 3) == (q & 3), NULL) \
    ROW(SHORT_SIGNED_AT_LEAST, 2, "bss", "(int16_t($0) >= int16_t($1))", (int16_t)p >= (int16_t)q, NULL)

#define LONG_OPERATIONS(ROW) \
    ROW(TO_LONG, 6, "lu", "(uint64_t($0) * 0x9e3779b97f4a7c15ul)", p * 0x9e3779b97f4a7c15, NULL) \
    ROW(FROM_LONG, 4, "ul", "(uint($0) + 3u * uint($0 >> 32))", (uint32_t)(p + 3 * (p >> 32)), NULL) \
    ROW(LONG_OF_WORD, 4, "lu", "uint64_t($0)", p, NULL) \
    ROW(LONG_OF_SIGNED_WORD, 3, "lu", "uint64_t(int64_t(int($0)))", (int32_t)p, NULL) \
    ROW(LONG_OF_WORDS, 6, "luu", "pack64(uvec2($0, $1))", p | q << 32, NULL) \
    ROW(LONG_OF_SHORT, 1, "ls", "uint64_t(int64_t(int16_t($0)))", (int16_t)p, NULL) \
    ROW(LONG_HIGH_WORD, 2, "ul", "unpack32($0).y", p >> 32, NULL) \
    ROW(LONG_ADD, 10, "lll", "($0 + $1)", p + q, NULL) \
    ROW(LONG_SUBTRACT, 6, "lll", "($0 - $1)", p - q, NULL) \
    ROW(LONG_MULTIPLY, 4, "lll", "($0 * $1)", p * q, NULL) \
    ROW(LONG_XOR, 4, "lll", "($0 ^ $1)", p ^ q, NULL) \
    ROW(LONG_AND_NOT, 2, "lll", "($0 & ~$1)", p & ~q, NULL) \
    ROW(LONG_LEFT, 3, "llu", "($0 << ($1 & 63u))", p << (q & 63), NULL) \
    ROW(LONG_RIGHT, 3, "llu", "($0 >> ($1 & 63u))", p >> (q & 63), NULL) \
    ROW(LONG_SIGNED_RIGHT, 3, "llu", "uint64_t(int64_t($0) >> ($1 & 63u))", s >> (q & 63), NULL) \
    ROW(LONG_DIVIDE, 1, "lll", "($0 / ($1 | 1ul))", p / (q | 1), NULL) \
    ROW(LONG_REMAINDER, 1, "llu", "($0 % uint64_t($1 | 1u))", p % (q | 1), NULL) \
    ROW(LONG_SIGNED_DIVIDE, 1, "lll", "uint64_t((int64_t($0) >> 1) / (int64_t($1) >> 20 | 1l))", \
        (s >> 1) / (t >> 20 | 1), NULL) \
    ROW(LONG_MINIMUM, 2, "lll", "min($0, $1)", p < q ? p : q, NULL) \
    ROW(LONG_SIGNED_MAXIMUM, 2, "lll", "uint64_t(max(int64_t($0), int64_t($1)))", s > t ? p : q, NULL) \
    ROW(LONG_ABSOLUTE, 1, "ll", "uint64_t(abs(int64_t($0) >> ONE) + sign(int64_t($0) * int(ONE)))", \
        llabs(s >> 1) + (s > 0) - (s < 0), NULL) \
    ROW(LONG_CHOOSE, 3, "lbll", "($0 ? $1 : $2)", p ? q : r, NULL) \
    ROW(LONG_LESS, 3, "bll", "($0 < $1)", p < q, NULL) \
    ROW(LONG_SIGNED_AT_MOST, 3, "bll", "(int64_t($0) <= int64_t($1))", s <= t, NULL) \
    ROW(LONG_EQUAL, 2, "bll", "(($0 & 0x100000001ul) == ($1 & 0x100000001ul))", !((p ^ q) & 0x100000001), NULL) \
    ROW(LONG_THROUGH_FLOAT, 1, "ll", "uint64_t(int64_t(float(int64_t($0) >> 41 << 30)))", (s >> 41) * (1 << 30), NULL)

#define HALF_OPERATIONS(ROW) \
    ROW(TO_HALF, 10, "hu", "(float16_t(int($0) >> 23) * 0.25hf)", (int32_t)p >> 23, NULL) \
    ROW(FROM_HALF, 3, "uh", "uint(int($0 * 4.0hf))", (uint32_t)p, NULL) \
    ROW(HALF_OF_FLOAT, 3, "hf", "float16_t(clamp($0, -64.0, 64.0))", within((int32_t)p, 256), NULL) \
    ROW(FLOAT_OF_HALF, 3, "fh", "float($0)", (uint32_t)p, NULL) \
    ROW(HALF_OF_BYTE, 1, "hc", "(float16_t($0) * 0.25hf)", p, NULL) \
    ROW(SHORT_OF_HALF, 1, "sh", "uint16_t(int16_t($0))", (uint16_t)(s / 4), NULL) \
    ROW(HALF_BITS, 1, "sh", "float16BitsToUint16(abs($0))", magnitude_as_half((int32_t)s), NULL) \
    ROW(HALF_MEAN, 8, "hhh", "(floor($0 + $1) * 0.5hf)", ((s + t) & ~3) / 2, NULL) \
    ROW(HALF_DIFFERENCE, 4, "hhh", "clamp($0 - $1, -64.0hf, 64.0hf)", within(s - t, 256), NULL) \
    ROW(HALF_PRODUCT, 4, "hhhh", "clamp(fma(trunc($0 * 0.0625hf), $1, $2), -64.0hf, 64.0hf)", \
        within(s / 64 * t + (int64_t)r, 256), NULL) \
    ROW(HALF_NEGATE, 2, "hh", "(-$0)", -s, NULL) \
    ROW(HALF_MINIMUM, 3, "hhh", "min(abs($0), $1)", llabs(s) < t ? llabs(s) : t, NULL) \
    ROW(HALF_FRACTION, 1, "hh", "fract($0)", s & 3, NULL) \
    ROW(HALF_CHOOSE, 2, "hbhh", "($0 ? $1 : $2)", p ? q : r, NULL) \
    ROW(HALF_LESS, 3, "bhh", "($0 < $1)", s < t, NULL) \
    ROW(TO_HALVES, 6, "Hu", "(f16vec2(ivec2($0, $0 << 9) >> 23) * 0.25hf)", \
        pair((int32_t)p >> 23, (int32_t)(p << 9) >> 23), NULL) \
    ROW(FROM_HALVES, 3, "uH", "uint(int(dot(vec2($0), vec2(4, 4000))))", (uint32_t)(low(p) + 1000 * high(p)), NULL) \
    ROW(HALVES_OF_TWO, 4, "Hhh", "f16vec2($0, $1)", pair(s, t), NULL) \
    ROW(HALF_OF_HALVES, 3, "hHu", "$0[$1 & 1u]", q & 1 ? high(p) : low(p), NULL) \
    ROW(HALVES_SWAPPED, 2, "HH", "(-$0.yx)", pair(-high(p), -low(p)), NULL) \
    ROW(HALVES_SUM, 8, "HHH", "clamp($0 + $1, -64.0hf, 64.0hf)", \
        pair(within(low(p) + low(q), 256), within(high(p) + high(q), 256)), NULL) \
    ROW(HALVES_PRODUCT, 4, "HHH", "(sign($0) * $1)", pair(within(low(p), 1) * low(q), within(high(p), 1) * high(q)), NULL) \
    ROW(HALVES_MAXIMUM, 3, "HHH", "max($0, $1)", pair(larger(low(p), low(q)), larger(high(p), high(q))), NULL) \
    ROW(HALVES_MIXED, 2, "HHHb", "mix($0, $1, bvec2($2, !$2))", r ? pair(low(q), high(p)) : pair(low(p), high(q)), NULL)

#define DOUBLE_OPERATIONS(ROW) \
    ROW(TO_DOUBLE, 8, "du", "(double(int($0)) * 1000.25lf)", (int64_t)(int32_t)p * 4001, NULL) \
    ROW(FROM_DOUBLE, 4, "ud", "(uint(int64_t($0 * 4.0lf)) + uint(int($0 * 0.000003814697265625lf)))", \
        (uint32_t)(s + s / (1 << 20)), NULL) \
    ROW(DOUBLE_OF_LONG, 4, "dl", "(double(int64_t($0) >> 14) * 0.25lf)", s >> 14, NULL) \
    ROW(LONG_OF_DOUBLE, 2, "ld", "uint64_t(int64_t($0))", s / 4, NULL) \
    ROW(DOUBLE_OF_FLOAT, 2, "df", "double($0)", (int32_t)p, NULL) \
    ROW(DOUBLE_OF_WORD, 2, "du", "double($0)", 4 * p, NULL) \
    ROW(FLOAT_OF_DOUBLE, 2, "fd", "float(fract($0 * 0.00390625lf) * 256.0lf)", s & 1023, NULL) \
    ROW(DOUBLE_MEAN, 6, "ddd", "(floor($0 + $1) * 0.5lf)", ((s + t) & ~3) / 2, NULL) \
    ROW(DOUBLE_DIFFERENCE, 3, "ddd", "(abs($0) - abs($1))", llabs(s) - llabs(t), NULL) \
    ROW(DOUBLE_PRODUCT, 3, "duu", "(double(int($0) >> 8) * (double($1 >> 7) * 0.25lf))", \
        ((int32_t)p >> 8) * (int64_t)(q >> 7), NULL) \
    ROW(DOUBLE_MAXIMUM, 2, "ddd", "max(-$0, $1)", -s > t ? -s : t, NULL) \
    ROW(DOUBLE_ROUNDED, 2, "dd", "(roundEven($0) - ceil($0) + trunc($0))", \
        ((s + 1 + (s >> 2 & 1)) & ~3) - ((s + 3) & ~3) + s / 4 * 4, NULL) \
    ROW(DOUBLE_CHOOSE, 2, "dbdd", "($0 ? $1 : $2)", p ? q : r, NULL) \
    ROW(DOUBLE_LESS, 3, "bdd", "($0 < $1)", s < t, NULL) \
    ROW(DOUBLE_UNEQUAL, 1, "bdd", "(sign($0) != sign($1))", within(s, 1) != within(t, 1), NULL) \
    ROW(DOUBLE_QUOTIENT, 1, "uuu", "uint(double(($0 & 1023u) * ($1 % 99u + 1u)) / double($1 % 99u + 1u) + 0.5lf)", \
        p & 1023, NULL) \
    ROW(DOUBLE_ROOT, 1, "uu", "uint(sqrt(double(($0 & 1023u) * ($0 & 1023u))) + 0.5lf)", p & 1023, NULL) \
    ROW(REAL_ADD, 2, "lll", "real_sum($0, $1)", bits_of_real(real(p) + real(q)), REAL_SUM) \
    ROW(REAL_MULTIPLY, 2, "lll", "real_product($0, $1)", bits_of_real(real(p) * real(q)), REAL_PRODUCT) \
    ROW(REAL_NARROW, 1, "lll", "real_narrowed($0, $1)", bits_of_real((float)real(p) - real(q)), REAL_NARROWED)

#define WIDE_OPERATIONS(ROW) NARROW_INTEGER_OPERATIONS(ROW) LONG_OPERATIONS(ROW) HALF_OPERATIONS(ROW) DOUBLE_OPERATIONS(ROW)
/* clang-format on */

#endif
