/* The spiller's state, which its parts share.
 *
 * The spiller walks the program once and keeps the set of values that are `held` in registers. When an instruction
 * needs more room than is left, it evicts the value whose next use is furthest away (next_use.c); when it reads one
 * that is not held, that is filled (spill.c). No register is chosen yet. With room for two:
 *
 *     a = ...          held: a
 *     b = ...                a b
 *     c = ...                b c       a is used last, so it goes; its store is put right after `a = ...`
 *     d = b + c              d
 *     e = d + a              e         a is filled first
 *
 * At a join and at a loop's header it has to choose what is held, and spill_edges.c does that. A value is a `resident`
 * of a loop if it is held at the header. Some residents turn out to be mistakes: they are evicted before their first
 * use, or the back edge has to fill them only for that to happen again. A pass bans those, and the next pass starts
 * the loop without them.
 *
 * Time is counted in the positions of ra/analysis.h. Where it matters whether an instruction has read its uses yet, a
 * `moment` is twice the position, plus 1 once it has. Fields marked "+ 1" use 0 for "none". */
#ifndef RA_SSA_SPILLER_H
#define RA_SSA_SPILLER_H

#include "ra/sort.h"
#include "ra/ssa/plan.h"

/* What the current pass knows of one value. */
struct spiller_value {
    /* While it is held: */
    uint8_t held;          /* its index in the spiller's `held`, + 1 */
    uint32_t pinned_until; /* the last moment at which it may not be evicted, as the instruction in hand needs it */
    uint32_t touched;      /* the position of its latest use or definition */
    uint32_t operand;      /* that instruction's first operand, if an eviction can be dated back to it; or RA_NONE */
    uint32_t fill;         /* the event that last brought it in, + 1 */
    uint32_t residence;    /* a bit for the depth of each open loop that it is a resident of */

    /* For placing its one store: */
    uint32_t evicted_in; /* the block that dominates all its evictions, + 1 */
    uint32_t evicted_at; /* the position of its first eviction */
    bool in_its_slot;    /* it needs no store: it was born as a phi in memory, or has taken over a phi's slot */
    uint32_t slot_taken; /* of a web: until which position a value from another web has its slot */

    uint32_t mark; /* equal to the spiller's while it is in the set that is being looked at */
};

/* What a value's score is made of. */
struct spiller_outlook {
    uint32_t key;    /* a position that stands for its next use; 0 if it has to be worked out again */
    uint32_t weight; /* 0 if it cannot be evicted */
};

struct spiller {
    /* The same in every pass: */
    const struct ra_analysis *analysis;
    const struct ra_room *room;
    const struct ra_webs *webs;
    struct ra_spill_options options;
    uint32_t limit;                  /* the room less the margin */
    const struct ra_room *wide_room; /* the same two, between fills */
    uint32_t wide_limit;
    bool *forced;          /* by value: it goes to memory in any case. NULL if none does */
    uint32_t *loop_demand; /* by header: the registers that the loop needs with nothing spilled */

    /* What one pass tells the next: */
    index_list *banned; /* by header: the values that are not to be residents */
    bool learned;       /* this pass has added to them */

    /* What a pass makes: */
    struct ra_plan *plan;
    struct spiller_value *values;
    uint32_t *web;          /* by value: its own, or that of the phi whose slot it has taken over */
    uint8_t *operand_flags; /* those of the analysis, with OPERAND_LAST also before an eviction */
    index_list *exits;      /* by block: what is held at its end */

    /* Where it stands: */
    uint32_t block, position;
    bool in_sequence; /* no spill code may go before this position */
    uint32_t held[RA_MAX_REGISTERS], held_count;
    uint32_t weight;                                   /* the registers that the held values take */
    struct spiller_outlook outlooks[RA_MAX_REGISTERS]; /* as `held` */

    /* Scratch: */
    uint32_t mark;             /* a new number empties the marked set */
    LIST_OF(uint64_t) ranking; /* keys for ra_sort */
};

static inline bool spiller_can_evict(const struct spiller *spiller, uint32_t value)
{
    const struct ra_life *life = &spiller->analysis->lives[value];
    return life->recomputable || (spiller->options.use_memory && !life->unspillable);
}

static inline uint32_t spiller_depth_bit(const struct spiller *spiller, uint32_t header)
{
    return UINT32_C(1) << (spiller->analysis->blocks[header].depth % 32);
}

static inline void spiller_hold(struct spiller *spiller, uint32_t value)
{
    INVARIANT(spiller->analysis->arena, !spiller->values[value].held && spiller->held_count < RA_MAX_REGISTERS);
    spiller->outlooks[spiller->held_count].key = 0;
    spiller->held[spiller->held_count++] = value;
    spiller->values[value].held = (uint8_t)spiller->held_count;
    spiller->weight += ra_size(spiller->analysis, value);
}

/* The last held value takes its place in the arrays. */
static inline void spiller_release(struct spiller *spiller, uint32_t value)
{
    const uint8_t held = spiller->values[value].held;
    INVARIANT(spiller->analysis->arena, held != 0);
    const uint32_t last = spiller->held[--spiller->held_count];
    spiller->held[held - 1] = last;
    spiller->outlooks[held - 1] = spiller->outlooks[spiller->held_count];
    spiller->values[last].held = held;
    spiller->values[value].held = 0;
    spiller->weight -= ra_size(spiller->analysis, value);
}

/* The phi in memory that the value's next use takes it to along a back edge, if the two are in different webs and the
 * value, which this block made, is in no slot yet; otherwise RA_NO_VALUE. */
uint32_t spiller_waiting_phi(const struct spiller *spiller, uint32_t value);

/* How gladly the value would give up its register at the current position: the higher, the more. */
uint32_t spiller_score(const struct spiller *spiller, uint32_t value);

/* The held value with the highest score that is not pinned at `moment`, or RA_NO_VALUE. */
uint32_t spiller_victim(struct spiller *spiller, uint32_t moment);

/* Notes that the value is in no register from some point of `block` on. */
void spiller_note_eviction(struct spiller *spiller, uint32_t value, uint32_t block);

/* Chooses what is held at the start of the current block. Returns false if too much cannot be evicted. */
MUST_USE bool spiller_enter_block(struct spiller *spiller);

/* Closes the current block, and its loop if it is the last. */
void spiller_leave_block(struct spiller *spiller);

#endif
