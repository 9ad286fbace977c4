/* Compiled kernels as the `kernel` and `run` lines of a job. */
#ifndef HOST_TOOLS_FORMATS_JOB_LISTING_H
#define HOST_TOOLS_FORMATS_JOB_LISTING_H

#include "harness/suite/test.h"

/* One dispatch of a kernel. */
struct job_listing_run {
    const uint32_t *stream; /* its uniforms */
    uint32_t workgroups[3];
};

struct job_listing {
    const char *name; /* fit for a job */
    const struct kernel *kernel;
    uint32_t invocations;
    LIST_OF(struct job_listing_run) runs;
    const struct test *test;
    const struct runtime_memory *buffers; /* where the test's lie */
    bool *varies;                         /* by uniform; `job_list_kernel` fills it in */
};

/* A uniform that differs between the runs becomes a parameter. The kernel comes first. */
void job_list_kernel(struct job_listing *listing, struct text *job);
void job_list_run(const struct job_listing *listing, uint32_t run, struct text *job);

#endif
