/* From a compiled kernel and its pipeline to dispatch words: the regions that it needs, and its uniform stream. */
#ifndef HARNESS_RUN_LAUNCH_H
#define HARNESS_RUN_LAUNCH_H

#include "hal/v3d/memory.h"
#include "harness/suite/test.h"

/* Where regions come from: a device, or a job file that is being written. New regions are zeroed. */
struct launch_memory {
    void *context;
    bool (*map)(void *context, uint32_t bytes, enum model_region_kind kind, const char *label,
                struct v3d_region *region, struct error *error);
    bool (*map_code)(void *context, const uint64_t *code, uint32_t count, struct v3d_region *region,
                     struct error *error);
};

struct launch {
    const struct test *test;
    const struct test_command *run;
    const struct kernel *kernel;
    const struct v3d_region *buffers; /* one for each of the test's */
    const struct v3d_identity *identity;
    uint32_t scratch_qpus; /* if more than the identity's, scratch memory has room for this many */
};

/* A run of no workgroups does nothing, and cannot be prepared. */
bool launch_is_empty(const struct test_command *run);

/* Room enough for the regions that `launch_prepare` maps, on any board. */
uint64_t launch_bytes(const struct kernel *kernel, const struct test_command *run);

/* Fails with ERROR_INVALID if the kernel uses a descriptor that the pipeline does not bind, with ERROR_GPU_LIMIT, or
 * as the memory does. */
MUST_USE bool launch_prepare(const struct launch *launch, const struct launch_memory *memory,
                             struct v3d_dispatch *dispatch, struct error *error);

/* NULL if the pipeline binds nothing there. */
const struct test_binding *pipeline_binding(const struct test_pipeline *pipeline,
                                            const struct kernel_descriptor *buffer);

#endif
