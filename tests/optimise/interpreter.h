/* Runs one invocation of a program, and fails the test if a value leaves the range that the program claims for it. */
#ifndef TESTS_OPTIMISE_INTERPRETER_H
#define TESTS_OPTIMISE_INTERPRETER_H

#include "compiler/ir/ir.h"

enum {
    BUFFER_WORDS = 256,
    PUSH_WORDS = KERNEL_MAX_PUSH_BYTES / 4,
};

struct machine {
    uint32_t buffer[BUFFER_WORDS]; /* every buffer is bound to this */
    uint32_t push[PUSH_WORDS];
    uint32_t local_index, group_id;
    int reciprocal_ulps; /* the error of IR_RECIPROCAL */
    uint32_t executed;   /* instructions that are not floating */
};

/* Returns the last value of each instruction. */
const uint32_t *interpret(const struct ir_program *program, struct machine *machine, struct arena *arena);

#endif
