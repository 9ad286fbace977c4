/* Lowers a program for one invocation to one for a batch of 16 lanes that share a program counter.
 *
 * The QPU has no execution mask, so the mask becomes an ordinary Boolean. Both arms of a divergent IF run, its phis
 * become SELECTs, and the accesses in them get the mask as their predicate. A divergent loop goes round until no lane
 * wants to, and holds the results of the lanes that have left. Every IF and END_LOOP that remains has a condition that
 * is the same in all live lanes, so it is a real branch; `IF BALLOT(mask)` skips an arm that no lane takes.
 *
 * In the result, an access's offset counts from the start of its buffer, or of all shared memory, scratch or tables.
 * The only cross-lane ops left are those that the target has, and they work on all live lanes. */
#ifndef COMPILER_LOWER_LOWER_H
#define COMPILER_LOWER_LOWER_H

#include "compiler/ir/ir.h"
#include "compiler/target.h"

enum {
    /* A flag of a load: all lanes read one word that nothing writes, so the second uniform stream can serve it. */
    LOWERED_FROM_STREAM = 0x80,
    /* A flag of an access, IF or END_LOOP: helper lanes take part in it, or have a say in its branch. */
    LOWERED_FOR_HELPERS = 0x40,
    /* A kind of uniform beside those of the driver: the scratch words per thread, known only after allocation. */
    UNIFORM_SCRATCH_WORDS = 0xff,
};

/* Sets the fields of `kernel` that describe its memory and its use of barriers and subgroups. Without `indexes_stream`,
 * only a load at a constant offset is LOWERED_FROM_STREAM. */
void lower_program(const struct ir_program *program, const struct target *target, bool indexes_stream,
                   struct arena *arena, struct ir_program *lowered, struct kernel *kernel);

/* Checks all that ir.h and this header say of a lowered program's form. Fails with ERROR_INTERNAL. */
MUST_USE bool lower_verify(const struct ir_program *lowered, const struct target *target, const struct kernel *kernel,
                           struct arena *scratch, struct error *error);

#endif
