/* The six ops that the hardware lacks, in terms of those that it has. */
#ifndef COMPILER_OPTIMISE_EXPAND_H
#define COMPILER_OPTIMISE_EXPAND_H

#include "compiler/ir/builder.h"

static inline bool needs_expansion(unsigned op)
{
    return op >= IR_MULTIPLY_HIGH && op <= IR_REMAINDER_SIGNED;
}

ir_value optimise_expand_op(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b);

#endif
