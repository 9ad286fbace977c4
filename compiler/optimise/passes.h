/* The passes. Each reads `source`, whose uses are counted, and builds the next program. */
#ifndef COMPILER_OPTIMISE_PASSES_H
#define COMPILER_OPTIMISE_PASSES_H

#include "compiler/optimise/outline.h"

struct optimise_pass {
    struct outline source;
    struct ir_module *module;
    unsigned allowed, applied; /* enum optimisation */
    bool loops_are_rotated;
    bool has_locals;            /* some may still be accessed */
    bool is_shaped;             /* so that the code is about as long as it will stay */
    uint32_t growth_left;       /* what unrolling may still add, in ALU operations */
    struct arena *module_arena; /* for new objects */
    struct arena *arena;        /* for `result` */
    struct arena *scratch;      /* given back after the pass */
    struct ir_program result;
};

/* Each returns false if it found nothing to do and has built nothing. */

/* Turns the words of local objects that are accessed at constant offsets alone into values, and local objects that
 * only ever hold constants into tables. */
bool optimise_promote(struct optimise_pass *pass);

/* The same as the first pass. It copies even a program without locals, because the others count on the rewriter's
 * folding; and it needs no count of uses, which would say little while all variables are in memory. */
bool optimise_promote_and_fold(struct optimise_pass *pass);

/* The same, and also small objects with varying offsets, through chains of selections. */
bool optimise_promote_indexed(struct optimise_pass *pass);

/* Moves the test of a loop from its top to its end, and lets counters step whether or not the lane leaves. */
bool optimise_rotate(struct optimise_pass *pass);

/* Unrolls loops whose rounds can be counted, whole or by a factor. */
bool optimise_unroll(struct optimise_pass *pass);

/* Reshapes the offsets of accesses, forwards memory, and expands the ops that the hardware lacks. */
bool optimise_shape(struct optimise_pass *pass);

/* Runs a loop with more results than registers several times, each for a share of them. */
bool optimise_split(struct optimise_pass *pass);

/* Gives a product of a counter and an invariant a counter of its own. */
bool optimise_reduce_strength(struct optimise_pass *pass);

/* Copies the live code as it is, but for moving it out of loops and into arms. */
bool optimise_place(struct optimise_pass *pass);

#endif
