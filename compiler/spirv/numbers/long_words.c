#include "compiler/spirv/numbers/long_words.h"

struct spirv_pair spirv_pair_constant(struct spirv_reader *reader, uint64_t bits)
{
    const ir_value low = integer(reader, (uint32_t)bits);
    return (struct spirv_pair){ low, integer(reader, (uint32_t)(bits >> 32)) };
}

struct spirv_pair spirv_pair_choose(struct spirv_reader *reader, ir_value condition, struct spirv_pair if_true,
                                    struct spirv_pair if_false)
{
    const ir_value low = choose(reader, condition, if_true.low, if_false.low);
    return (struct spirv_pair){ low, choose(reader, condition, if_true.high, if_false.high) };
}

struct spirv_pair spirv_long_from_word(struct spirv_reader *reader, ir_value word, bool is_signed)
{
    return (struct spirv_pair){ word, is_signed ? with_integer(reader, IR_SHIFT_RIGHT_SIGNED, word, 31)
                                                : integer(reader, 0) };
}

struct spirv_pair spirv_long_bitwise(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a,
                                     struct spirv_pair b)
{
    const ir_value low = binary(reader, op, a.low, b.low);
    return (struct spirv_pair){ low, binary(reader, op, a.high, b.high) };
}

struct spirv_pair spirv_long_add(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b)
{
    const ir_value low = binary(reader, IR_ADD, a.low, b.low);
    const ir_value carry = binary(reader, IR_LESS_UNSIGNED, low, b.low);
    return (struct spirv_pair){ low, binary(reader, IR_ADD, binary(reader, IR_ADD, a.high, b.high), carry) };
}

struct spirv_pair spirv_long_subtract(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b)
{
    const ir_value low = binary(reader, IR_SUBTRACT, a.low, b.low);
    const ir_value borrow = binary(reader, IR_LESS_UNSIGNED, a.low, b.low);
    return (struct spirv_pair){ low, binary(reader, IR_SUBTRACT, binary(reader, IR_SUBTRACT, a.high, b.high), borrow) };
}

struct spirv_pair spirv_long_product(struct spirv_reader *reader, ir_value a, ir_value b)
{
    const ir_value low = binary(reader, IR_MULTIPLY, a, b);
    return (struct spirv_pair){ low, binary(reader, IR_MULTIPLY_HIGH, a, b) };
}

struct spirv_pair spirv_long_multiply(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b)
{
    struct spirv_pair product = spirv_long_product(reader, a.low, b.low);
    product.high = binary(reader, IR_ADD, product.high, binary(reader, IR_MULTIPLY, a.low, b.high));
    product.high = binary(reader, IR_ADD, product.high, binary(reader, IR_MULTIPLY, a.high, b.low));
    return product;
}

struct spirv_pair spirv_long_with_sign(struct spirv_reader *reader, struct spirv_pair a, ir_value sign)
{
    const ir_value ones = with_integer(reader, IR_SHIFT_RIGHT_SIGNED, sign, 31);
    const struct spirv_pair mask = { ones, ones };
    return spirv_long_subtract(reader, spirv_long_bitwise(reader, IR_XOR, a, mask), mask);
}

/* A word's shift takes its count mod 32. The bits that cross to the other word go by 1 and then by 31 - count, which
 * also works for a count of 0. From 32 on, one shifted word takes the other's place. */
struct spirv_pair spirv_long_shift(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a, ir_value count)
{
    const bool leftward = op == IR_SHIFT_LEFT;
    const enum ir_op back = leftward ? IR_SHIFT_RIGHT : IR_SHIFT_LEFT;
    const ir_value giver = leftward ? a.low : a.high, taker = leftward ? a.high : a.low;
    const ir_value rest = with_integer(reader, IR_XOR, count, 31);
    const ir_value crossing = binary(reader, back, with_integer(reader, back, giver, 1), rest);
    const ir_value given = binary(reader, op, giver, count);
    const ir_value taken =
        binary(reader, IR_OR, binary(reader, leftward ? op : IR_SHIFT_RIGHT, taker, count), crossing);
    const ir_value filling = op == IR_SHIFT_RIGHT_SIGNED ? with_integer(reader, op, giver, 31) : integer(reader, 0);
    const ir_value is_near = with_integer(reader, IR_EQUAL, with_integer(reader, IR_AND, count, 32), 0);
    const struct spirv_pair near = { leftward ? given : taken, leftward ? taken : given };
    const struct spirv_pair far = { leftward ? filling : given, leftward ? given : filling };
    return spirv_pair_choose(reader, is_near, near, far);
}

ir_value spirv_long_is_zero(struct spirv_reader *reader, struct spirv_pair a)
{
    return with_integer(reader, IR_EQUAL, binary(reader, IR_OR, a.low, a.high), 0);
}

ir_value spirv_long_compare(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a, struct spirv_pair b)
{
    const ir_value lows = binary(reader, op == IR_EQUAL ? op : IR_LESS_UNSIGNED, a.low, b.low);
    const ir_value lows_decide = binary(reader, IR_AND, binary(reader, IR_EQUAL, a.high, b.high), lows);
    return op == IR_EQUAL ? lows_decide : binary(reader, IR_OR, binary(reader, op, a.high, b.high), lows_decide);
}

ir_value spirv_long_leading_zeros(struct spirv_reader *reader, struct spirv_pair a)
{
    const ir_value in_high = unary(reader, IR_LEADING_ZEROS, a.high);
    const ir_value in_both = with_integer(reader, IR_ADD, unary(reader, IR_LEADING_ZEROS, a.low), 32);
    return choose(reader, with_integer(reader, IR_EQUAL, a.high, 0), in_both, in_high);
}

ir_value spirv_long_estimate(struct spirv_reader *reader, struct spirv_pair a)
{
    const ir_value high = with_real(reader, IR_FLOAT_MULTIPLY, unary(reader, IR_UNSIGNED_TO_FLOAT, a.high), 0x1p32f);
    return float_add(reader, high, unary(reader, IR_UNSIGNED_TO_FLOAT, a.low));
}

/* Every step is exact, since each part has no more bits than the whole. */
static struct spirv_pair from_positive_float(struct spirv_reader *reader, ir_value number)
{
    const ir_value high = unary(reader, IR_FLOAT_TRUNCATE, with_real(reader, IR_FLOAT_MULTIPLY, number, 0x1p-32f));
    const ir_value rest = float_subtract(reader, number, with_real(reader, IR_FLOAT_MULTIPLY, high, 0x1p32f));
    const ir_value low = unary(reader, IR_FLOAT_TO_UNSIGNED, rest);
    return (struct spirv_pair){ low, unary(reader, IR_FLOAT_TO_UNSIGNED, high) };
}

struct spirv_pair spirv_long_from_float(struct spirv_reader *reader, ir_value number)
{
    return spirv_long_with_sign(reader, from_positive_float(reader, unary(reader, IR_FLOAT_ABSOLUTE, number)), number);
}

/* Each step takes an estimate of the quotient that errs low off the remainder, and so gains 19 bits. After two, what is
 * left of the quotient fits in a word; after four, it is 0 or 1. */
static struct spirv_pair divide_by_estimates(struct spirv_reader *reader, struct spirv_pair remainder,
                                             struct spirv_pair divisor, bool wants_remainder)
{
    const ir_value size = with_real(reader, IR_FLOAT_MAX, spirv_long_estimate(reader, divisor), 1);
    const ir_value inverse = with_real(reader, IR_FLOAT_MULTIPLY, unary(reader, IR_RECIPROCAL, size), SPIRV_ERRS_LOW);
    struct spirv_pair quotient = spirv_pair_constant(reader, 0);
    for (uint32_t step = 0; step < 4; step++) {
        const ir_value estimate = float_multiply(reader, spirv_long_estimate(reader, remainder), inverse);
        const struct spirv_pair part =
            step < 2 ? from_positive_float(reader, estimate)
                     : spirv_long_from_word(reader, unary(reader, IR_FLOAT_TO_UNSIGNED, estimate), false);
        quotient = spirv_long_add(reader, quotient, part);
        remainder = spirv_long_subtract(reader, remainder, spirv_long_multiply(reader, part, divisor));
    }
    const ir_value is_done = spirv_long_compare(reader, IR_LESS_UNSIGNED, remainder, divisor);
    if (wants_remainder)
        return spirv_pair_choose(reader, is_done, remainder, spirv_long_subtract(reader, remainder, divisor));
    return long_add_word(reader, quotient, negation(reader, is_done));
}

static struct spirv_pair divide_unsigned(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b,
                                         bool wants_remainder)
{
    uint32_t low, high;
    if (is_constant(reader, b.low, &low) && is_constant(reader, b.high, &high)) {
        const uint64_t divisor = (uint64_t)high << 32 | low;
        if (count_bits(divisor) == 1)
            return wants_remainder ? spirv_long_bitwise(reader, IR_AND, a, spirv_pair_constant(reader, divisor - 1))
                                   : long_shift_by(reader, IR_SHIFT_RIGHT, a, lowest_bit(divisor));
    }
    const struct ir_program *program = &reader->builder.program;
    if (ir_is_constant(program, a.high, 0) && ir_is_constant(program, b.high, 0))
        return (struct spirv_pair){ binary(reader, wants_remainder ? IR_REMAINDER : IR_DIVIDE, a.low, b.low), a.high };
    return divide_by_estimates(reader, a, b, wants_remainder);
}

struct spirv_pair spirv_long_divide(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a,
                                    struct spirv_pair b)
{
    const bool wants_remainder = op == IR_REMAINDER || op == IR_REMAINDER_SIGNED;
    if (op == IR_DIVIDE || op == IR_REMAINDER)
        return divide_unsigned(reader, a, b, wants_remainder);
    const struct spirv_pair size_a = spirv_long_with_sign(reader, a, a.high);
    const struct spirv_pair size_b = spirv_long_with_sign(reader, b, b.high);
    const struct spirv_pair size = divide_unsigned(reader, size_a, size_b, wants_remainder);
    return spirv_long_with_sign(reader, size, wants_remainder ? a.high : binary(reader, IR_XOR, a.high, b.high));
}
