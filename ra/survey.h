/* The pressure in a program, for clients that want to explain it. */
#ifndef RA_SURVEY_H
#define RA_SURVEY_H

#include "ra/ra.h"

struct ra_survey {
    /* By instruction, counting through all blocks: the weight of the values that are live there, before any spilling.
     */
    uint32_t *pressure;
    uint32_t demand;    /* the most registers needed anywhere, with those that an instruction destroys */
    index_list at_peak; /* the values that are live at `peak` */
    struct ra_peak peak;
};

/* The survey lives in `arena`, on which the caller has set a guard. */
struct ra_survey ra_survey(const struct ra_target *target, const struct ra_program *program, struct arena *arena);

#endif
