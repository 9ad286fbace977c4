/* Reshapes the sums and products that make the offsets of accesses. Each is taken apart into
 *
 *     fixed + moving + multiple x stride + constant
 *
 * The constant goes into the access's immediate, so that neighbours share one offset value. `fixed` does not change
 * in the loop at hand, so that it can be computed before it. A stride is a parameter such as a row's length; accesses
 * that differ only in its multiple step from one to the next with an add. */
#ifndef COMPILER_OPTIMISE_OFFSETS_H
#define COMPILER_OPTIMISE_OFFSETS_H

#include "compiler/optimise/rewrite.h"

enum {
    RECENT_STEPS = 16
};

struct offset_step {
    ir_value base, stride, sum; /* sum = base + multiple x stride */
    uint32_t multiple;
};

struct offsets {
    struct rewriter *rewriter;
    struct offset_role *roles; /* by source value */
    LIST_OF(struct offset_form) forms;
    ir_value loop; /* the source's innermost one, here; the pass keeps it */
    struct offset_step steps[RECENT_STEPS];
    uint32_t step_count;
};

void offsets_start(struct offsets *offsets, struct rewriter *rewriter);

/* To be called for each pure instruction. Returns whether its value is also needed as it is. */
bool offsets_visit(struct offsets *offsets, ir_value at);

/* The source's access, with new operands. */
struct ir_instruction offsets_access(struct offsets *offsets, ir_value at);

#endif
