/* The state of the rehearsal in pair.c. Two clocks run in it: a `position` counts instructions in their old order, and
 * a `slot` counts the QPU instructions that they would be packed into. Both run through the whole program. */
#ifndef COMPILER_SCHEDULE_PAIRING_H
#define COMPILER_SCHEDULE_PAIRING_H

#include "compiler/vir/vir.h"

#define PAIRING_NONE UINT32_MAX

/* What is known of a value. A conditional write gives its result the register of the old value; values that are so
 * tied together are a web. */
struct pairing_life {
    uint32_t last_use;  /* a position; 0 once that has passed */
    uint32_t ready;     /* the first slot that can read it */
    uint32_t last_read; /* a slot */
    uint32_t web;       /* the first value of its web */

    /* These count only in that first value, and are for the whole web. */
    uint32_t made;        /* a slot */
    uint32_t first, last; /* the positions of its definition and of its last use */
    uint32_t reads;
    bool may_accumulate;
    bool follows_switch; /* it is made by the instruction that switches, and so after the switch */
    uint8_t accumulator; /* or QPU_NO_REGISTER */
};

struct pairing_slot {
    const struct vir_instruction *members[QPU_ALUS];
    uint32_t pressure; /* after it */
};

struct pairing {
    struct vir_program *program;
    struct arena *scratch;
    struct pairing_life *lives; /* by value */
    uint32_t registers;         /* the most pressure that a move up may cause */
    uint32_t position, pressure;
    index_list awaited; /* the results of the last batch */

    struct pairing_slot *slots; /* of the open block */
    uint32_t begin, end;        /* its first slot, and the one after its last so far */

    /* The first slot in which each thing can next happen. */
    uint32_t memory_free;       /* an instruction that is no computation; those keep their order */
    uint32_t section;           /* the first after the last switch */
    uint32_t accumulators_done; /* a switch */
    uint32_t flags_readable, flags_writable, multiplier_free;
    uint32_t accumulator_free[QPU_ACCUMULATORS]; /* a write; PAIRING_NONE while it is in use */
};

/* Finds the block's webs, and which of them live briefly and between two switches. */
void pairing_find_webs(struct pairing *pairing, const struct vir_block *block);

/* Whether the two can share a slot. If that takes accumulators, they are given out. */
bool pairing_admits(struct pairing *pairing, const struct vir_instruction *a, const struct vir_instruction *b);

static inline struct pairing_life *pairing_web(const struct pairing *pairing, uint32_t value)
{
    return &pairing->lives[pairing->lives[value].web];
}

static inline bool pairing_loses_accumulators(const struct vir_instruction *instruction)
{
    return vir_switches_threads(instruction) || instruction->kind == VIR_ROTATE;
}

static inline bool pairing_is_computation(const struct vir_instruction *instruction)
{
    return instruction->kind == VIR_ALU || instruction->kind == VIR_MULTIPLY || instruction->kind == VIR_CONSTANT;
}

#endif
