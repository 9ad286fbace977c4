/* Division goes through floats, and is exact for any reciprocal within the 2.5 ulp that the hardware promises. With
 * the conversions and products around it, an estimate of a quotient is then off by less than 2^-20 of itself. */
#include "compiler/optimise/expand.h"

#include "compiler/ir/match.h"

enum {
    ONE_STEP_LIMIT = 1 << 19, /* up to this, (a + 1/2) / b is too far from any integer for that error to matter */
    NARROW_LIMIT = 1 << 24,
};

static ir_value high_half(struct ir_builder *builder, ir_value a)
{
    return emit_with_constant(builder, IR_SHIFT_RIGHT, a, 16);
}

static ir_value low_half(struct ir_builder *builder, ir_value a)
{
    return emit_with_constant(builder, IR_AND, a, 0xffff);
}

static ir_value multiply_add(struct ir_builder *builder, ir_value a, ir_value b, ir_value addend)
{
    return emit_binary(builder, IR_ADD, emit_binary(builder, IR_MULTIPLY, a, b), addend);
}

static ir_value multiply_high(struct ir_builder *builder, ir_value a, ir_value b)
{
    const ir_value a_low = low_half(builder, a), a_high = high_half(builder, a);
    const ir_value b_low = low_half(builder, b), b_high = high_half(builder, b);
    const ir_value lowest = high_half(builder, emit_binary(builder, IR_MULTIPLY, a_low, b_low));
    const ir_value first = multiply_add(builder, a_high, b_low, lowest);
    const ir_value second = emit_binary(builder, IR_MULTIPLY, a_low, b_high);
    const ir_value middle = emit_binary(builder, IR_ADD, first, second);
    if ((uint64_t)maximum_of(builder, first) + maximum_of(builder, second) <= UINT32_MAX)
        return multiply_add(builder, a_high, b_high, high_half(builder, middle));
    const ir_value carry = emit_binary(builder, IR_LESS_UNSIGNED, middle, second);
    const ir_value top = multiply_add(builder, a_high, b_high, high_half(builder, middle));
    return ir_emit(builder, IR_SELECT, carry, emit_with_constant(builder, IR_ADD, top, 1 << 16), top);
}

static ir_value sign_mask(struct ir_builder *builder, ir_value a)
{
    return emit_with_constant(builder, IR_SHIFT_RIGHT_SIGNED, a, 31);
}

static ir_value multiply_high_signed(struct ir_builder *builder, ir_value a, ir_value b)
{
    ir_value high = multiply_high(builder, a, b);
    high = emit_binary(builder, IR_SUBTRACT, high, emit_binary(builder, IR_AND, sign_mask(builder, a), b));
    return emit_binary(builder, IR_SUBTRACT, high, emit_binary(builder, IR_AND, sign_mask(builder, b), a));
}

/* Tells the builder what it cannot see: the value never exceeds `maximum`, whatever its inputs are. */
static ir_value at_most(struct ir_builder *builder, ir_value value, uint32_t maximum)
{
    struct ir_instruction *maker = &builder->program.instructions.items[value];
    if (!ir_op_is(maker->op, IR_IS_FLOATING))
        maker->maximum = min_u32(maker->maximum, max_u32(maximum, 2));
    return value;
}

/* a / divisor as one narrow product and a shift, or IR_NONE if a may be too large for that. */
static ir_value divide_by_product(struct ir_builder *builder, ir_value a, uint32_t divisor)
{
    const uint64_t most = maximum_of(builder, a);
    for (uint32_t shift = highest_bit(divisor); shift < 32 && most < NARROW_LIMIT; shift++) {
        const uint32_t factor = divide_up(1u << shift, divisor);
        if (factor >= NARROW_LIMIT || most * factor > UINT32_MAX)
            break;
        if (((uint64_t)factor * divisor - (1u << shift)) * most < 1u << shift)
            return emit_with_constant(builder, IR_SHIFT_RIGHT, emit_with_constant(builder, IR_MULTIPLY, a, factor),
                                      shift);
    }
    return IR_NONE;
}

static ir_value estimate(struct ir_builder *builder, ir_value a, ir_value reciprocal, bool adds_half)
{
    ir_value real = emit_unary(builder, IR_UNSIGNED_TO_FLOAT, a);
    if (adds_half)
        real = emit_with_constant(builder, IR_FLOAT_ADD, real, float_to_bits(0.5f));
    return emit_unary(builder, IR_FLOAT_TO_UNSIGNED, emit_binary(builder, IR_FLOAT_MULTIPLY, real, reciprocal));
}

static ir_value left_over(struct ir_builder *builder, ir_value a, ir_value quotient, ir_value b)
{
    return emit_binary(builder, IR_SUBTRACT, a, emit_binary(builder, IR_MULTIPLY, quotient, b));
}

/* b is not 0. */
static ir_value divide_unsigned(struct ir_builder *builder, ir_value a, ir_value b, bool wants_remainder)
{
    const uint32_t most = maximum_of(builder, a);
    uint32_t least_divisor;
    ir_value quotient = IR_NONE;
    if (match_constant(builder, b, &least_divisor))
        quotient = divide_by_product(builder, a, least_divisor);
    else
        least_divisor = 1;
    const ir_value reciprocal = emit_unary(builder, IR_RECIPROCAL, emit_unary(builder, IR_UNSIGNED_TO_FLOAT, b));
    if (quotient == IR_NONE && most <= ONE_STEP_LIMIT)
        quotient = at_most(builder, estimate(builder, a, reciprocal, true), most / least_divisor);
    if (quotient != IR_NONE)
        return wants_remainder ? left_over(builder, a, quotient, b) : quotient;

    /* The first estimate errs low, and leaves less than b + 2^13. */
    const ir_value low = emit_with_constant(builder, IR_FLOAT_MULTIPLY, reciprocal, float_to_bits(1 - 0x1p-20f));
    const ir_value first = at_most(builder, estimate(builder, a, low, false), most / least_divisor);
    const ir_value rest = left_over(builder, a, first, b);
    const bool exact = maximum_of(builder, b) <= ONE_STEP_LIMIT / 2;
    const ir_value second = at_most(builder, estimate(builder, rest, exact ? reciprocal : low, exact), 1 << 14);
    if (exact)
        return wants_remainder ? left_over(builder, rest, second, b) : emit_binary(builder, IR_ADD, first, second);
    const ir_value last = left_over(builder, rest, second, b);
    if (wants_remainder)
        return emit_binary(builder, IR_MIN_UNSIGNED, last, emit_binary(builder, IR_SUBTRACT, last, b));
    quotient = emit_binary(builder, IR_ADD, first, second);
    const ir_value is_right = emit_binary(builder, IR_LESS_UNSIGNED, last, b);
    return ir_emit(builder, IR_SELECT, is_right, quotient, emit_with_constant(builder, IR_ADD, quotient, 1));
}

static ir_value magnitude(struct ir_builder *builder, ir_value a)
{
    if (is_natural(builder, a))
        return a;
    return emit_binary(builder, IR_MAX_SIGNED, a, emit_binary(builder, IR_SUBTRACT, ir_constant(builder, 0), a));
}

static ir_value divide_signed(struct ir_builder *builder, ir_value a, ir_value b, bool wants_remainder)
{
    uint32_t divisor;
    if (match_constant(builder, b, &divisor) && is_power_of_two(divisor) && divisor <= INT32_MAX) {
        const ir_value bias = emit_with_constant(builder, IR_AND, sign_mask(builder, a), divisor - 1);
        const ir_value biased = emit_binary(builder, IR_ADD, a, bias);
        if (wants_remainder)
            return emit_binary(builder, IR_SUBTRACT, a, emit_with_constant(builder, IR_AND, biased, -divisor));
        return emit_with_constant(builder, IR_SHIFT_RIGHT_SIGNED, biased, lowest_bit(divisor));
    }
    const ir_value size_a = magnitude(builder, a);
    const ir_value size =
        optimise_expand_op(builder, wants_remainder ? IR_REMAINDER : IR_DIVIDE, size_a, magnitude(builder, b));
    const bool follows_a = wants_remainder || is_natural(builder, b);
    const ir_value sign = sign_mask(builder, follows_a ? a : emit_binary(builder, IR_XOR, a, b));
    return emit_binary(builder, IR_SUBTRACT, emit_binary(builder, IR_XOR, size, sign), sign);
}

ir_value optimise_expand_op(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    /* The builder's rules come first. If the op stays, it is left behind as dead code. */
    const ir_value plain = emit_binary(builder, op, a, b);
    const struct ir_instruction whole = *ir_at(&builder->program, plain);
    if (!needs_expansion(whole.op))
        return plain;
    a = whole.operands[0];
    b = whole.operands[1];
    ir_value result;
    if (whole.op == IR_MULTIPLY_HIGH)
        result = multiply_high(builder, a, b);
    else if (whole.op == IR_MULTIPLY_HIGH_SIGNED)
        result = multiply_high_signed(builder, a, b);
    else if (whole.op >= IR_DIVIDE_SIGNED)
        result = divide_signed(builder, a, b, whole.op == IR_REMAINDER_SIGNED);
    else
        result =
            divide_unsigned(builder, a, emit_with_constant(builder, IR_MAX_UNSIGNED, b, 1), whole.op == IR_REMAINDER);
    return at_most(builder, result, whole.maximum);
}
