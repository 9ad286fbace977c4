/* Builds a program one instruction at a time, simplifying as it goes: it folds constants, applies algebraic
 * identities, reuses an equal pure value that is in scope, and works out each value's `maximum` and `low_zeros`.
 * So an emit may add nothing, or several instructions, and any pointer into the program is stale after it. */
#ifndef COMPILER_IR_BUILDER_H
#define COMPILER_IR_BUILDER_H

#include "compiler/ir/ir.h"

struct ir_numbering;

struct ir_builder {
    struct ir_program program;
    struct arena *arena;
    uint32_t line; /* given to each new instruction that names none */
    uint8_t flags; /* given to each instruction of `ir_emit` */
    struct ir_numbering *numbering;

    /* If not 0, a recent equal value from this instruction on is reused even though its arm has closed. The program is
     * then not well formed until the caller has moved such values out of their arms. */
    ir_value revives_from;
    bool has_revived;
};

/* `expected` is a guess at the number of instructions. */
void ir_builder_start(struct ir_builder *builder, struct ir_module *module, uint32_t expected, struct arena *arena);

/* Any instruction; `maximum` and `low_zeros` are ignored, except on a LOOP_PHI, where the caller vouches for them
 * (a `maximum` of 0 there says nothing). Control instructions are added as they are, and open and close scopes.
 * Accesses are never merged here, but a constant term of the offset moves into `immediate`. */
ir_value ir_add(struct ir_builder *builder, const struct ir_instruction *instruction);

/* The same, with other first operands. */
ir_value ir_add_like(struct ir_builder *builder, const struct ir_instruction *instruction, ir_value a, ir_value b,
                     ir_value c);

/* An instruction that has operands alone; the unused ones are IR_NONE. */
ir_value ir_emit(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b, ir_value c);

ir_value ir_constant(struct ir_builder *builder, uint32_t bits);

/* The negation of a Boolean. */
ir_value ir_not(struct ir_builder *builder, ir_value boolean);

/* In place of END_IF: takes the open IF and its ELSE away, so that both arms always run. */
void ir_flatten_if(struct ir_builder *builder, ir_value at_if, ir_value at_else);

/* Whether the arm or loop body that made the value is still open. */
bool ir_is_in_scope(const struct ir_builder *builder, ir_value value);

/* Closes a LOOP_PHI, once `next` has been built. If the phi claims a range, an undefined `next` becomes 0. */
void ir_set_next(struct ir_builder *builder, ir_value loop_phi, ir_value next);

/* Notes that `value` is stored to the local `object`. A value keeps the first name that it gets. */
void ir_give_name(struct ir_builder *builder, ir_value value, uint32_t object);

#endif
