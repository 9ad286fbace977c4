/* Running one dispatch to its end. */
#ifndef HAL_V3D_JOB_H
#define HAL_V3D_JOB_H

#include "hal/v3d/dispatch.h"

/* The performance counters that every job takes. */
enum v3d_counter {
    V3D_COUNTER_CYCLES,
    V3D_COUNTER_COMPUTE_CYCLES,
    V3D_COUNTER_QPU_ACTIVE,
    V3D_COUNTER_TMU_STALLS,
    V3D_COUNTER_INSTRUCTION_MISSES,
    V3D_COUNTER_UNIFORM_MISSES,
    V3D_COUNTER_TMU_QUADS,
    V3D_COUNTER_L2_HITS,
    V3D_COUNTER_L2_MISSES,
    V3D_COUNTER_COUNT,
};

/* Lower-case words joined by underscores, fit for a YAML key. */
const char *v3d_counter_name(enum v3d_counter counter);

struct v3d_measurement {
    uint64_t run_us, clean_us;            /* by the bus's clock, which on the model is virtual */
    uint32_t counters[V3D_COUNTER_COUNT]; /* the model estimates cycles and stalls, and counts no cache events */
};

/* Invalidates the caches, runs the dispatch and cleans the caches, so that the CPU then sees the results.
 *
 * Fails with ERROR_TIMEOUT after `limit_us`, with ERROR_DEVICE and the decoded fault, or with the model's objection.
 * The GPU is then left as it is, for a register dump; the next run resets it first unless `v3d_reset` has. */
MUST_USE bool v3d_run(struct v3d *v3d, const struct v3d_dispatch *dispatch, uint64_t limit_us,
                      struct v3d_measurement *measurement, struct error *error);

#endif
