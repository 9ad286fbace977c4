/* Finds the loops that have to be unrolled for a local array to leave memory. */
#ifndef COMPILER_OPTIMISE_ARRAY_LOOPS_H
#define COMPILER_OPTIMISE_ARRAY_LOOPS_H

#include "compiler/optimise/rewrite.h"
#include "compiler/tuning.h"

/* By instruction: whether it is a LOOP whose counter goes into the offsets of an array, all of which unrolling can
 * make constant. The rewriter need have only its source and its scratch arena. */
const bool *array_loops_find(struct rewriter *rewriter, const struct ir_module *module);

/* What the instruction adds to the size of an unrolled loop. An access to a local array is taken to become a value. */
static inline uint32_t unrolled_cost(const struct ir_module *module, const struct ir_instruction *instruction)
{
    const bool is_local =
        ir_op_is(instruction->op, IR_IS_MEMORY) && module->objects.items[instruction->object].space == IR_SPACE_LOCAL;
    return is_local ? 1 : operation_cost(instruction->op);
}

#endif
