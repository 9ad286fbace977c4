/* What the files of the lane interpreter share. */
#ifndef TESTS_RANDOM_LANES_BATCH_H
#define TESTS_RANDOM_LANES_BATCH_H

#include "tests/random/lanes/lanes.h"

enum {
    LANES = 16
};

struct vector {
    uint32_t lanes[LANES];
};

struct region {
    uint8_t *bytes;
    const uint8_t *at_start; /* of a buffer */
    uint32_t size;
};

struct dispatch {
    const struct lanes_job *job;
    const struct ir_program *program;
    struct error *error;
    struct random garbage;
    uint64_t steps;
    const ir_value *jumps;  /* from IF to ELSE to END_IF, and from END_LOOP to LOOP */
    struct vector *pending; /* by phi */
    struct region buffers[BUFFER_COUNT], shared, scratch;
};

struct batch {
    struct dispatch *dispatch;
    uint32_t thread;
    uint32_t first_invocation; /* of the whole dispatch */
    uint32_t live;             /* the lanes from here on are padding */
    ir_value next;
    struct vector *values;
};

/* batch.c */
MUST_USE bool batch_start(struct batch *batch);
MUST_USE bool batch_run_to_barrier(struct batch *batch);
bool batch_fail(const struct batch *batch, ir_value at, const char *format, ...) PRINTF_LIKE(3, 4);
MUST_USE bool batch_require_uniform(const struct batch *batch, ir_value at, uint32_t operand);

/* memory.c */
MUST_USE bool batch_access(struct batch *batch, ir_value at, struct vector *result);
uint32_t batch_uniform(const struct batch *batch, const struct ir_instruction *uniform);

static inline const uint32_t *operand_lanes(const struct batch *batch, ir_value at, uint32_t operand)
{
    return batch->values[ir_at(batch->dispatch->program, at)->operands[operand]].lanes;
}

#endif
