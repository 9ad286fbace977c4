/* The order in which a lowered program's instructions are selected, and how its accesses are grouped.
 *
 * A block is a run of instructions between two control instructions. Nothing leaves its block. */
#ifndef COMPILER_SCHEDULE_PLAN_H
#define COMPILER_SCHEDULE_PLAN_H

#include "compiler/ir/ir.h"
#include "compiler/vir/vir.h"

enum {
    MAX_VECTOR_WORDS = 4
};

struct plan {
    const struct ir_program *program;
    /* The live instructions but the floating ones. A vector access stands here as its first word alone. */
    index_list order;
    ir_value *next_word; /* by access: the next word of its vector, or IR_NONE */
    uint32_t *pressures; /* by position in `order`: the values that are live after it */
    uint32_t peak;
};

/* What the strategy ladder can turn off. */
enum planning {
    PLAN_HOISTING = 1,        /* a lookup moves up to join a batch */
    PLAN_SORTING = 2,         /* loads from the second uniform stream are joined by their offsets */
    PLAN_PIPELINING = 4,      /* a batch has more than one lookup */
    PLAN_EARLY_LOADS = 8,     /* loads stay where the source has them, unless registers run short */
    PLAN_SOURCE_ORDER = 16,   /* so does everything else */
    PLAN_INDEXED_STREAM = 32, /* the second uniform stream also serves loads at offsets that are not constant */
    PLAN_EVERYTHING = 63,
};

struct plan_options {
    const struct target *target;
    uint32_t registers; /* the most that the allocator may get, accumulators included */
    unsigned allowed;   /* enum planning */
};

/* Lists the live instructions as the program has them. */
void plan_start(const struct ir_program *program, struct arena *arena, struct plan *plan);

/* Joins the accesses of `plan->order` into vectors, and takes their further words out of it. Adds PLAN_SORTING to
 * `applied` if that changed anything. */
void plan_join_vectors(struct plan *plan, const struct plan_options *options, struct arena *scratch, unsigned *applied);

/* Measures the pressures, and with `may_reorder` first lowers them in each block where they are high. */
void plan_order(struct plan *plan, const struct plan_options *options, bool may_reorder, struct arena *arena);

/* The plan's program in `order`, with the words of a vector in a row. */
void plan_print(const struct plan *plan, index_list order, struct arena *scratch, struct text *text);

/* Where more than `registers` values are live, gives the cheap ones among them up and computes them again at their
 * uses, unless `may_spill` and that would cost less. `result` is `plan` itself if that is not needed or not possible,
 * and otherwise has a program of its own. */
void plan_recomputation(const struct plan *plan, uint32_t registers, bool may_spill, struct arena *arena,
                        struct plan *result);

struct plan_batch_options {
    uint32_t queue_words;
    uint32_t file_registers;
    unsigned allowed; /* enum planning */
};

/* A copy of the plan's order with lookups moved up into batches, as far as the registers allow. Sets `roles` to an
 * enum batch_role per value. */
index_list plan_batches(const struct plan *plan, const struct plan_batch_options *options, struct arena *arena,
                        const uint8_t **roles, unsigned *applied);

/* How often the batches in loops wait for memory, by loop_weight. */
uint64_t plan_count_waits(const struct plan *plan, const uint8_t *roles);

/* Checks that `order` has each value before its users, and each effect once and in its block. Fails with
 * ERROR_INTERNAL. */
MUST_USE bool plan_verify(const struct plan *plan, index_list order, struct arena *scratch, struct error *error);

#endif
