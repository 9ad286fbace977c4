/* Workgroups of more invocations than the GPU can start. Each lane then runs several, its guests: with 256 lanes, guest
 * g of lane l is invocation 256 g + l. The lanes are a multiple of 16, so subgroups stay as they are. */
#ifndef COMPILER_OPTIMISE_GUESTS_H
#define COMPILER_OPTIMISE_GUESTS_H

#include "compiler/optimise/passes.h"

enum {
    GUESTS_MOST = KERNEL_MAX_INVOCATIONS / KERNEL_MAX_LANES
};

/* Sets the module's `lanes`, and builds the program in which each runs its guests. It is a pass, but since it changes
 * the module it runs only once, before the strategy ladder. The source may be nested two less than IR_MAX_NESTING. */
bool optimise_host_guests(struct optimise_pass *pass);

/* What that pass needs to know of its source, by instruction. */
struct guest_facts {
    bool *differs;      /* between the guests of one lane; an IF or END_LOOP has the flag of its condition */
    ir_value *last_use; /* of a loop's `next` value, that is the loop's end */
    uint32_t *barriers_before;
};

struct guest_facts guests_survey(const struct outline *source, const struct ir_module *module, struct arena *arena);

#endif
