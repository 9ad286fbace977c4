/* The optimiser: all passes from the IR to the IR that know nothing of lanes or registers. */
#ifndef COMPILER_OPTIMISE_OPTIMISE_H
#define COMPILER_OPTIMISE_OPTIMISE_H

#include "compiler/ir/ir.h"
#include "compiler/passes.h"

/* What the strategy ladder can turn off. */
enum optimisation {
    OPTIMISE_CODE_MOTION = 1, /* out of loops, and into the arms that use a value */
    OPTIMISE_UNROLLING = 2,
};

struct optimise_options {
    unsigned allowed; /* enum optimisation */
    bool verify;      /* run ir_verify after each pass */
    struct pass_switches switches;
};

/* Builds `result` in `arena` and leaves `program` as it was, so that the ladder can come back to it; the module may
 * gain objects. `result` has no dead code and none of the six ops that the hardware lacks. The local objects that it
 * still accesses go to scratch memory. `applied` gets the optimisations that changed anything.
 *
 * Fails with ERROR_TOO_LARGE or ERROR_INTERNAL. */
MUST_USE bool optimise_program(const struct ir_program *program, const struct optimise_options *options,
                               struct arena *arena, struct ir_program *result, unsigned *applied, struct error *error);

/* Comes before all that, once. Makes a program whose workgroup has more than KERNEL_MAX_LANES invocations into one for
 * that many at most (guests.h), in `arena`; leaves any other alone. */
MUST_USE bool optimise_large_workgroup(struct ir_program *program, const struct optimise_options *options,
                                       struct arena *arena, struct error *error);

#endif
