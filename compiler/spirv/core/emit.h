/* Short ways to add to the IR.
 *
 * C leaves open the order in which arguments are evaluated, and all CPUs must build the same program: so at most one
 * argument of any call may itself emit. */
#ifndef COMPILER_SPIRV_CORE_EMIT_H
#define COMPILER_SPIRV_CORE_EMIT_H

#include "compiler/spirv/core/context.h"

#define SIGN_BIT 0x80000000u

static inline ir_value integer(struct spirv_reader *reader, uint32_t bits)
{
    return ir_constant(&reader->builder, bits);
}

static inline ir_value real(struct spirv_reader *reader, float number)
{
    return integer(reader, float_to_bits(number));
}

static inline bool is_constant(const struct spirv_reader *reader, ir_value value, uint32_t *bits)
{
    const struct ir_instruction *instruction = ir_at(&reader->builder.program, value);
    *bits = instruction->immediate;
    return instruction->op == IR_CONSTANT;
}

static inline ir_value unary(struct spirv_reader *reader, enum ir_op op, ir_value a)
{
    return ir_emit(&reader->builder, op, a, IR_NONE, IR_NONE);
}

static inline ir_value binary(struct spirv_reader *reader, enum ir_op op, ir_value a, ir_value b)
{
    return ir_emit(&reader->builder, op, a, b, IR_NONE);
}

static inline ir_value with_integer(struct spirv_reader *reader, enum ir_op op, ir_value a, uint32_t b)
{
    return binary(reader, op, a, integer(reader, b));
}

static inline ir_value with_real(struct spirv_reader *reader, enum ir_op op, ir_value a, float b)
{
    return binary(reader, op, a, real(reader, b));
}

static inline ir_value choose(struct spirv_reader *reader, ir_value condition, ir_value if_true, ir_value if_false)
{
    return ir_emit(&reader->builder, IR_SELECT, condition, if_true, if_false);
}

static inline ir_value negation(struct spirv_reader *reader, ir_value condition)
{
    return ir_not(&reader->builder, condition);
}

static inline ir_value float_add(struct spirv_reader *reader, ir_value a, ir_value b)
{
    return binary(reader, IR_FLOAT_ADD, a, b);
}

static inline ir_value float_subtract(struct spirv_reader *reader, ir_value a, ir_value b)
{
    return binary(reader, IR_FLOAT_SUBTRACT, a, b);
}

static inline ir_value float_multiply(struct spirv_reader *reader, ir_value a, ir_value b)
{
    return binary(reader, IR_FLOAT_MULTIPLY, a, b);
}

static inline ir_value float_divide(struct spirv_reader *reader, ir_value a, ir_value b)
{
    return float_multiply(reader, a, unary(reader, IR_RECIPROCAL, b));
}

/* An instruction with at most one operand, and a `detail` or `immediate`. */
static inline ir_value detailed(struct spirv_reader *reader, enum ir_op op, ir_value a, uint32_t detail,
                                uint32_t immediate)
{
    const struct ir_instruction instruction = {
        .op = (uint8_t)op,
        .detail = (uint8_t)detail,
        .flags = op == IR_REDUCE || op == IR_INCLUSIVE_SCAN || op == IR_EXCLUSIVE_SCAN ? reader->builder.flags : 0,
        .operands = { a },
        .immediate = immediate,
    };
    return ir_add(&reader->builder, &instruction);
}

static inline ir_value nullary(struct spirv_reader *reader, enum ir_op op)
{
    return detailed(reader, op, IR_NONE, 0, 0);
}

static inline ir_value uniform(struct spirv_reader *reader, enum kernel_uniform_kind kind, uint32_t index)
{
    return detailed(reader, IR_UNIFORM, IR_NONE, kind, index);
}

#endif
