/* The two halves of the `ssa` allocator, and the plan that passes from the first to the second.
 *
 * The plan says which values are in registers where. A value keeps its name when it is filled, so no SSA form needs
 * repair: the assigner keeps a map from values to registers, and reconciles the maps on the edges. */
#ifndef RA_SSA_PLAN_H
#define RA_SSA_PLAN_H

#include "ra/slots.h"
#include "ra/ssa/demand.h"

enum ra_event_kind {
    EVENT_ENTER,
    EVENT_LEAVE,
    EVENT_STORE_AND_LEAVE,
};

/* Just before `position`, a value enters a register or leaves it. */
struct ra_event {
    enum ra_event_kind kind;
    uint32_t position, value;
    uint32_t until; /* one that enters stays at most until this position */
};

/* With nothing to evict, only the first two fields are set. */
struct ra_plan {
    const uint8_t *operand_flags; /* OPERAND_LAST also marks where an evicted value was last needed */
    const uint32_t *web;          /* by value: the web whose slot it has */
    LIST_OF(struct ra_event) events;
    index_list *entries;  /* by block: the values and phis that are in registers at its start */
    uint32_t *until;      /* by value: how long it stays, at most, in the register that it is defined in */
    bool *in_memory;      /* by value: it has a slot */
    bool *stored_at_once; /* by value: it is stored right after the instruction or sequence that defines it */
    index_list *stores;   /* by block: the values that are stored at its start */
    struct ra_slots slots;
};

struct ra_spill_options {
    const struct ra_room *between_fills; /* a larger room that holds within a block up to each fill, or NULL */
    bool use_memory;                     /* else only rematerialisable values are evicted */
    uint32_t forced;                     /* send this many values to memory in any case */
    uint32_t margin;                     /* leave this many registers free where that can be done */
};

/* Lowers the pressure to what `room` holds, by next-use distance (Braun and Hack, 2009). Returns false if what cannot
 * be evicted is too much somewhere. */
MUST_USE bool ra_plan_spills(const struct ra_analysis *analysis, const struct ra_webs *webs, const struct ra_room *room,
                             struct ra_spill_options options, struct ra_plan *plan);

/* Gives registers to all that the plan has in registers, and writes the result. Returns false only if vectors or
 * overlapping classes cannot be packed into the room that their weights fit in.
 *
 * `fleeting` are further registers, which hold values only between two fills and within a block. */
MUST_USE bool ra_assign(const struct ra_analysis *analysis, const struct ra_webs *webs, struct ra_set usable,
                        struct ra_set fleeting, const struct ra_plan *plan, struct arena *arena,
                        struct ra_result *result);

#endif
