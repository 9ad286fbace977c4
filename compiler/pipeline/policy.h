/* All that the pipeline does differently for each register allocator. */
#ifndef COMPILER_PIPELINE_POLICY_H
#define COMPILER_PIPELINE_POLICY_H

#include "compiler/compile.h"

struct policy {
    uint32_t skipped_passes; /* a PASS_BIT for each */
    bool tries_every_row;    /* of the ladder; otherwise only the first with each thread count */
    /* It needs about as many registers as the pressure says. So a hopeless row can be skipped, a near miss be
     * scheduled again, and a tight fit at four threads be weighed against two. */
    bool follows_pressure;
    bool switches_at_spills; /* every spill, fill and batch of loads has a thread switch of its own */
};

const struct policy *policy_for(enum ra_allocator allocator);

/* The user's switches, with the passes that the allocator does without turned off too. */
struct pass_switches policy_switches(const struct compile_options *options);

#endif
