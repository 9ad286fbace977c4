/* The structure of a program, and which of its instructions matter. */
#ifndef COMPILER_OPTIMISE_OUTLINE_H
#define COMPILER_OPTIMISE_OUTLINE_H

#include "compiler/ir/ir.h"

struct outline_place {
    ir_value scope;   /* the IF, ELSE or LOOP whose arm or body holds the instruction; 0 at the top */
    ir_value partner; /* IF -> ELSE -> END_IF -> IF; LOOP <-> END_LOOP; a phi of any kind -> its IF or LOOP */
    uint32_t uses;    /* by live instructions; not 0 for all that is live, with a result or not */
};

struct outline {
    const struct ir_instruction *code;
    uint32_t count;
    struct outline_place *places;
    uint32_t depth; /* of the deepest nest */
    uint32_t loop_count;
};

/* Finds the structure, and takes every instruction as used once. */
void outline_structure(struct outline *outline, const struct ir_program *program, struct arena *arena);

/* Counts the uses. Live are effects, loops that might not end, and all that they need. */
void outline_uses(struct outline *outline, struct arena *arena);

static inline ir_value outline_partner(const struct outline *outline, ir_value at)
{
    return outline->places[at].partner;
}

/* Whether the instruction is live and costs anything where it stands. */
static inline bool outline_is_work(const struct outline *outline, ir_value at)
{
    return outline->places[at].uses && outline->code[at].op > IR_UNIFORM;
}

/* The first instruction after the phis that follow the LOOP, END_LOOP or END_IF `edge`. */
static inline ir_value outline_after_phis(const struct outline *outline, ir_value edge)
{
    ir_value at = edge + 1;
    while (at < outline->count && (outline->code[at].op <= IR_UNIFORM || ir_is_phi(outline->code[at].op)))
        at++;
    return at;
}

/* The first live phi after `at`, which is such an edge or one of its phis; or IR_NONE. */
static inline ir_value outline_next_phi(const struct outline *outline, ir_value at)
{
    while (++at < outline->count && (outline->code[at].op <= IR_UNIFORM || ir_is_phi(outline->code[at].op)))
        if (outline_is_work(outline, at))
            return at;
    return IR_NONE;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `phi` is a name to declare */
#define FOR_EACH_PHI(phi, outline, edge)                                                                               \
    for (ir_value phi = outline_next_phi(outline, edge); phi != IR_NONE; phi = outline_next_phi(outline, phi))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether `value`, which is in scope within `loop`, is made before it. */
static inline bool outline_precedes(const struct outline *outline, ir_value value, ir_value loop)
{
    return value < loop || ir_op_is(outline->code[value].op, IR_IS_FLOATING);
}

/* The Boolean of which `value` is the negation, or IR_NONE. */
static inline ir_value outline_negated(const struct outline *outline, ir_value value)
{
    const struct ir_instruction *maker = &outline->code[value], *second = &outline->code[maker->operands[1]];
    const bool negation = maker->op == IR_XOR && maker->maximum <= 1 && second->op == IR_CONSTANT && second->immediate;
    return negation ? maker->operands[0] : IR_NONE;
}

/* Whether the instruction gives the whole product, mod 2^32, of its first operand and a factor. */
static inline bool is_multiplication(const struct outline *source, const struct ir_instruction *maker)
{
    const struct ir_instruction *a = &source->code[maker->operands[0]], *b = &source->code[maker->operands[1]];
    return maker->op == IR_MULTIPLY || (maker->op == IR_SHIFT_LEFT && b->op == IR_CONSTANT) ||
           (maker->op == IR_MULTIPLY_24 && (a->maximum | b->maximum) < 1u << 24);
}

/* About how many ALU operations the instruction comes to. */
static inline uint32_t operation_cost(unsigned op)
{
    if (op >= IR_MULTIPLY_HIGH && op <= IR_REMAINDER_SIGNED)
        return 12;
    if (ir_op_is(op, IR_IS_MEMORY | IR_IS_EFFECT | IR_IS_CROSS_LANE) || op == IR_IF || op == IR_END_LOOP)
        return 3;
    return op == IR_MULTIPLY ? 2 : op > IR_UNIFORM && !ir_op_is(op, IR_IS_CONTROL);
}

#endif
