/* Spill slots. */
#ifndef RA_SLOTS_H
#define RA_SLOTS_H

#include "ra/webs.h"

struct ra_slots {
    uint32_t *first; /* by web; meaningful if a member is in memory */
    uint32_t count;
};

/* Gives slots to each web that has a value `in_memory`. Webs whose spans do not overlap share them. */
struct ra_slots ra_assign_slots(const struct ra_analysis *analysis, const uint32_t *web, const bool *in_memory);

#endif
