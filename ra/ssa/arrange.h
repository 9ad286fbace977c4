/* Finds places for values that compete for registers at one instruction, moving as few as it can. */
#ifndef RA_SSA_ARRANGE_H
#define RA_SSA_ARRANGE_H

#include "ra/set.h"

enum ra_side {
    SIDE_BEFORE = 1, /* needs its registers while the uses are read */
    SIDE_AFTER = 2,  /* needs them once the results are written */
    SIDE_BOTH = 3,
};

struct ra_claim {
    struct ra_set domain; /* the registers that it may occupy */
    struct ra_set liked;  /* the first registers to take if there is a choice */
    const struct ra_value *shape;
    uint32_t value;
    uint8_t sides;  /* enum ra_side */
    uint8_t number; /* in: where it costs nothing, or RA_NO_REGISTER; out: its place */
    uint8_t origin;
    bool locked;
};

/* Returns false if it finds no arrangement. */
MUST_USE bool ra_arrange(struct ra_claim *claims, uint32_t count);

#endif
