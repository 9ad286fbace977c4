/* Turns a parallel copy between registers and slots into the fewest moves, spills and fills. */
#ifndef RA_COPIES_H
#define RA_COPIES_H

#include "ra/output.h"

struct ra_copy {
    uint32_t to, from; /* places */
    struct ra_content content;
    uint32_t next_reader; /* the next copy with the same source */
    bool done;
};

/* Each link is a copy's index + 1, or 0. */
struct ra_place_state {
    uint32_t writer, first_reader, reader_count;
};

struct ra_copier {
    struct ra_output *output;
    struct ra_set usable; /* may serve as temporaries while they hold nothing */
    uint32_t slot_count;  /* the slots from here on are spare */
    uint32_t next_spare;
    LIST_OF(struct ra_copy) copies;
    index_list ready, last;
    struct ra_place_state *places;
    struct ra_set settled, read; /* the registers that hold what they should; those still to be read */
    struct ra_content contents[RA_MAX_REGISTERS];
};

struct ra_copier *ra_copier_new(struct ra_output *output, struct ra_set usable, uint32_t slot_count);

/* Adds the copy of a whole value. What must stay in a register is added too, as a copy onto itself. */
void ra_copier_add(struct ra_copier *copier, uint32_t to, uint32_t from, uint32_t value);

/* Writes the copies to the open block and forgets them. Needs no free register: it then swaps, or borrows one if the
 * copy touches memory anyway. */
void ra_copier_flush(struct ra_copier *copier);

#endif
