/* Carries out a test's commands on one device. */
#ifndef HARNESS_RUN_EXECUTE_H
#define HARNESS_RUN_EXECUTE_H

#include "harness/run/device.h"
#include "harness/run/draw.h"
#include "harness/run/outcome.h"

struct execution {
    const struct test *test;
    const struct options *options;
    struct harness_device *device;
    struct arena *arena; /* guarded by the caller */
    bool quiet;          /* print none of what the test or the options ask to have printed */

    /* May be NULL. Where another execution of the test had its buffers: movable ones go there again. */
    const struct runtime_memory *earlier_buffers;

    /* Holds the test's compiled kernels, and receives the figures and any mismatch. */
    struct outcome *outcome;

    /* The test's buffers, as it left them, until the device is next used. NULL if they could not all be mapped. */
    const struct runtime_memory *buffers;

    uint32_t traced_lines;
    const char *fault_path; /* where a shader has gone wrong, if `fault_line` is not 0 */
    uint32_t fault_line;

    struct runtime_pool pool; /* what the present command needs beside those */
    struct binding_set bound;
    struct draw_clear_values *clear_values; /* by pipeline */
    const struct test_command *failed;      /* or NULL */
};

/* Room enough for all that the test maps at one time. */
uint64_t execution_bytes(const struct test *test, const struct outcome *compiled);

/* Stops at the first command that fails, and puts its file and line in front of the message. */
MUST_USE bool execution_run(struct execution *execution, struct error *error);

#endif
