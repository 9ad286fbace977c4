/* Runs a lowered program on batches of 16 lanes, and checks what the later stages will take for granted.
 *
 * A wrong claim about a value seldom changes a result, so random kernels alone rarely show one. Here it fails at once.
 * After lowering, `x = predicate ? load : garbage` that claims `x <= 1` is caught in the first lane whose predicate is
 * false, whether or not anything goes on to trust the claim.
 *
 * Whatever is undefined is random: IR_UNDEFINED, the lanes that a predicate keeps out of a load, padding lanes, and
 * shared and scratch memory until they are written. */
#ifndef TESTS_RANDOM_LANES_LANES_H
#define TESTS_RANDOM_LANES_LANES_H

#include "compiler/ir/ir.h"
#include "tests/random/program.h"

struct lanes_job {
    const struct ir_program *lowered;
    const struct kernel *kernel;
    uint32_t groups;
    bool has_images; /* then lookups give words that follow from their operands alone, and the buffers are not compared
                      */
    const struct results *results;
    uint64_t seed; /* of the garbage */
};

/* Fails, and says where, if
 *  - a value leaves its claimed range in a live lane;
 *  - a branch, a rotation or a load from the uniform stream is not the same in all live lanes;
 *  - an access leaves its memory, or the uniform stream reads what the kernel has changed;
 *  - or a buffer ends with other contents than `results` has. */
MUST_USE bool lanes_check(const struct lanes_job *job, struct arena *arena, struct error *error);

#endif
