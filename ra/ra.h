/* Register allocation for any instruction set.
 *
 * The client describes its registers in a target and its code as an SSA program whose instructions are opaque but
 * for their operands. It gets back a program without phis, in which every operand has a register, with the moves
 * and the spill code that this takes. */
#ifndef RA_RA_H
#define RA_RA_H

#include "base/list.h"
#include "ra/allocator.h"

enum {
    RA_MAX_REGISTERS = 128,
    RA_NO_REGISTER = 255,
    RA_NO_TIE = 255,
};

#define RA_NO_VALUE UINT32_MAX

struct ra_set {
    uint64_t bits[RA_MAX_REGISTERS / 64];
};

static inline bool ra_set_has(struct ra_set set, uint32_t number)
{
    return (set.bits[number / 64] >> (number % 64)) & 1;
}

static inline void ra_set_add(struct ra_set *set, uint32_t number)
{
    set->bits[number / 64] |= UINT64_C(1) << (number % 64);
}

static inline void ra_set_remove(struct ra_set *set, uint32_t number)
{
    set->bits[number / 64] &= ~(UINT64_C(1) << (number % 64));
}

struct ra_target {
    struct ra_set general;        /* may hold any value; moves, spills and fills work on all of them */
    struct ra_set accumulators;   /* the part of `general` that suits short lives */
    struct ra_set special;        /* outside `general`: only for a value whose every operand allows it; may go unused */
    struct ra_set avoided;        /* the part of `general` to take last */
    struct ra_set spill_reserves; /* once anything goes to memory, the spill code owns these from the entry on */
    struct ra_set spill_clobbers; /* nothing lives in these across a spill or a fill, nor is spilled from them */
    struct ra_set fill_clobbers;  /* nothing lives in these across a fill, though it may write one */
    const struct ra_set *sets;    /* what operands and instructions refer to; set 0 is empty */
    uint32_t set_count;
};

struct ra_value {
    uint8_t size, alignment; /* in registers; 1 and 1 for a scalar */
    uint8_t fixed;           /* the register in which it is live at the entry, with no definition; or RA_NO_REGISTER */
    uint8_t hint;            /* where the client would like it; or RA_NO_REGISTER */
    bool rematerialisable;   /* its instruction has no uses, no clobbers and one result, and may run again anywhere,
                                or be left out where it stands */
    bool unspillable;
};

struct ra_operand {
    uint32_t value;
    uint8_t allowed; /* index of the set that its registers must lie in */
    uint8_t tie;     /* of a result: the index of the use whose register it must have; or RA_NO_TIE */
    uint8_t number;  /* in the allocated program: its first register */
    uint8_t part;    /* of a move, swap, spill or fill: which of the value's registers it carries */
};

enum ra_kind {
    RA_CLIENT,
    /* Only allocators make these. Each operand names the value of the input program that it holds: on the way to a
     * phi, that is the source. All but the last work on single registers. */
    RA_MOVE,          /* one result, one use */
    RA_SWAP,          /* two results, two uses: the uses' registers exchange their contents */
    RA_SPILL,         /* one use, to `slot` */
    RA_FILL,          /* one result, from `slot` */
    RA_REMATERIALISE, /* the instruction `client` once more */
};

enum ra_flag {
    RA_GLUED = 1,          /* inside a sequence: no spill or fill between this instruction and the one before */
    RA_SEPARATE = 2,       /* its results share no register with its uses */
    RA_NO_SPILL_AFTER = 4, /* a last thread switch that cannot move: no spill or fill on any path from here */
    RA_IS_COPY = 8,        /* result and use are best given one register */
    RA_IS_GATHER = 16,     /* its uses, in order, are best placed as the parts of its one result */
};

/* Reads its uses, destroys `clobbers`, then writes its results. A result that nothing uses still gets a register. */
struct ra_instruction {
    uint8_t kind;  /* enum ra_kind */
    uint8_t flags; /* enum ra_flag */
    uint8_t result_count, use_count;
    uint8_t clobbers;            /* index of a set */
    uint32_t client;             /* the client's own name for it */
    uint32_t slot;               /* in units of one register */
    struct ra_operand *operands; /* the results, then the uses */
};

static inline uint32_t ra_operand_count(const struct ra_instruction *instruction)
{
    return (uint32_t)instruction->result_count + instruction->use_count;
}

struct ra_phi {
    uint32_t result;
    uint32_t sources[2]; /* by predecessor; RA_NO_VALUE where any contents will do */
};

/* A block's branch has no operands and comes after all its instructions. */
struct ra_block {
    LIST_OF(struct ra_phi) phis;
    LIST_OF(struct ra_instruction) instructions;
    uint32_t predecessors[2], successors[2];
    uint8_t predecessor_count, successor_count;
    uint16_t loop_depth;
};

/* Block 0 is the entry. Every edge leads to a later block, except a loop's one back edge, which is its header's second
 * predecessor. A loop's blocks are contiguous, from its header to the source of that edge. No edge is critical. */
struct ra_program {
    struct ra_block *blocks;
    uint32_t block_count;
    const struct ra_value *values;
    uint32_t value_count;
};

struct ra_options {
    enum ra_allocator allocator;
    bool no_spills;        /* nothing goes to memory; rematerialising is still allowed */
    uint32_t force_spills; /* send at least this many values to memory, or as many as can be */
};

struct ra_peak {
    uint32_t pressure;           /* registers' worth of values that are live at once, before any spilling */
    uint32_t block, instruction; /* where, in the input program */
};

struct ra_result {
    struct ra_program program; /* the same blocks and values */
    struct ra_peak peak;
    uint32_t slot_count;
    uint32_t spills, fills, rematerialisations, moves;
    uint32_t rounds; /* of `graph`: how often it failed to colour, and spilled */
};

/* Leaves `program` as it was. The result lives in `arena`, on which the caller has set a guard.
 *
 * Fails with ERROR_REGISTERS, and `result->peak` set, if the registers do not suffice. With spilling allowed, `ssa`
 * and `graph` fail only if one instruction or sequence alone needs more registers than there are, counting
 * what cannot be spilled; for `graph` that includes values wider than two registers. */
MUST_USE bool ra_allocate(const struct ra_target *target, const struct ra_program *program,
                          const struct ra_options *options, struct arena *arena, struct ra_result *result,
                          struct error *error);

/* Proves that every use in `allocated` reads the value that it reads in `program`, and that every constraint above
 * holds. Shares no analysis with the allocators. Fails with ERROR_INTERNAL. */
MUST_USE bool ra_check(const struct ra_target *target, const struct ra_program *program,
                       const struct ra_program *allocated, struct arena *scratch, struct error *error);

#endif
