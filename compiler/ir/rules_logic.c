/* Rules for Booleans, integer comparisons and selections. */
#include "compiler/ir/rules.h"

enum {
    IMPLICATION_DEPTH = 3
};

/* Whether the Boolean `claim` is known to be `claimed` wherever the Boolean `fact` is `holds`. */
static bool implies(const struct ir_builder *builder, ir_value fact, bool holds, ir_value claim, bool claimed,
                    unsigned depth)
{
    if (negated_boolean(builder, fact)) {
        fact = operand_of(builder, fact, 0);
        holds = !holds;
    }
    if (negated_boolean(builder, claim)) {
        claim = operand_of(builder, claim, 0);
        claimed = !claimed;
    }
    if (fact == claim)
        return holds == claimed;
    for (unsigned i = 0; i < 2 && depth > 0; i++) {
        if (fact > claim && op_of(builder, fact) == (holds ? IR_AND : IR_OR) &&
            is_boolean(builder, operand_of(builder, fact, 1 - i)) &&
            is_boolean(builder, operand_of(builder, fact, i)) &&
            implies(builder, operand_of(builder, fact, i), holds, claim, claimed, depth - 1))
            return true;
        if (claim > fact && op_of(builder, claim) == (claimed ? IR_OR : IR_AND) &&
            is_boolean(builder, operand_of(builder, claim, i)) &&
            implies(builder, fact, holds, operand_of(builder, claim, i), claimed, depth - 1))
            return true;
    }
    return false;
}

/* What is left of the Boolean `value` where `fact` is `holds`, if that is simpler; or else IR_NONE. */
static ir_value given(struct ir_builder *builder, ir_value value, ir_value fact, bool holds)
{
    for (unsigned claimed = 0; claimed < 2; claimed++)
        if (implies(builder, fact, holds, value, claimed, IMPLICATION_DEPTH))
            return ir_constant(builder, claimed);
    const ir_value negated = negated_boolean(builder, value), inner = negated ? negated : value;
    const enum ir_op op = op_of(builder, inner);
    /* A plain chain stays, because its first links are likely to be in use as they are. */
    if ((op != IR_AND && op != IR_OR) || (!negated && (op == IR_AND) == holds))
        return IR_NONE;
    for (unsigned i = 0; i < 2; i++) {
        const ir_value known = operand_of(builder, inner, i), rest = operand_of(builder, inner, 1 - i);
        if (is_boolean(builder, known) && is_boolean(builder, rest) &&
            implies(builder, fact, holds, known, op == IR_AND, 1))
            return negated ? ir_not(builder, rest) : rest;
    }
    return IR_NONE;
}

ir_value ir_simplify_boolean(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    ir_value rest;
    if (op == IR_XOR) {
        if (op_of(builder, b) == IR_CONSTANT)
            return IR_NONE;
        if ((rest = negated_boolean(builder, a)))
            return ir_not(builder, emit_binary(builder, IR_XOR, rest, b));
        return (rest = negated_boolean(builder, b)) ? ir_not(builder, emit_binary(builder, IR_XOR, a, rest)) : IR_NONE;
    }
    /* One operand matters only where the other does not decide. */
    if ((rest = given(builder, b, a, op == IR_AND)))
        return emit_binary(builder, op, a, rest);
    if ((rest = given(builder, a, b, op == IR_AND)))
        return emit_binary(builder, op, rest, b);
    for (unsigned i = 0; i < 2 && op == IR_OR && op_of(builder, a) == IR_AND; i++) {
        const ir_value common = operand_of(builder, a, i), other = operand_of(builder, a, 1 - i);
        if ((rest = other_operand(builder, b, IR_AND, common)) &&
            (negated_boolean(builder, rest) == other || negated_boolean(builder, other) == rest) &&
            is_boolean(builder, common))
            return common;
    }
    return IR_NONE;
}

static ir_value simplify_equal(struct ir_builder *builder, ir_value a, ir_value b)
{
    ir_value x;
    uint32_t bits, inner;
    if (is_boolean(builder, a) && is_boolean(builder, b))
        return ir_not(builder, emit_binary(builder, IR_XOR, a, b));
    if (!match_constant(builder, b, &bits))
        return IR_NONE;
    if (bits > maximum_of(builder, a) || (bits & ~possible_bits_of(builder, a)))
        return ir_constant(builder, 0);
    if (bits == 0 && (op_of(builder, a) == IR_XOR || op_of(builder, a) == IR_SUBTRACT))
        return emit_binary(builder, IR_EQUAL, operand_of(builder, a, 0), operand_of(builder, a, 1));
    if (match_with_constant(builder, a, IR_XOR, &x, &inner))
        return emit_with_constant(builder, IR_EQUAL, x, bits ^ inner);
    return IR_NONE;
}

static ir_value simplify_less_unsigned(struct ir_builder *builder, ir_value a, ir_value b)
{
    uint32_t bits;
    if (match_constant(builder, b, &bits)) {
        if (bits == 0 || maximum_of(builder, a) < bits)
            return ir_constant(builder, bits != 0);
        if (bits == 1)
            return emit_with_constant(builder, IR_EQUAL, a, 0);
    } else if (match_constant(builder, a, &bits)) {
        if (maximum_of(builder, b) <= bits)
            return ir_constant(builder, 0);
        if (bits == 0)
            return emit_truth(builder, b);
    }
    return IR_NONE;
}

static bool chooses_constants(const struct ir_builder *builder, ir_value value)
{
    return op_of(builder, value) == IR_SELECT && op_of(builder, operand_of(builder, value, 1)) == IR_CONSTANT &&
           op_of(builder, operand_of(builder, value, 2)) == IR_CONSTANT;
}

ir_value ir_simplify_comparison(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    if (a == b)
        return ir_constant(builder, op == IR_EQUAL);
    if (op_of(builder, b) == IR_CONSTANT && chooses_constants(builder, a)) {
        const ir_value first = emit_binary(builder, op, operand_of(builder, a, 1), b);
        const ir_value second = emit_binary(builder, op, operand_of(builder, a, 2), b);
        return ir_emit(builder, IR_SELECT, operand_of(builder, a, 0), first, second);
    }
    if (op == IR_EQUAL)
        return simplify_equal(builder, a, b);
    if (op == IR_LESS_UNSIGNED)
        return simplify_less_unsigned(builder, a, b);
    if (is_natural(builder, a) && is_natural(builder, b))
        return emit_binary(builder, IR_LESS_UNSIGNED, a, b);
    if (is_natural(builder, a) && op_of(builder, b) == IR_CONSTANT)
        return ir_constant(builder, 0);
    if (is_natural(builder, b) && op_of(builder, a) == IR_CONSTANT)
        return ir_constant(builder, 1);
    return IR_NONE;
}

static ir_value select_booleans(struct ir_builder *builder, ir_value condition, ir_value a, ir_value b)
{
    if (is_word(builder, b, 0) || implies(builder, condition, false, b, false, IMPLICATION_DEPTH))
        return emit_binary(builder, IR_AND, condition, a);
    if (is_word(builder, a, 1) || implies(builder, condition, true, a, true, IMPLICATION_DEPTH))
        return emit_binary(builder, IR_OR, condition, b);
    if (is_word(builder, a, 0) || implies(builder, condition, true, a, false, IMPLICATION_DEPTH))
        return emit_binary(builder, IR_AND, ir_not(builder, condition), b);
    if (is_word(builder, b, 1) || implies(builder, condition, false, b, true, IMPLICATION_DEPTH))
        return emit_binary(builder, IR_OR, ir_not(builder, condition), a);
    return IR_NONE;
}

/* A choice between the very two values that the condition compares. */
static ir_value select_compared(struct ir_builder *builder, ir_value condition, ir_value a, ir_value b)
{
    const ir_value left = operand_of(builder, condition, 0), right = operand_of(builder, condition, 1);
    const bool least = left == a && right == b;
    if (!least && (left != b || right != a))
        return IR_NONE;
    switch (op_of(builder, condition)) {
    case IR_EQUAL:
        return b;
    case IR_LESS_SIGNED:
        return emit_binary(builder, least ? IR_MIN_SIGNED : IR_MAX_SIGNED, a, b);
    case IR_LESS_UNSIGNED:
        return emit_binary(builder, least ? IR_MIN_UNSIGNED : IR_MAX_UNSIGNED, a, b);
    case IR_FLOAT_LESS:
    case IR_FLOAT_LESS_EQUAL:
        if ((builder->flags | ir_at(&builder->program, condition)->flags) & IR_EXACT)
            return IR_NONE;
        return emit_binary(builder, least ? IR_FLOAT_MIN : IR_FLOAT_MAX, a, b);
    default:
        return IR_NONE;
    }
}

/* `condition` is `holds` ? `inner` : `other`, where `inner` is a selection too. */
static ir_value select_nested(struct ir_builder *builder, ir_value condition, bool holds, ir_value inner,
                              ir_value other)
{
    if (op_of(builder, inner) != IR_SELECT || !is_boolean(builder, operand_of(builder, inner, 0)))
        return IR_NONE;
    const ir_value test = operand_of(builder, inner, 0);
    for (unsigned arm = 1; arm <= 2; arm++) {
        const ir_value chosen = operand_of(builder, inner, arm);
        if (implies(builder, condition, holds, test, arm == 1, IMPLICATION_DEPTH))
            return ir_emit(builder, IR_SELECT, condition, holds ? chosen : other, holds ? other : chosen);
        if (operand_of(builder, inner, 3 - arm) == other) {
            const ir_value first = holds ? condition : ir_not(builder, condition);
            const ir_value both = emit_binary(builder, IR_AND, first, arm == 1 ? test : ir_not(builder, test));
            return ir_emit(builder, IR_SELECT, both, chosen, other);
        }
    }
    return IR_NONE;
}

ir_value ir_simplify_select(struct ir_builder *builder, ir_value condition, ir_value a, ir_value b)
{
    ir_value found;
    uint32_t bits;
    if (match_constant(builder, condition, &bits))
        return bits ? a : b;
    if (a == b || op_of(builder, b) == IR_UNDEFINED)
        return a;
    if (op_of(builder, a) == IR_UNDEFINED)
        return b;
    if ((found = negated_boolean(builder, condition)))
        return ir_emit(builder, IR_SELECT, found, b, a);
    if (!is_boolean(builder, condition))
        return IR_NONE;
    if (is_boolean(builder, a) && is_boolean(builder, b) && (found = select_booleans(builder, condition, a, b)))
        return found;
    if ((found = select_compared(builder, condition, a, b)) || (found = select_nested(builder, condition, true, a, b)))
        return found;
    return select_nested(builder, condition, false, b, a);
}
