/* Takes the value of a load from a recent load or store of the same place. An older one is left alone: holding its
 * value would cost a register for longer than the lookup is worth. */
#ifndef COMPILER_OPTIMISE_FORWARD_H
#define COMPILER_OPTIMISE_FORWARD_H

#include "compiler/optimise/rewrite.h"

/* Times are places in the new program. */
struct forwarder {
    struct rewriter *rewriter;
    ir_value *recent; /* accesses, by a hash of their place */
    struct class_writes *classes;
    ir_value last_ordering, last_loop_edge;
};

void forwarder_start(struct forwarder *forwarder, struct rewriter *rewriter);

/* Adds an access, fence or barrier whose operands are new values; or gives the value that it would load. */
ir_value forwarder_add(struct forwarder *forwarder, const struct ir_instruction *instruction);

/* To be called where a loop starts and where it ends. */
static inline void forwarder_forget(struct forwarder *forwarder)
{
    forwarder->last_loop_edge = rewrite_count(forwarder->rewriter) - 1;
}

#endif
