/* Every figure of the allocators that is a matter of judgement, with its reason. None can make an allocation wrong. */
#ifndef RA_TUNING_H
#define RA_TUNING_H

/* `ssa`: the choice of a value to evict. Its distance to the next use is multiplied by a weight. */
enum {
    SSA_WEIGHT_DIRTY = 2,       /* it needs a store and a fill */
    SSA_WEIGHT_CLEAN = 4,       /* it is in memory already, so costs half as much */
    SSA_WEIGHT_RECOMPUTED = 32, /* it is made again by one instruction, with no lookup */
    SSA_PHI_HOPS = 4,           /* phis that are followed to find the true next use */
    SSA_MAX_PASSES = 3,         /* over the program, each without the mistaken loop residents of the last */
};

/* `ssa`: the choice of a register. */
enum {
    SSA_RECENT_INSTRUCTIONS =
        4,          /* a register freed within so many is shunned, which leaves the packer room to reorder */
    SSA_SCARCE = 4, /* with so few unclaimed registers left, they are kept for the values that need them */
};

/* Webs. */
enum {
    WEB_MAX_MEMBERS = 96, /* joining two webs tests every pair of their members */
};

/* `graph`: the figures of Mesa's V3D allocator, so that it is a fair baseline. */
enum {
    GRAPH_SHORT_LIFE = 20,         /* instructions; so short a life takes an accumulator */
    GRAPH_FEW_FREE = 5,            /* with fewer free registers in the file, any life does */
    GRAPH_SINGLE_SPILLS = 10,      /* rounds that spill one node each */
    GRAPH_BATCH = 20,              /* after those, a round takes up to this many uniforms */
    GRAPH_COST_OF_MEMORY = 5 * 4,  /* of a use or definition, in quarters */
    GRAPH_COST_OF_UNIFORM = 1 * 4, /* it is loaded again, with no lookup */
    GRAPH_SEQUENCE_FACTOR = 3,     /* a fill for a use inside a sequence has to go before all of it */
    GRAPH_LOOP_FACTOR = 10,        /* a guess at the rounds of a loop */
};

#endif
