/* A double taken apart, and put together again with rounding. The QPU has no doubles, so all is done on integers.
 *
 *     1.5 = 0x3ff8000000000000        has the significand 0x18000000000000 and the power -52
 */
#ifndef COMPILER_SPIRV_NUMBERS_DOUBLE_PARTS_H
#define COMPILER_SPIRV_NUMBERS_DOUBLE_PARTS_H

#include "compiler/spirv/numbers/long_words.h"

#define DOUBLE_ONE UINT64_C(0x3ff0000000000000)

enum {
    DOUBLE_FRACTION_BITS = 52,
    DOUBLE_HIGH_FRACTION_BITS = DOUBLE_FRACTION_BITS - 32,
    DOUBLE_BIAS = 1023,
    DOUBLE_HIGH_INFINITY = 0x7ff00000,
    DOUBLE_HIGH_NAN = 0x7ff80000,
};

/* The number `significand` x 2^`power`, negative if `sign` is SIGN_BIT. The power is signed. */
struct double_parts {
    ir_value sign, power;
    struct spirv_pair significand;
};

/* Booleans. `is_special` holds for infinities and NaNs, whose parts mean nothing. */
struct double_class {
    ir_value is_zero, is_special, is_nan;
};

struct double_class spirv_double_class(struct spirv_reader *reader, struct spirv_pair a);

struct spirv_pair spirv_double_absolute(struct spirv_reader *reader, struct spirv_pair a);

/* The significand is below 2^53. */
struct double_parts spirv_double_split(struct spirv_reader *reader, struct spirv_pair a);

/* The same number with the significand's highest 1 at bit `top`, which it must not be above. Zero stays zero. */
struct double_parts spirv_double_normalise(struct spirv_reader *reader, struct double_parts parts, uint32_t top);

/* The lowest bit of a significand may be sticky: set to say that there was more below it. That is all that rounding
 * needs, if it lies at least two places under the last bit that is kept. These two set it: if `rest` is not 0, and if a
 * shift to the right, by any count, loses a 1. */
struct spirv_pair spirv_double_stick(struct spirv_reader *reader, struct spirv_pair significand, ir_value rest);
struct spirv_pair spirv_double_shift_out(struct spirv_reader *reader, struct spirv_pair significand, ir_value count);

/* The nearest double, and of two the even one. That may be a denormal or an infinity. */
struct spirv_pair spirv_double_join(struct spirv_reader *reader, struct double_parts parts);

/* The same for a format of at most 32 bits, such as a float with its 8 and 23. */
ir_value spirv_double_join_narrow(struct spirv_reader *reader, struct double_parts parts, uint32_t exponent_bits,
                                  uint32_t fraction_bits);

/* `a`, unless the condition holds: then the double with the high word `high` and the low word 0. */
struct spirv_pair spirv_double_unless(struct spirv_reader *reader, struct spirv_pair a, ir_value condition,
                                      ir_value high);

#endif
