/* What is known of a value's bits, from what is known of its operands.
 *
 * What a range promises:
 *
 * - Before lowering, it holds for every invocation that runs the instruction. That of a pure instruction follows from
 *   its operands' alone, never from the arm that it stands in, so it still holds when the instruction is moved.
 * - After lowering, it holds in every live lane, active or not, since a merge such as `mask ? x : 1` may become the
 *   word `(mask ^ 1) | x`. So a load under a predicate, whose other lanes get garbage, claims nothing from the contents
 *   of memory, and lowering gives up what only a loop's test proved of a phi. Padding lanes have no promise.
 * - An undefined value is any word, and so is a phi that may pass one on. The exception is a Boolean phi, which the
 *   builder gives a 0 in its place.
 *
 * Only a read outside a constant table can break a range. */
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

static inline bool ir_range_is_within(struct ir_range part, struct ir_range whole)
{
    return part.maximum <= whole.maximum && part.low_zeros >= whole.low_zeros;
}

static inline struct ir_range ir_range_union(struct ir_range a, struct ir_range b)
{
    return (struct ir_range){ max_u32(a.maximum, b.maximum), min_u32(a.low_zeros, b.low_zeros) };
}

/* The range of `instruction`, whose operands are values of `program` with the ranges `operands`. */
struct ir_range ir_range_of(const struct ir_program *program, const struct ir_instruction *instruction,
                            const struct ir_range operands[3]);

/* Gives the instruction that range, from those that its operands have in `program`. */
static inline void ir_set_range(const struct ir_program *program, struct ir_instruction *instruction)
{
    const struct ir_range operands[3] = { ir_range_at(program, instruction->operands[0]),
                                          ir_range_at(program, instruction->operands[1]),
                                          ir_range_at(program, instruction->operands[2]) };
    const struct ir_range range = ir_range_of(program, instruction, operands);
    instruction->maximum = range.maximum;
    instruction->low_zeros = (uint8_t)range.low_zeros;
}

#endif
