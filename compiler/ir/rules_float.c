/* Rules for floats. Negations move outward, until a sum or a constant takes them in. Without IR_EXACT, Vulkan lets us
 * ignore the sign of zero, infinities and NaNs, and regroup products. */
#include "compiler/ir/fold.h"
#include "compiler/ir/rules.h"

#define SIGN_BIT 0x80000000u
#define ONE 0x3f800000u

static bool is_loose(const struct ir_builder *builder, ir_value value)
{
    return !((builder->flags | ir_at(&builder->program, value)->flags) & IR_EXACT);
}

static ir_value negated(const struct ir_builder *builder, ir_value value)
{
    return op_of(builder, value) == IR_FLOAT_NEGATE ? operand_of(builder, value, 0) : IR_NONE;
}

static ir_value negate(struct ir_builder *builder, ir_value value)
{
    return emit_unary(builder, IR_FLOAT_NEGATE, value);
}

static ir_value simplify_sum(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    const enum ir_op opposite = op == IR_FLOAT_ADD ? IR_FLOAT_SUBTRACT : IR_FLOAT_ADD;
    const bool loose = is_loose(builder, IR_NONE);
    ir_value x;
    uint32_t bits;
    if (match_constant(builder, b, &bits)) {
        if (bits & SIGN_BIT) /* the small immediates are positive */
            return emit_with_constant(builder, opposite, a, bits ^ SIGN_BIT);
        if (bits == 0 && (loose || op == IR_FLOAT_SUBTRACT))
            return a;
    }
    if ((x = negated(builder, b)))
        return emit_binary(builder, opposite, a, x);
    if ((x = negated(builder, a))) {
        if (op == IR_FLOAT_ADD || op_of(builder, b) == IR_CONSTANT)
            return emit_binary(builder, IR_FLOAT_SUBTRACT, op == IR_FLOAT_ADD ? b : negate(builder, b), x);
        if (loose)
            return negate(builder, emit_binary(builder, IR_FLOAT_ADD, x, b));
    }
    return is_word(builder, a, SIGN_BIT) || (loose && is_word(builder, a, 0)) ? negate(builder, b) : IR_NONE;
}

static ir_value simplify_product(struct ir_builder *builder, ir_value a, ir_value b)
{
    const ir_value plain_a = negated(builder, a), plain_b = negated(builder, b);
    ir_value x;
    uint32_t bits, inner;
    if (match_constant(builder, b, &bits)) {
        if ((bits & ~SIGN_BIT) == ONE)
            return bits == ONE ? a : negate(builder, a);
        if ((bits & ~SIGN_BIT) == 0 && is_loose(builder, IR_NONE))
            return ir_constant(builder, 0);
        if (plain_a)
            return emit_with_constant(builder, IR_FLOAT_MULTIPLY, plain_a, bits ^ SIGN_BIT);
        if (match_with_constant(builder, a, IR_FLOAT_MULTIPLY, &x, &inner) && is_loose(builder, a)) {
            const uint32_t product = ir_fold(IR_FLOAT_MULTIPLY, inner, bits, 0), exponent = product >> 23 & 0xff;
            if (exponent != 0 && exponent != 0xff)
                return emit_with_constant(builder, IR_FLOAT_MULTIPLY, x, product);
        }
    }
    if (!plain_a && !plain_b)
        return IR_NONE;
    x = emit_binary(builder, IR_FLOAT_MULTIPLY, plain_a ? plain_a : a, plain_b ? plain_b : b);
    return plain_a && plain_b ? x : negate(builder, x);
}

static ir_value simplify_negation(struct ir_builder *builder, ir_value a)
{
    ir_value x;
    uint32_t bits;
    if ((x = negated(builder, a)))
        return x;
    if (!is_loose(builder, a))
        return IR_NONE;
    if (op_of(builder, a) == IR_FLOAT_SUBTRACT)
        return emit_binary(builder, IR_FLOAT_SUBTRACT, operand_of(builder, a, 1), operand_of(builder, a, 0));
    if (match_with_constant(builder, a, IR_FLOAT_MULTIPLY, &x, &bits))
        return emit_with_constant(builder, IR_FLOAT_MULTIPLY, x, bits ^ SIGN_BIT);
    return IR_NONE;
}

static ir_value simplify_float_comparison(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    const bool free_a = negated(builder, a) || op_of(builder, a) == IR_CONSTANT;
    const bool free_b = negated(builder, b) || op_of(builder, b) == IR_CONSTANT;
    if (!free_a || !free_b)
        return IR_NONE;
    const ir_value left = negate(builder, b);
    return emit_binary(builder, op, left, negate(builder, a));
}

static bool is_integral(enum ir_op op)
{
    return (op >= IR_FLOAT_ROUND && op <= IR_FLOAT_CEILING) || op == IR_SIGNED_TO_FLOAT || op == IR_UNSIGNED_TO_FLOAT;
}

static ir_value simplify_to_integer(struct ir_builder *builder, enum ir_op op, ir_value a)
{
    const enum ir_op maker = op_of(builder, a);
    const ir_value x = operand_of(builder, a, 0);
    if (maker == IR_FLOAT_TRUNCATE && op != IR_FLOAT_TO_SIGNED_NEAREST)
        return emit_unary(builder, op, x);
    if (maker == IR_FLOAT_ROUND && op != IR_FLOAT_TO_UNSIGNED)
        return emit_unary(builder, IR_FLOAT_TO_SIGNED_NEAREST, x);
    return (maker == IR_SIGNED_TO_FLOAT || maker == IR_UNSIGNED_TO_FLOAT) && fits_24_bits(builder, x) ? x : IR_NONE;
}

static ir_value simplify_unpack(struct ir_builder *builder, enum ir_op op, ir_value a)
{
    const uint32_t half = op == IR_UNPACK_LOW_HALF ? 0xffff : 0xffff0000;
    ir_value x;
    uint32_t bits;
    if (match_with_constant(builder, a, IR_AND, &x, &bits) && (bits & half) == half)
        return emit_unary(builder, op, x);
    if (op == IR_UNPACK_LOW_HALF && match_with_constant(builder, a, IR_SHIFT_RIGHT, &x, &bits) && bits == 16)
        return emit_unary(builder, IR_UNPACK_HIGH_HALF, x);
    return IR_NONE;
}

/* A half that was widened and is narrowed again. */
static ir_value simplify_pack(struct ir_builder *builder, ir_value a, ir_value b)
{
    const ir_value word = operand_of(builder, a, 0);
    if (op_of(builder, a) != IR_UNPACK_LOW_HALF || !is_loose(builder, a))
        return IR_NONE;
    if (is_word(builder, b, 0))
        return emit_with_constant(builder, IR_AND, word, 0xffff);
    return op_of(builder, b) == IR_UNPACK_HIGH_HALF && operand_of(builder, b, 0) == word ? word : IR_NONE;
}

ir_value ir_simplify_float(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    const enum ir_op maker = op_of(builder, a);
    const ir_value inner = operand_of(builder, a, 0);
    switch (op) {
    case IR_FLOAT_EQUAL:
    case IR_FLOAT_LESS:
    case IR_FLOAT_LESS_EQUAL:
        return simplify_float_comparison(builder, op, a, b);
    case IR_FLOAT_ADD:
    case IR_FLOAT_SUBTRACT:
        return simplify_sum(builder, op, a, b);
    case IR_FLOAT_MULTIPLY:
        return simplify_product(builder, a, b);
    case IR_FLOAT_MIN:
    case IR_FLOAT_MAX:
        return a == b || other_operand(builder, a, op, b) ? a : IR_NONE;
    case IR_FLOAT_NEGATE:
        return simplify_negation(builder, a);
    case IR_FLOAT_ABSOLUTE:
        return maker == IR_FLOAT_NEGATE || maker == op ? emit_unary(builder, op, inner) : IR_NONE;
    case IR_FLOAT_ROUND:
    case IR_FLOAT_TRUNCATE:
    case IR_FLOAT_FLOOR:
    case IR_FLOAT_CEILING:
        return is_integral(maker) ? a : IR_NONE;
    case IR_FLOAT_TO_SIGNED:
    case IR_FLOAT_TO_UNSIGNED:
    case IR_FLOAT_TO_SIGNED_NEAREST:
        return simplify_to_integer(builder, op, a);
    case IR_SIGNED_TO_FLOAT:
        return is_natural(builder, a) ? emit_unary(builder, IR_UNSIGNED_TO_FLOAT, a) : IR_NONE;
    case IR_PACK_HALVES:
        return simplify_pack(builder, a, b);
    case IR_UNPACK_LOW_HALF:
    case IR_UNPACK_HIGH_HALF:
        return simplify_unpack(builder, op, a);
    case IR_RECIPROCAL:
        if (maker == IR_FLOAT_NEGATE)
            return negate(builder, emit_unary(builder, op, inner));
        return maker == op && is_loose(builder, a) ? inner : IR_NONE;
    default:
        return IR_NONE;
    }
}
