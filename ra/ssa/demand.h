/* How many registers an instruction needs beside those of the values that live across it. */
#ifndef RA_SSA_DEMAND_H
#define RA_SSA_DEMAND_H

#include "ra/analysis.h"

struct ra_room {
    struct ra_set usable;
    uint32_t count;
    uint8_t in_set[UINT8_MAX + 1]; /* by set: how many usable registers it has */
};

void ra_room_init(struct ra_room *room, const struct ra_target *target, struct ra_set usable);

/* The instruction fits if this and the weight that lives across it come to at most `room->count`. `flags` are those of
 * its operands. */
uint32_t ra_overhead(const struct ra_analysis *analysis, const struct ra_room *room,
                     const struct ra_instruction *instruction, const uint8_t *flags);

/* The most registers that any point of the block needs if nothing is spilled. Below `floor`, it may say too little. */
uint32_t ra_block_demand(const struct ra_analysis *analysis, const struct ra_room *room, uint32_t block,
                         uint32_t floor);

#endif
