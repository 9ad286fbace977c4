#include "compiler/spirv/numbers/pairs.h"

static struct spirv_pair one_word(ir_value word)
{
    return (struct spirv_pair){ word, IR_NONE };
}

static struct spirv_pair long_extreme(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a,
                                      struct spirv_pair b)
{
    const bool is_signed = op == IR_MIN_SIGNED || op == IR_MAX_SIGNED,
               least = op == IR_MIN_SIGNED || op == IR_MIN_UNSIGNED;
    const ir_value is_less = spirv_long_compare(reader, is_signed ? IR_LESS_SIGNED : IR_LESS_UNSIGNED, a, b);
    return spirv_pair_choose(reader, is_less, least ? a : b, least ? b : a);
}

static struct spirv_pair apply_to_doubles(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a,
                                          struct spirv_pair b)
{
    switch (op) {
    case IR_FLOAT_EQUAL:
    case IR_FLOAT_LESS:
    case IR_FLOAT_LESS_EQUAL:
        return one_word(spirv_double_compare(reader, op, a, b));
    case IR_FLOAT_ADD:
        return spirv_double_add(reader, a, b);
    case IR_FLOAT_SUBTRACT:
        return spirv_double_add(reader, a, spirv_double_negate(reader, b));
    case IR_FLOAT_MULTIPLY:
        return spirv_double_multiply(reader, a, b);
    case IR_FLOAT_MIN:
    case IR_FLOAT_MAX:
        return spirv_double_extreme(reader, op, a, b);
    case IR_FLOAT_NEGATE:
        return spirv_double_negate(reader, a);
    case IR_FLOAT_ABSOLUTE:
        return spirv_double_absolute(reader, a);
    case IR_RECIPROCAL:
    case IR_RECIPROCAL_ROOT:
        a = op == IR_RECIPROCAL ? a : spirv_double_root(reader, a);
        return spirv_double_divide(reader, spirv_pair_constant(reader, DOUBLE_ONE), a);
    default:
        INVARIANT(reader->arena, op >= IR_FLOAT_ROUND && op <= IR_FLOAT_CEILING);
        return spirv_double_round(reader, op, a);
    }
}

struct spirv_pair spirv_pair_apply(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a, struct spirv_pair b)
{
    switch (op) {
    case IR_ADD:
        return spirv_long_add(reader, a, b);
    case IR_SUBTRACT:
        return spirv_long_subtract(reader, a, b);
    case IR_MULTIPLY:
        return spirv_long_multiply(reader, a, b);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return spirv_long_bitwise(reader, op, a, b);
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_SHIFT_RIGHT_SIGNED:
        return spirv_long_shift(reader, op, a, b.low);
    case IR_MIN_SIGNED:
    case IR_MAX_SIGNED:
    case IR_MIN_UNSIGNED:
    case IR_MAX_UNSIGNED:
        return long_extreme(reader, op, a, b);
    case IR_LEADING_ZEROS:
        return one_word(spirv_long_leading_zeros(reader, a));
    case IR_DIVIDE:
    case IR_REMAINDER:
    case IR_DIVIDE_SIGNED:
    case IR_REMAINDER_SIGNED:
        return spirv_long_divide(reader, op, a, b);
    case IR_EQUAL:
    case IR_LESS_SIGNED:
    case IR_LESS_UNSIGNED:
        return one_word(spirv_long_compare(reader, op, a, b));
    default:
        return apply_to_doubles(reader, op, a, b);
    }
}
