/* From a compute kernel that is in place (program.h) to the job that runs it. */
#ifndef RUNTIME_COMPUTE_H
#define RUNTIME_COMPUTE_H

#include "runtime/program.h"

/* Fails with ERROR_INVALID on a count of 0 or a bad address, and with ERROR_GPU_LIMIT. */
MUST_USE bool runtime_compute_job(const struct v3d_identity *identity, const struct kernel *kernel,
                                  const uint32_t workgroups[3], const struct runtime_placement *placement,
                                  struct runtime_job *job, struct error *error);

#endif
