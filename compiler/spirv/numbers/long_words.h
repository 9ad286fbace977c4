/* Integers of 64 bits, as pairs of words.
 *
 * Like all the routines on pairs, these add no control flow, and give constants for constants. */
#ifndef COMPILER_SPIRV_NUMBERS_LONG_WORDS_H
#define COMPILER_SPIRV_NUMBERS_LONG_WORDS_H

#include "compiler/spirv/core/emit.h"

struct spirv_pair {
    ir_value low, high;
};

struct spirv_pair spirv_pair_constant(struct spirv_reader *reader, uint64_t bits);
struct spirv_pair spirv_pair_choose(struct spirv_reader *reader, ir_value condition, struct spirv_pair if_true,
                                    struct spirv_pair if_false);

struct spirv_pair spirv_long_from_word(struct spirv_reader *reader, ir_value word, bool is_signed);

/* IR_AND, IR_OR or IR_XOR. */
struct spirv_pair spirv_long_bitwise(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a,
                                     struct spirv_pair b);

struct spirv_pair spirv_long_add(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b);
struct spirv_pair spirv_long_subtract(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b);
struct spirv_pair spirv_long_multiply(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b);

/* The whole product of two unsigned words. */
struct spirv_pair spirv_long_product(struct spirv_reader *reader, ir_value a, ir_value b);

/* -a if the top bit of `sign` is set, and else a. */
struct spirv_pair spirv_long_with_sign(struct spirv_reader *reader, struct spirv_pair a, ir_value sign);

/* IR_SHIFT_LEFT, IR_SHIFT_RIGHT or IR_SHIFT_RIGHT_SIGNED. The count is taken mod 64. */
struct spirv_pair spirv_long_shift(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a, ir_value count);

/* IR_EQUAL, IR_LESS_SIGNED or IR_LESS_UNSIGNED. */
ir_value spirv_long_compare(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a, struct spirv_pair b);

ir_value spirv_long_is_zero(struct spirv_reader *reader, struct spirv_pair a);

/* 64 for 0. */
ir_value spirv_long_leading_zeros(struct spirv_reader *reader, struct spirv_pair a);

/* IR_DIVIDE, IR_REMAINDER or their signed forms. A zero divisor gives some defined pair. */
struct spirv_pair spirv_long_divide(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a,
                                    struct spirv_pair b);

/* An unsigned number as a float, within 2^-23 of itself. */
ir_value spirv_long_estimate(struct spirv_reader *reader, struct spirv_pair a);

/* Toward zero, for signed and unsigned alike. A float that the type cannot hold gives some defined pair. */
struct spirv_pair spirv_long_from_float(struct spirv_reader *reader, ir_value number);

/* Quotients are estimated in floats. Conversions, products and a reciprocal or root that is off by the 2.5 ulp that
 * Vulkan allows come to under 12 x 2^-24, so with this factor an estimate is never too high, and less than 2^-19 too
 * low. */
#define SPIRV_ERRS_LOW (1 - 0x1p-20f)

static inline struct spirv_pair long_shift_by(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a,
                                              uint32_t count)
{
    return spirv_long_shift(reader, op, a, integer(reader, count));
}

static inline struct spirv_pair long_add_word(struct spirv_reader *reader, struct spirv_pair a, ir_value word)
{
    return spirv_long_add(reader, a, spirv_long_from_word(reader, word, false));
}

#endif
