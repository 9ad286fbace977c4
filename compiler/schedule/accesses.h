/* What the planning passes need to know of memory accesses. */
#ifndef COMPILER_SCHEDULE_ACCESSES_H
#define COMPILER_SCHEDULE_ACCESSES_H

#include "compiler/ir/aliasing.h"
#include "compiler/schedule/plan.h"

enum {
    MAX_PLAN_OPERANDS = IR_MAX_LOOKUP_OPERANDS + 1 /* and a predicate; a vector store has fewer */
};

static inline bool plan_touches_memory(const struct ir_instruction *instruction)
{
    return ir_op_is(instruction->op, IR_IS_MEMORY | IR_IS_EFFECT) || instruction->op == IR_TEXEL;
}

static inline bool plan_only_reads(const struct ir_instruction *instruction)
{
    return instruction->op == IR_LOAD || instruction->op == IR_TEXEL;
}

/* The class of the access's object; but what the second uniform stream reads is constant, since it sees no stores. */
uint32_t plan_alias_class(const struct ir_program *program, const struct ir_instruction *access);

/* Whether two accesses, with their whole vectors, or fences or barriers, must keep their order. */
bool plan_must_keep_order(const struct plan *plan, ir_value first, ir_value second);

uint32_t plan_vector_words(const struct plan *plan, ir_value access);

/* The different operands that need a register, of an instruction or a whole vector. Returns their number. */
uint32_t plan_operands(const struct plan *plan, ir_value value, ir_value operands[MAX_PLAN_OPERANDS]);

#endif
