/* Where the IR's control instructions lead, for the interpreters that the tests have. */
#ifndef TESTS_OPTIMISE_JUMPS_H
#define TESTS_OPTIMISE_JUMPS_H

#include "compiler/ir/ir.h"

/* IF -> ELSE -> END_IF, and END_LOOP -> LOOP. */
static inline ir_value *find_jumps(const struct ir_program *program, struct arena *arena)
{
    ir_value *jumps = ARENA_ARRAY(arena, ir_value, program->instructions.count);
    index_list open = { 0 };
    for (ir_value at = 0; at < program->instructions.count; at++) {
        const unsigned op = ir_at(program, at)->op;
        if (op == IR_ELSE || op == IR_END_IF)
            jumps[open.items[--open.count]] = at;
        if (op == IR_END_LOOP)
            jumps[at] = open.items[--open.count];
        if (op == IR_IF || op == IR_ELSE || op == IR_LOOP)
            LIST_PUSH(arena, &open, at);
    }
    return jumps;
}

#endif
