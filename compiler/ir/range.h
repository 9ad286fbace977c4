/* What is known of a value's bits, from what is known of its operands. */
#ifndef COMPILER_IR_RANGE_H
#define COMPILER_IR_RANGE_H

#include "compiler/ir/ir.h"

/* A multiple of 2 to the power `low_zeros` that is, unsigned, at most `maximum`. */
struct ir_range {
    uint32_t maximum, low_zeros;
};

static inline struct ir_range ir_range_at(const struct ir_program *program, ir_value value)
{
    return (struct ir_range){ ir_at(program, value)->maximum, ir_at(program, value)->low_zeros };
}

/* The mask of the bits that may be set. */
static inline uint32_t ir_possible_bits(struct ir_range range)
{
    if (range.maximum == 0 || range.low_zeros >= 32)
        return 0;
    return UINT32_MAX >> (31 - highest_bit(range.maximum)) & UINT32_MAX << range.low_zeros;
}

static inline struct ir_range ir_range_union(struct ir_range a, struct ir_range b)
{
    return (struct ir_range){ max_u32(a.maximum, b.maximum), min_u32(a.low_zeros, b.low_zeros) };
}

/* The range of `instruction`, whose operands are values of `program` with the ranges `operands`. An undefined value
 * has the range of 0, so that it widens no other. */
struct ir_range ir_range_of(const struct ir_program *program, const struct ir_instruction *instruction,
                            const struct ir_range operands[3]);

#endif
