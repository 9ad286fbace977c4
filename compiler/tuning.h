/* Every figure of the compiler that is a matter of judgement, with its reason. None can make code wrong. Those of the
 * allocators are in ra/tuning.h, and facts of the hardware in target.h.
 *
 * Costs and sizes are in ALU operations unless noted. After a change, run `ci/bench --part counts`. */
#ifndef COMPILER_TUNING_H
#define COMPILER_TUNING_H

/* Flattening an IF in the optimiser. */
enum {
    FLATTEN_COST = 10,   /* both arms together may cost this much, and still run cheaper than a branch round either */
    FLATTEN_LENGTH = 96, /* bounds the look at the arms, dead code included */
};

/* Local arrays with varying indices. */
enum {
    LOCALS_ACCESS_COST = 5, /* an access to scratch memory. A selection costs 1 for each word that it may touch */
    LOCALS_VECTOR_SPAN = 4, /* an index into a vector: selections always beat memory */
    LOCALS_MAX_VECTORS_WORDS = 128, /* of an array of vectors. Beyond two register files they would only be spilled */
    LOCALS_MAX_SELECTED_SPAN = 8,   /* selections then cost about what the wait for a lookup does */
    LOCALS_MAX_SELECTED_WORDS = 32, /* each word holds a register, and four threads have this many */
};

/* Loop rotation, which copies the test and what follows it. */
enum {
    ROTATE_MAX_HEADER_COST = 48, /* the code before the test is copied once; a longer one outweighs the branch saved */
    ROTATE_MAX_TAIL_COST = 12,   /* the code after it runs in every round, where before only the last ran it */
};

/* Unrolling. Going round a loop costs about 8, and code costs compile time and instruction cache. */
enum {
    UNROLL_NEST_TOTAL = 64,      /* little is gained on a loop that still holds another */
    UNROLL_TRIANGLE_TOTAL = 400, /* unless the inner one can then be unrolled too, which makes it a few times this */
    UNROLL_ANY_TOTAL = 200,      /* beyond this the cost of going round is a few in a hundred, or the rounds are many */
    UNROLL_SHORT_ROUNDS = 16,    /* with so few rounds, folding the counter often halves the body, */
    UNROLL_SHORT_BODY = 96,      /* so bodies up to this size */
    UNROLL_SHORT_TOTAL = 560,    /* may grow further */
    UNROLL_HINTED_TOTAL = 1200,  /* the author asked for it with [[unroll]] */
    UNROLL_PARTIAL_BODY = 96,    /* of a partly unrolled loop. Going round is then under a tenth of it */
    UNROLL_WAITING_BODY = 320,   /* of a loop that loads and is doubled, which halves its waits, */
    UNROLL_WAITING_PHIS = 16,    /* if it carries so few values that two rounds fit the registers */
    UNROLL_MAX_FACTOR = 8,       /* of a partly unrolled loop. So many loads fill the queue at two threads */
    UNROLL_MAX_ROUNDS = 4,       /* of unrolling and promotion in turn: one for each level of a deep nest */
    UNROLL_MAX_GROWTH = 40000,   /* what all unrolling may add to one kernel, which bounds the compile time */
    UNROLL_ARRAY_TOTAL = 20000,  /* of a loop that keeps an array in memory, where each access is a lookup */
    UNROLL_MAX_ARRAY_BYTES = 1024, /* a larger array would only be spilled again */
    UNROLL_GUESSED_ROUNDS = 4,     /* of a loop whose bounds are not known until an outer one is unrolled */
};

/* Reuse. */
enum {
    REUSE_LOAD_DISTANCE = 256,   /* further off, a loaded value holds a register for longer than the lookup is worth */
    REUSE_ARM_DISTANCE = 200,    /* the same for a value that an earlier arm has computed */
    REUSE_UNIFORM_DISTANCE = 20, /* the same for a uniform in a register, which is cheap to load again */
};

/* The peephole. */
enum {
    PEEPHOLE_LEAST_GUARDS = 4, /* comparisons that are likely to share two operations, where each then saves one */
};

/* Loop splitting. */
enum {
    SPLIT_REGISTERS = 62,       /* those of two threads, less what the back end keeps */
    SPLIT_MOST_RESULTS = 44,    /* of one copy; the other registers are for its loads and addresses */
    SPLIT_MOST_COPIES = 4,      /* each copy repeats the loads that all results share */
    SPLIT_MOST_LOADS_LIVE = 16, /* a guess; the scheduler loads the others later */
    SPLIT_COST_OF_EXCESS = 6,   /* a fill and a spill in each round, for each value too many */
    SPLIT_COST_OF_A_ROUND = 4,  /* the branch and its delay slots */
};

/* Strength reduction. */
enum {
    STRENGTH_MAX_NEW_COUNTERS = 4, /* in one loop; each holds two registers */
};

/* Hoisting out of loops. */
enum {
    HOIST_FOUR_THREAD_VALUES = 25,  /* leaves the back end room within the 32 registers of four threads, */
    HOIST_TWO_THREAD_VALUES = 54,   /* and within the 64 of two */
    HOIST_BEYOND_FOUR_THREADS = 36, /* with more anywhere, no order is likely to fit four threads */
    HOIST_BEST_GAIN = 12,           /* operations saved in each round; so many are worth even a fill */
};

/* Branches in lowering. */
enum {
    LOWER_COST_OF_LOAD = 4,          /* launch, switch and ldtmu */
    LOWER_COST_OF_STORE = 2,         /* data and address */
    LOWER_COST_OF_BRANCH = 4,        /* with its delay slots */
    LOWER_COST_OF_LOOP = 16,         /* stands for the further rounds of a loop */
    LOWER_COST_OF_CROSS_LANE = 8,    /* four steps of a rotate and an operation */
    LOWER_CHEAPEST_BRANCHED_IF = 10, /* a uniform IF takes a branch and often a jump, and stops pairing across them */
    LOWER_CHEAPEST_SKIPPED_ARM = 20, /* a divergent arm is skipped only when no lane takes it, which is seldom */
};

/* Doubling a divergent loop. The lengths are in instructions of the lowered IR. */
enum {
    DOUBLE_MAX_SHORT_BODY = 16,      /* half of a longer loop is worth more than the branch, and may run for nothing */
    DOUBLE_LEAST_EXCESS = 4,         /* of carried values over registers; the second round needs some for itself */
    DOUBLE_MAX_SPILLING_BODY = 1000, /* beyond this, a spill and a fill for each value too many hardly count */
};

/* Vectors. */
enum {
    VECTOR_LOOK_AHEAD = 48,        /* accesses that are searched for the other words: three 4 x 4 matrices */
    VECTOR_REGISTERS_PER_WORD = 3, /* under a tight cap vectors are shorter, so that one instruction still fits */
};

/* Ordering. */
enum {
    ORDER_COMFORTABLE_MARGIN = 6,  /* a block this far below the registers of four threads keeps its order */
    ORDER_WEIGHT_OF_TRAFFIC = 100, /* of a spill or fill, against one value too many at one instruction */
    ORDER_LONG_STRAND = 64,        /* operations; a shorter strand cannot fill the registers by itself */
    ORDER_MAX_STRANDS = 16,        /* each is a search of the block; enough for a 4 x 4 matrix */
};

/* Recomputation at the peak of pressure. */
enum {
    RECOMPUTE_MAX_ROUNDS = 8,           /* each walks the whole program */
    RECOMPUTE_MAX_FRUITLESS_ROUNDS = 2, /* in a row; the same pressure may be reached in several places */
    RECOMPUTE_MAX_CONE = 10,        /* operations to compute one value again; more cost as much as a spill and a fill */
    RECOMPUTE_MAX_CONE_IN_LOOP = 4, /* there the value is mostly from outside, and a round would only fill it */
    RECOMPUTE_MIN_SHARERS = 3,      /* values that must go for it to be worth keeping another alive for their sake */
    RECOMPUTE_MAX_CANDIDATES = 64,  /* the choice is quadratic in them */
    RECOMPUTE_SHARING_DISTANCE = 200, /* uses this near each other share a copy */
    RECOMPUTE_BUDGET_DIVISOR = 12,    /* a round may add this fraction of the program's weighted length */
};

/* Batches of lookups. */
enum {
    BATCH_LOOK_AHEAD = 96, /* instructions that are searched; further on, a lookup is better left to a later switch */
    BATCH_MAX_PASSED = 12, /* accesses that a lookup may overtake; each is tested against it */
    BATCH_MAX_ADDRESS_OPS = 12, /* instructions that may move with it; their results hold registers */
    BATCH_SPARE_REGISTERS = 1,  /* for the temporaries of those */
};

/* Selection. */
enum {
    SELECT_FOLDING_DISTANCE =
        24, /* how far an instruction may sink to become a conditional write; its operands live on */
};

/* Balancing the ALUs. The figures are leads: operations that need the add ALU, less those that do not. */
enum {
    BALANCE_LEAD_OF_BLOCK = 16, /* below this, a block is held up by its chains and switches rather than by an ALU */
    BALANCE_LEAD_FOR_ONE = 2,   /* before one operation of the mul ALU replaces one of the add ALU, */
    BALANCE_LEAD_FOR_TWO = 3,   /* and before two do */
    BALANCE_MEMORY = 16,        /* the most that a lead counts, since operations further apart do not pair */
    BALANCE_REACH = 8,          /* instructions between a minimum and its maximum; the first holds a register */
};

/* Constants in registers. */
enum {
    HOLD_MAX_CONSTANTS = 8,  /* in one loop or block; the later ones have few uses */
    HOLD_LEFT_FOR_PAIRS = 4, /* registers that stay free, so that operations can still move up */
};

/* Pairing. */
enum {
    PAIR_REACH = 16,                /* slots that an instruction may move up; further moves seldom find a partner */
    PAIR_CONSTANT_LEAD = 2,         /* slots by which a constant is loaded early, so that its user can fill a hole */
    PAIR_MAX_ACCUMULATED_SPAN = 48, /* instructions; a longer life would keep many short ones out of the accumulator */
};

/* Packing. */
enum {
    PACK_REACH = 16,           /* slots that an operation may move up: as far as was rehearsed */
    PACK_UNIFORM_REACH = 20,   /* slots that a word may wait in the uniform register, which it keeps from others */
    PACK_BATCH_GAP = 16,       /* instructions between two lookups of a batch: those that work out a predicate */
    PACK_FILL_LOOK_AHEAD = 48, /* instructions that are searched for fills to share a switch */
    PACK_MAX_HOISTED_ARM = 6,  /* an arm this short costs less on both paths than the jump round it */
};

/* Repacking. A task's priority is a sum of the weights here. */
enum {
    REPACK_WINDOW = 64,          /* tasks that take part at a time; more gain little, and each slot looks at them all */
    REPACK_WEIGHT_OF_HEIGHT = 4, /* for each slot of the longest chain that it starts; its old position counts -1 */
    REPACK_WEIGHT_OF_SCARCITY = 8, /* it needs the busier ALU, which others should leave to it */
    REPACK_SWITCH_LEAD = 32,       /* tasks that a switch may overtake; it then gives the ldtmu work to pair with */
    REPACK_LOAD_REACH = 12,        /* slots that are searched for a free signal */
    REPACK_SWITCH_SHADOW = 4,      /* so near a switch, immediates are avoided, as they exclude the thrsw */
    REPACK_BRANCH_SHADOW = 8, /* the last tasks before a branch load their uniforms early, to fill its delay slots */
};

/* The strategy ladder. */
enum {
    LADDER_PRESSURE_OVERESTIMATE =
        12,                 /* by how much selection and recomputation can hope to lower the plan's pressure */
    LADDER_NEAR_MISS = 3,   /* after a miss by so few registers, the row is scheduled again with that many to spare, */
    LADDER_MAX_RETRIES = 2, /* up to this often, */
    LADDER_MAX_RETRIED_LENGTH = 3000, /* unless it has more instructions, among which a few spills hardly count */
    LADDER_WORTH_OF_FOUR_THREADS =
        6, /* they hide more latency, which is worth so many more instructions in a hundred */
    LADDER_WORTH_OF_KEEPING_FOUR = 25, /* in a hundred of the estimated cost, which is too rough to trust for less */
};

#endif
