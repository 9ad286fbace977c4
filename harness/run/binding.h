/* Gives the runtime what a test's pipeline binds, and says in the script's own names what is missing. */
#ifndef HARNESS_RUN_BINDING_H
#define HARNESS_RUN_BINDING_H

#include "harness/suite/test.h"
#include "runtime/program.h"

/* NULL if the pipeline binds nothing there. */
const struct test_binding *binding_find(const struct test_pipeline *pipeline,
                                        const struct kernel_descriptor *descriptor);

/* One program of a pipeline, with the memory of each of the test's buffers. */
struct binding_source {
    const struct test *test;
    const struct test_pipeline *pipeline;
    const struct kernel *kernel;
    const struct runtime_memory *buffers;
};

/* Fills in all of `bindings` but the workgroups; `source` must outlive them. They fail with ERROR_INVALID if the kernel
 * uses a descriptor that the pipeline does not bind. They and this call fail with ERROR_GPU_LIMIT beyond the GPU. */
MUST_USE bool binding_resolve(const struct binding_source *source, struct runtime_bindings *bindings,
                              struct error *error);

/* Loads the kernel of a RUN of at least one workgroup, and makes its job. `placement` is as for
 * `runtime_load_program`. */
MUST_USE bool binding_compute_job(const struct binding_source *source, const struct test_run *run,
                                  struct runtime_pool *pool, struct runtime_placement *placement,
                                  struct runtime_job *job, struct error *error);

#endif
