/* The assigner's state, which its parts share. */
#ifndef RA_SSA_ASSIGNER_H
#define RA_SSA_ASSIGNER_H

#include "ra/copies.h"
#include "ra/ssa/arrange.h"
#include "ra/ssa/plan.h"

struct assigner_placement {
    uint32_t value;
    uint8_t number;
};

struct assigner_placements {
    struct assigner_placement *items;
    uint32_t count;
};

/* A value or phi that needs a register at the start of a block. */
struct assigner_arrival {
    uint32_t value;
    uint8_t choices[2]; /* where the predecessors have it, the better first */
};

/* The positions of the instructions that destroy one set of registers. */
struct assigner_clobbers {
    struct ra_set registers;
    index_list positions;
    uint32_t next; /* the first that lies ahead */
    bool precedes; /* they are destroyed before the instructions read their uses */
};

/* What the choice of a register rests on. */
struct assigner_preferences {
    uint8_t *wish;         /* by value: where it will be wanted */
    uint8_t *home;         /* by family */
    uint32_t *upcoming;    /* by family: the next of its values to be defined, or RA_NONE */
    uint32_t *successor;   /* by value: the one of its family that is defined after it */
    uint32_t *family_end;  /* by family: a position */
    uint32_t *gathered_at; /* by value: the vector that it will be a part of, or RA_NONE; NULL without vectors */
    struct ra_set claimed; /* the homes of the families that have values to come */
    uint32_t claimant[RA_MAX_REGISTERS];
    LIST_OF(struct assigner_clobbers) clobbers;
    struct ra_set recent[2]; /* freed in this and in the previous few instructions */
    uint32_t cursor;
};

struct assigner {
    const struct ra_analysis *analysis;
    const struct ra_webs *webs;
    const struct ra_plan *plan;
    struct ra_set usable;
    struct ra_set fleeting; /* the part of `usable` that is emptied before a fill and at the end of a block */
    struct ra_output output;
    struct ra_copier *copier;
    struct assigner_preferences preferences;
    LIST_OF(struct ra_claim) claims;
    struct assigner_placements *entries, *exits; /* by block */
    LIST_OF(struct assigner_arrival) arrivals;
    uint8_t *phi_place;    /* by value: the register of a phi, or RA_NO_REGISTER if it is in memory */
    uint32_t mapped_block; /* between blocks: the one whose end the map shows */
    uint32_t position, next_event;

    uint8_t *where;                      /* by value: its first register, or RA_NO_REGISTER */
    struct ra_set occupied, firsts;      /* all registers in use; those at which a value begins */
    uint32_t occupant[RA_MAX_REGISTERS]; /* at `firsts` */
};

static inline struct ra_set assigner_lasting(const struct assigner *assigner)
{
    return set_minus(assigner->usable, assigner->fleeting);
}

static inline void assigner_occupy(struct assigner *assigner, uint32_t value, uint32_t number)
{
    INVARIANT(assigner->analysis->arena, number < RA_MAX_REGISTERS && !ra_set_has(assigner->occupied, number));
    assigner->where[value] = (uint8_t)number;
    assigner->occupant[number] = value;
    assigner->firsts = set_or(assigner->firsts, set_of(number));
    assigner->occupied = set_or(assigner->occupied, set_range(number, ra_size(assigner->analysis, value)));
}

static inline void assigner_vacate(struct assigner *assigner, uint32_t value)
{
    const struct ra_set registers = set_range(assigner->where[value], ra_size(assigner->analysis, value));
    assigner->where[value] = RA_NO_REGISTER;
    assigner->firsts = set_minus(assigner->firsts, registers);
    assigner->occupied = set_minus(assigner->occupied, registers);
    assigner->preferences.recent[0] = set_or(assigner->preferences.recent[0], registers);
}

/* Where a value is to be had that is in no register. */
static inline uint32_t assigner_backing(const struct assigner *assigner, uint32_t value)
{
    if (assigner->analysis->lives[value].recomputable)
        return RA_RECOMPUTED;
    return RA_FIRST_SLOT + assigner->plan->slots.first[assigner->plan->web[value]];
}

/* The last position at which a value may still be in the register that it is defined in. */
static inline uint32_t assigner_until(const struct assigner *assigner, uint32_t value)
{
    return assigner->plan->until ? assigner->plan->until[value] : assigner->analysis->lives[value].end;
}

void assigner_prepare_preferences(struct assigner *assigner);

/* The registers that something destroys after the current position and before `until`. */
struct ra_set assigner_doomed(struct assigner *assigner, uint32_t until);

/* The best first register in `room` for a value that stays until `until`; or RA_NO_REGISTER. `near` is a place that
 * would save a copy, or RA_NO_REGISTER. */
uint32_t assigner_choose(struct assigner *assigner, uint32_t value, struct ra_set room, uint32_t until, uint32_t near);

/* Tells the value's family where it was defined. */
void assigner_note_definition(struct assigner *assigner, uint32_t value, uint32_t number);

/* Appends a claim that likes the registers which last until `until`. */
struct ra_claim *assigner_claim(struct assigner *assigner, uint32_t value, struct ra_set domain, enum ra_side sides,
                                uint32_t until);

/* Move values aside until the operands have registers, which they put in `operands`; or until `value` has one, which
 * is returned. They fail with false, and with RA_NO_REGISTER. */
MUST_USE bool assigner_split_for_instruction(struct assigner *assigner, const struct ra_instruction *instruction,
                                             const uint8_t *flags, struct ra_operand *operands);
uint32_t assigner_split_for_value(struct assigner *assigner, uint32_t value);

/* Moves all values out of the fleeting registers. */
MUST_USE bool assigner_clear_fleeting(struct assigner *assigner);

/* Sets up the map at the start of the block, with the copies that lead to it unless the block is a join. */
MUST_USE bool assigner_enter_block(struct assigner *assigner, uint32_t block);
void assigner_leave_block(struct assigner *assigner, uint32_t block);

/* Once all blocks are done: writes the copies on the edges into the joins. */
void assigner_connect_joins(struct assigner *assigner);

#endif
