/* Climbs down the strategy ladder until a kernel fits, and keeps the best attempt. */
#ifndef COMPILER_PIPELINE_LADDER_H
#define COMPILER_PIPELINE_LADDER_H

#include "compiler/pipeline/attempt.h"

struct ladder_result {
    struct attempt best;
    struct kernel_attempt attempts[STRATEGY_COUNT];
    uint32_t attempt_count;
};

/* Works in children of `arena`. If no row fits, fails with ERROR_REGISTERS and says where the pressure peaks. */
MUST_USE bool ladder_climb(const struct ir_program *program, const struct compile_options *options, struct arena *arena,
                           struct ladder_result *result, struct error *error);

#endif
