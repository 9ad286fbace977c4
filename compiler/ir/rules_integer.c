/* Rules for integer arithmetic, bitwise ops and shifts. */
#include "compiler/ir/fold.h"
#include "compiler/ir/rules.h"

static bool is_complement_count(const struct ir_builder *builder, ir_value count, ir_value other)
{
    uint32_t bits;
    return op_of(builder, count) == IR_SUBTRACT && operand_of(builder, count, 1) == other &&
           match_constant(builder, operand_of(builder, count, 0), &bits) && bits % 32 == 0;
}

/* `op` joins the two halves of a rotation. Only OR is also right for a count of 0. */
static ir_value join_rotation(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    const ir_value left = op_of(builder, a) == IR_SHIFT_LEFT ? a : b, right = left == a ? b : a;
    if (op_of(builder, left) != IR_SHIFT_LEFT || op_of(builder, right) != IR_SHIFT_RIGHT ||
        operand_of(builder, left, 0) != operand_of(builder, right, 0))
        return IR_NONE;
    const ir_value up = operand_of(builder, left, 1), down = operand_of(builder, right, 1);
    uint32_t up_bits, down_bits;
    if ((match_constant(builder, up, &up_bits) && match_constant(builder, down, &down_bits) &&
         up_bits + down_bits == 32) ||
        (op == IR_OR && (is_complement_count(builder, up, down) || is_complement_count(builder, down, up))))
        return emit_binary(builder, IR_ROTATE_RIGHT, operand_of(builder, left, 0), down);
    return IR_NONE;
}

/* a + b, where b is a difference. */
static ir_value add_difference(struct ir_builder *builder, ir_value a, ir_value b)
{
    if (op_of(builder, b) != IR_SUBTRACT)
        return IR_NONE;
    const ir_value plus = operand_of(builder, b, 0), minus = operand_of(builder, b, 1);
    if (minus == a)
        return plus;
    if (is_word(builder, plus, 0) || (op_of(builder, plus) == IR_CONSTANT && op_of(builder, a) == IR_CONSTANT))
        return emit_binary(builder, IR_SUBTRACT, emit_binary(builder, IR_ADD, a, plus), minus);
    return IR_NONE;
}

/* The high and the low bits of one word, put together again. */
static ir_value join_fields(const struct ir_builder *builder, ir_value a, ir_value b)
{
    ir_value x, y;
    uint32_t first, second;
    if (!match_with_constant(builder, a, IR_AND, &x, &first) || !match_with_constant(builder, b, IR_AND, &y, &second))
        return IR_NONE;
    const uint32_t bits = possible_bits_of(builder, x);
    return x == y && ((first ^ second) & bits) == bits ? x : IR_NONE;
}

static ir_value simplify_add(struct ir_builder *builder, ir_value a, ir_value b)
{
    ir_value x, found;
    uint32_t inner, bits;
    if (match_constant(builder, b, &bits)) {
        if (bits == 0)
            return a;
        if (match_with_constant(builder, a, IR_ADD, &x, &inner))
            return emit_with_constant(builder, IR_ADD, x, inner + bits);
        if (match_with_constant(builder, a, IR_XOR, &x, &inner) && inner == UINT32_MAX)
            return emit_binary(builder, IR_SUBTRACT, ir_constant(builder, bits - 1), x);
    }
    if ((found = add_difference(builder, a, b)) || (found = add_difference(builder, b, a)) ||
        (found = join_fields(builder, a, b)))
        return found;
    return join_rotation(builder, IR_ADD, a, b);
}

static ir_value simplify_subtract(struct ir_builder *builder, ir_value a, ir_value b)
{
    ir_value x, y;
    uint32_t bits, inner;
    if (a == b)
        return ir_constant(builder, 0);
    if (match_constant(builder, b, &bits))
        return emit_with_constant(builder, IR_ADD, a, -bits);
    if ((x = other_operand(builder, a, IR_ADD, b)))
        return x;
    if ((x = other_operand(builder, b, IR_ADD, a)))
        return emit_binary(builder, IR_SUBTRACT, ir_constant(builder, 0), x);
    if (match_with_constant(builder, b, IR_ADD, &y, &inner)) {
        if (match_constant(builder, a, &bits))
            return emit_binary(builder, IR_SUBTRACT, ir_constant(builder, bits - inner), y);
        if (match_with_constant(builder, a, IR_ADD, &x, &bits) && x == y)
            return ir_constant(builder, bits - inner);
    }
    if (match_with_constant(builder, b, IR_AND, &x, &bits) && x == a)
        return emit_with_constant(builder, IR_AND, a, ~bits);
    if (op_of(builder, b) == IR_SUBTRACT) {
        x = operand_of(builder, b, 0);
        y = operand_of(builder, b, 1);
        if (x == a)
            return y;
        if (is_word(builder, x, 0))
            return emit_binary(builder, IR_ADD, a, y);
        if (is_word(builder, a, 0))
            return emit_binary(builder, IR_SUBTRACT, y, x);
    }
    return IR_NONE;
}

static ir_value simplify_multiply(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    const bool narrow = fits_24_bits(builder, a) && fits_24_bits(builder, b);
    ir_value x;
    uint32_t bits, inner;
    if ((op == IR_MULTIPLY || narrow) && match_constant(builder, b, &bits)) {
        if (bits == 0)
            return b;
        if (bits == UINT32_MAX)
            return emit_binary(builder, IR_SUBTRACT, ir_constant(builder, 0), a);
        if (is_power_of_two(bits))
            return emit_with_constant(builder, IR_SHIFT_LEFT, a, lowest_bit(bits));
        if (match_multiple(builder, a, &x, &inner) && (!narrow || (uint64_t)inner * bits < 1u << 24))
            return emit_with_constant(builder, IR_MULTIPLY, x, inner * bits);
    }
    return op == IR_MULTIPLY && narrow ? emit_binary(builder, IR_MULTIPLY_24, a, b) : IR_NONE;
}

static ir_value simplify_extreme(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    const bool least = op == IR_MIN_SIGNED || op == IR_MIN_UNSIGNED;
    ir_value x;
    uint32_t bits, inner;
    if (a == b || other_operand(builder, a, op, b))
        return a;
    if (other_operand(builder, b, op, a))
        return b;
    if (op <= IR_MAX_SIGNED && is_natural(builder, a) && is_natural(builder, b))
        return emit_binary(builder, least ? IR_MIN_UNSIGNED : IR_MAX_UNSIGNED, a, b);
    if (!match_constant(builder, b, &bits))
        return IR_NONE;
    if (match_with_constant(builder, a, op, &x, &inner))
        return emit_with_constant(builder, op, x, ir_fold(op, inner, bits, 0));
    if (op <= IR_MAX_SIGNED)
        return !is_natural(builder, a) ? IR_NONE : least ? b : a;
    if (bits == 0)
        return least ? b : a;
    return maximum_of(builder, a) > bits ? IR_NONE : least ? a : b;
}

static ir_value simplify_division(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    const bool quotient = op == IR_DIVIDE || op == IR_DIVIDE_SIGNED;
    ir_value x;
    uint32_t bits, factor;
    if (op >= IR_DIVIDE_SIGNED) {
        if (is_word(builder, b, 1) || (is_natural(builder, a) && is_natural(builder, b)))
            return emit_binary(builder, quotient ? IR_DIVIDE : IR_REMAINDER, a, b);
        return IR_NONE;
    }
    if (op_of(builder, b) == IR_SHIFT_LEFT && is_word(builder, operand_of(builder, b, 0), 1))
        return quotient ? emit_binary(builder, IR_SHIFT_RIGHT, a, operand_of(builder, b, 1))
                        : emit_binary(builder, IR_AND, a, emit_with_constant(builder, IR_ADD, b, UINT32_MAX));
    if (!match_constant(builder, b, &bits))
        return IR_NONE;
    if (bits == 0)
        return b;
    if (is_power_of_two(bits))
        return quotient ? emit_with_constant(builder, IR_SHIFT_RIGHT, a, lowest_bit(bits))
                        : emit_with_constant(builder, IR_AND, a, bits - 1);
    if (maximum_of(builder, a) < bits)
        return quotient ? ir_constant(builder, 0) : a;
    if (match_multiple(builder, a, &x, &factor) && factor % bits == 0 &&
        (uint64_t)maximum_of(builder, x) * factor <= UINT32_MAX)
        return quotient ? emit_with_constant(builder, IR_MULTIPLY, x, factor / bits) : ir_constant(builder, 0);
    return IR_NONE;
}

ir_value ir_simplify_arithmetic(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    switch (op) {
    case IR_ADD:
        return simplify_add(builder, a, b);
    case IR_SUBTRACT:
        return simplify_subtract(builder, a, b);
    case IR_MULTIPLY:
    case IR_MULTIPLY_24:
        return simplify_multiply(builder, op, a, b);
    case IR_MIN_SIGNED:
    case IR_MAX_SIGNED:
    case IR_MIN_UNSIGNED:
    case IR_MAX_UNSIGNED:
        return simplify_extreme(builder, op, a, b);
    case IR_MULTIPLY_HIGH_SIGNED:
        return is_natural(builder, a) && is_natural(builder, b) ? emit_binary(builder, IR_MULTIPLY_HIGH, a, b)
                                                                : IR_NONE;
    case IR_DIVIDE:
    case IR_REMAINDER:
    case IR_DIVIDE_SIGNED:
    case IR_REMAINDER_SIGNED:
        return simplify_division(builder, op, a, b);
    default:
        return IR_NONE;
    }
}

static ir_value simplify_mask(struct ir_builder *builder, ir_value a, uint32_t mask)
{
    ir_value x;
    uint32_t count;
    if ((possible_bits_of(builder, a) & ~mask) == 0)
        return a;
    if (match_with_constant(builder, a, IR_SHIFT_RIGHT_SIGNED, &x, &count) && mask <= UINT32_MAX >> count)
        return emit_with_constant(builder, IR_AND, emit_with_constant(builder, IR_SHIFT_RIGHT, x, count), mask);
    const enum ir_op op = op_of(builder, a);
    if (op != IR_ADD && op != IR_OR && op != IR_XOR)
        return IR_NONE;
    /* A term that the mask hides, and that carries nothing into it, is left out. */
    for (unsigned i = 0; i < 2; i++) {
        const ir_value kept = operand_of(builder, a, i);
        const uint32_t dropped = possible_bits_of(builder, operand_of(builder, a, 1 - i));
        const bool carries =
            op == IR_ADD && (dropped & possible_bits_of(builder, kept)) && (dropped & -dropped) <= mask;
        if (!(dropped & mask) && !carries)
            return emit_with_constant(builder, IR_AND, kept, mask);
    }
    return IR_NONE;
}

ir_value ir_simplify_bitwise(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    ir_value x;
    uint32_t bits, inner;
    if (a == b)
        return op == IR_XOR ? ir_constant(builder, 0) : a;
    if (match_constant(builder, b, &bits)) {
        if (bits == 0)
            return op == IR_AND ? b : a;
        if (match_with_constant(builder, a, op, &x, &inner))
            return emit_with_constant(builder, op, x, ir_fold(op, inner, bits, 0));
        if (op == IR_AND)
            return simplify_mask(builder, a, bits);
        if (op == IR_OR && (possible_bits_of(builder, a) & ~bits) == 0)
            return b;
    }
    if ((x = other_operand(builder, a, op, b)))
        return op == IR_XOR ? x : a;
    if ((x = other_operand(builder, b, op, a)))
        return op == IR_XOR ? x : b;
    if (is_boolean(builder, a) && is_boolean(builder, b))
        return ir_simplify_boolean(builder, op, a, b);
    if (op == IR_AND)
        return IR_NONE;
    /* An add runs on either ALU, and its constants reach an access's immediate. */
    if ((possible_bits_of(builder, a) & possible_bits_of(builder, b)) == 0)
        return emit_binary(builder, IR_ADD, a, b);
    return join_rotation(builder, op, a, b);
}

static ir_value shift_left_by(struct ir_builder *builder, ir_value a, uint32_t count)
{
    ir_value x;
    uint32_t inner;
    if (match_multiple(builder, a, &x, &inner) &&
        (op_of(builder, a) != IR_MULTIPLY_24 || (uint64_t)inner << count < 1u << 24))
        return emit_with_constant(builder, IR_MULTIPLY, x, inner << count);
    if (!match_with_constant(builder, a, IR_SHIFT_RIGHT, &x, &inner))
        return IR_NONE;
    if (inner == count)
        return emit_with_constant(builder, IR_AND, x, UINT32_MAX << count);
    if (low_zeros_of(builder, x) < inner)
        return IR_NONE;
    return inner < count ? emit_with_constant(builder, IR_SHIFT_LEFT, x, count - inner)
                         : emit_with_constant(builder, IR_SHIFT_RIGHT, x, inner - count);
}

static ir_value shift_right_by(struct ir_builder *builder, ir_value a, uint32_t count)
{
    ir_value x;
    uint32_t inner;
    if (match_with_constant(builder, a, IR_SHIFT_RIGHT, &x, &inner))
        return inner + count < 32 ? emit_with_constant(builder, IR_SHIFT_RIGHT, x, inner + count)
                                  : ir_constant(builder, 0);
    if (match_with_constant(builder, a, IR_AND, &x, &inner) && (possible_bits_of(builder, x) & ~inner) >> count == 0)
        return emit_with_constant(builder, IR_SHIFT_RIGHT, x, count);
    if (match_with_constant(builder, a, IR_SHIFT_LEFT, &x, &inner)) {
        if (inner == count)
            return emit_with_constant(builder, IR_AND, x, UINT32_MAX >> count);
        if (maximum_of(builder, x) > UINT32_MAX >> inner)
            return IR_NONE;
        return inner > count ? emit_with_constant(builder, IR_SHIFT_LEFT, x, inner - count)
                             : emit_with_constant(builder, IR_SHIFT_RIGHT, x, count - inner);
    }
    for (unsigned i = 0; i < 2 && op_of(builder, a) == IR_ADD; i++) {
        const ir_value kept = operand_of(builder, a, i);
        if (maximum_of(builder, operand_of(builder, a, 1 - i)) >> min_u32(low_zeros_of(builder, kept), count) == 0)
            return emit_with_constant(builder, IR_SHIFT_RIGHT, kept, count);
    }
    /* The rounds of an unrolled loop then share one shift. */
    if (match_with_constant(builder, a, IR_ADD, &x, &inner) && maximum_of(builder, x) <= UINT32_MAX - inner &&
        (inner & ((1u << count) - 1)) >> min_u32(low_zeros_of(builder, x), count) == 0)
        return emit_with_constant(builder, IR_ADD, emit_with_constant(builder, IR_SHIFT_RIGHT, x, count),
                                  inner >> count);
    return IR_NONE;
}

ir_value ir_simplify_shift(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    ir_value x;
    uint32_t count, inner;
    if (op == IR_SHIFT_RIGHT_SIGNED && is_natural(builder, a))
        return emit_binary(builder, IR_SHIFT_RIGHT, a, b);
    if (match_with_constant(builder, b, IR_AND, &x, &inner) && (inner & 31) == 31)
        return emit_binary(builder, op, a, x);
    if (!match_constant(builder, b, &count))
        return is_word(builder, a, 0) ? a : IR_NONE;
    if (count >= 32)
        return emit_with_constant(builder, op, a, count & 31);
    if (count == 0)
        return a;
    if (op == IR_SHIFT_LEFT)
        return shift_left_by(builder, a, count);
    if (op == IR_SHIFT_RIGHT)
        return shift_right_by(builder, a, count);
    if (match_with_constant(builder, a, op, &x, &inner))
        return emit_with_constant(builder, op, x, op == IR_ROTATE_RIGHT ? inner + count : min_u32(inner + count, 31));
    return IR_NONE;
}
