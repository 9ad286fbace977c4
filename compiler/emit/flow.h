/* What the emitter needs to know of an allocated program as a whole, and the order of its blocks in memory. */
#ifndef COMPILER_EMIT_FLOW_H
#define COMPILER_EMIT_FLOW_H

#include "compiler/vir/vir.h"
#include "ra/ra.h"

#define NO_BLOCK UINT32_MAX

struct emit_block_flow {
    struct ra_set live_in;
    bool is_target;      /* of a branch or a jump */
    bool stores_pending; /* on entry, a store may not have been waited for */

    /* Its way out: a conditional branch, then a jump; either may be NO_BLOCK. Otherwise it falls through. */
    uint32_t branch_target, jump_target;
    uint8_t branch_condition; /* enum qpu_branch_condition */
};

struct emit_flow {
    struct emit_block_flow *blocks;
    index_list layout;          /* leaves out the blocks that only lead on to another */
    bool uses_uniform_register; /* the allocator has put a value in it */
    bool uses_memory_or_barriers;
};

/* Also moves edge code in front of its branch where that is harmless, and sets the instructions' `dying` and
 * `accumulators_live`. */
void emit_analyse_flow(struct vir_program *program, struct arena *arena, struct emit_flow *flow);

#endif
