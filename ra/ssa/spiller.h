/* The spiller's state, which its parts share.
 *
 * A value is a resident of a loop if it is in a register at the loop's header. A pass learns which residents were a
 * mistake: those evicted before their first use, and those that the back edge has to fill. The next pass bans them. */
#ifndef RA_SSA_SPILLER_H
#define RA_SSA_SPILLER_H

#include "ra/sort.h"
#include "ra/ssa/plan.h"

struct spiller_value {

    uint32_t pinned_until; /* twice a position, + 1 once the uses there are read */
    uint32_t touched;      /* the position of its latest use or definition */
    uint32_t operand;      /* the operand there, if the value may leave its register with it; else RA_NONE */
    uint32_t fill;         /* the event that last brought it in, + 1 */
    uint32_t evicted_in;   /* the block that dominates all its evictions, + 1 */
    uint32_t evicted_at;   /* the position of its first eviction */
    uint32_t slot_taken;   /* of a web: until which position a value from another web has its slot */
    uint32_t residence;    /* a bit for the depth of each open loop that it is a resident of */
    uint32_t mark;
    uint8_t held;     /* its index in `held`, + 1 */
    bool in_its_slot; /* from its birth as a phi in memory, or since it took over a phi's slot */
};

/* What a value's score is made of. */
struct spiller_outlook {
    uint32_t key;    /* a position that stands for its next use; 0 if it has to be worked out again */
    uint32_t weight; /* 0 if it cannot be evicted */
};

struct spiller {
    const struct ra_analysis *analysis;
    const struct ra_room *room;
    const struct ra_webs *webs;
    struct ra_spill_options options;
    struct ra_plan *plan;
    uint32_t limit; /* the room less the margin */
    bool *forced;
    uint32_t *loop_demand; /* by header */
    index_list *banned;    /* by header */
    bool learned;

    struct spiller_value *values;
    uint32_t *web; /* by value: its own, or that of the phi whose slot it has taken over */
    uint8_t *operand_flags;
    index_list *exits; /* by block */
    uint32_t block, position;
    bool in_sequence; /* no spill code may go before this position */
    uint32_t held[RA_MAX_REGISTERS], held_count, weight;
    struct spiller_outlook outlooks[RA_MAX_REGISTERS]; /* as `held` */
    uint32_t mark;
    LIST_OF(uint64_t) ranking;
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
    spiller->outlooks[spiller->held_count].key = 0;
    spiller->held[spiller->held_count++] = value;
    spiller->values[value].held = (uint8_t)spiller->held_count;
    spiller->weight += ra_size(spiller->analysis, value);
}

static inline void spiller_release(struct spiller *spiller, uint32_t value)
{
    const uint8_t held = spiller->values[value].held;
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
