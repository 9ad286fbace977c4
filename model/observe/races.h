/* Finds data races: two invocations that touch the same bytes, one of them writing, with nothing to order the two.
 *
 * It does not matter which came first on the model. Each piece of memory remembers its earlier accesses, and each new
 * one is held against those:
 *
 *     invocation 0     reads tile[16]       remembered, at time 5
 *     invocation 16    writes tile[16]      the workgroup's latest barrier was at time 4, so this is a race
 *
 * An access is ordered before a later one by a barrier of their workgroup or subgroup. It also is if its workgroup went
 * on to a fence and then an atomic write, and after that the later one's workgroup made an atomic read: that is how
 * locks and flags work. Which word those atomics used is not compared, so a wrong lock goes unnoticed.
 * Two atomics never race, nor do two writes of the same value. */
#ifndef MODEL_OBSERVE_RACES_H
#define MODEL_OBSERVE_RACES_H

#include "base/arena.h"
#include "qpu/version.h"

enum {
    RACES_MAX_SHARED_BYTES = 1 << 16,
    RACES_MAX_INVOCATIONS = 1 << 10,
};

enum model_race_kind {
    RACE_READ,
    RACE_WRITE,
    RACE_ATOMIC_READ,
    RACE_ATOMIC_WRITE,
    RACE_KIND_COUNT,
};

/* Who the lanes of a thread are. */
struct model_race_lanes {
    uint32_t workgroups[QPU_LANES]; /* numbered from 0 */
    uint32_t indices[QPU_LANES];    /* below RACES_MAX_INVOCATIONS */
};

struct model_race_access {
    enum model_race_kind kind;
    uint16_t site; /* the caller's own number for the place in the source */
    bool is_shared;
    uint32_t lanes;
    const uint32_t *offsets; /* by lane; `base` is added, which gives an address or a place in shared memory */
    uint32_t base, bytes;
    const uint32_t *values; /* of a RACE_WRITE */
};

struct model_race {
    uint32_t lane, place;      /* of the new access */
    enum model_race_kind kind; /* the rest is of the earlier one */
    uint32_t site, workgroup, index;
};

struct model_races;

/* For one dispatch. Every access starts on a multiple of `grain` bytes and covers whole ones; that is 1, 2 or 4.
 * Memory comes from `arena` as it is needed: 16 bytes for each grain and kind of access, twice that if several
 * invocations share it. */
struct model_races *model_races_create(struct arena *arena, uint32_t workgroup_lanes, uint32_t grain);

/* Returns true if the access completes a race. */
bool model_races_access(struct model_races *races, const struct model_race_lanes *who,
                        const struct model_race_access *access, struct model_race *race);

enum model_race_event {
    RACE_BARRIER, /* the lanes have arrived at one */
    RACE_SUBGROUP_BARRIER,
    RACE_FENCE,
    RACE_END, /* once for each lane, however many invocations it has run */
};

void model_races_note(struct model_races *races, const struct model_race_lanes *who, uint32_t lanes,
                      enum model_race_event event);

#endif
