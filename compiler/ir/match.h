/* Short ways to look at, and add to, the program that a builder holds. None keeps a pointer into it. */
#ifndef COMPILER_IR_MATCH_H
#define COMPILER_IR_MATCH_H

#include "compiler/ir/builder.h"
#include "compiler/ir/range.h"

static inline enum ir_op op_of(const struct ir_builder *builder, ir_value value)
{
    return ir_at(&builder->program, value)->op;
}

static inline ir_value operand_of(const struct ir_builder *builder, ir_value value, unsigned index)
{
    return ir_at(&builder->program, value)->operands[index];
}

static inline uint32_t maximum_of(const struct ir_builder *builder, ir_value value)
{
    return ir_at(&builder->program, value)->maximum;
}

static inline uint32_t low_zeros_of(const struct ir_builder *builder, ir_value value)
{
    return ir_at(&builder->program, value)->low_zeros;
}

static inline uint32_t possible_bits_of(const struct ir_builder *builder, ir_value value)
{
    return ir_possible_bits(ir_range_at(&builder->program, value));
}

static inline bool is_boolean(const struct ir_builder *builder, ir_value value)
{
    return maximum_of(builder, value) <= 1;
}

static inline bool is_natural(const struct ir_builder *builder, ir_value value)
{
    return maximum_of(builder, value) <= INT32_MAX;
}

static inline bool fits_24_bits(const struct ir_builder *builder, ir_value value)
{
    return maximum_of(builder, value) < 1u << 24;
}

static inline bool is_word(const struct ir_builder *builder, ir_value value, uint32_t bits)
{
    return ir_is_constant(&builder->program, value, bits);
}

static inline bool match_constant(const struct ir_builder *builder, ir_value value, uint32_t *bits)
{
    *bits = ir_at(&builder->program, value)->immediate;
    return op_of(builder, value) == IR_CONSTANT;
}

/* Whether `value` is `op` of some `a` and a constant. */
static inline bool match_with_constant(const struct ir_builder *builder, ir_value value, enum ir_op op, ir_value *a,
                                       uint32_t *bits)
{
    *a = operand_of(builder, value, 0);
    *bits = 0;
    return op_of(builder, value) == op && match_constant(builder, operand_of(builder, value, 1), bits);
}

/* The other operand, if `value` is the commutative `op` of `known` and another; or else IR_NONE. */
static inline ir_value other_operand(const struct ir_builder *builder, ir_value value, enum ir_op op, ir_value known)
{
    const ir_value a = operand_of(builder, value, 0), b = operand_of(builder, value, 1);
    return op_of(builder, value) != op ? IR_NONE : a == known ? b : b == known ? a : IR_NONE;
}

/* The Boolean of which `value` is the negation, or IR_NONE. */
static inline ir_value negated_boolean(const struct ir_builder *builder, ir_value value)
{
    const bool negation = op_of(builder, value) == IR_XOR && is_boolean(builder, value) &&
                          is_word(builder, operand_of(builder, value, 1), 1);
    return negation ? operand_of(builder, value, 0) : IR_NONE;
}

/* Whether `value` is the whole product, mod 2^32, of its operands. */
static inline bool is_product(const struct ir_builder *builder, ir_value value)
{
    return op_of(builder, value) == IR_MULTIPLY ||
           (op_of(builder, value) == IR_MULTIPLY_24 && fits_24_bits(builder, operand_of(builder, value, 0)) &&
            fits_24_bits(builder, operand_of(builder, value, 1)));
}

/* Whether `value` is some `a` times a constant, by a multiply or a shift. */
static inline bool match_multiple(const struct ir_builder *builder, ir_value value, ir_value *a, uint32_t *factor)
{
    if (match_with_constant(builder, value, IR_SHIFT_LEFT, a, factor)) {
        *factor = 1u << (*factor & 31);
        return true;
    }
    return is_product(builder, value) && match_constant(builder, operand_of(builder, value, 1), factor);
}

static inline ir_value emit_unary(struct ir_builder *builder, enum ir_op op, ir_value a)
{
    return ir_emit(builder, op, a, IR_NONE, IR_NONE);
}

static inline ir_value emit_binary(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b)
{
    return ir_emit(builder, op, a, b, IR_NONE);
}

static inline ir_value emit_with_constant(struct ir_builder *builder, enum ir_op op, ir_value a, uint32_t bits)
{
    return ir_emit(builder, op, a, ir_constant(builder, bits), IR_NONE);
}

/* The Boolean that says whether `value` is not 0. */
static inline ir_value emit_truth(struct ir_builder *builder, ir_value value)
{
    return is_boolean(builder, value) ? value : ir_not(builder, emit_with_constant(builder, IR_EQUAL, value, 0));
}

#endif
