#include "runtime/compute.h"

bool runtime_compute_job(const struct v3d_identity *identity, const struct kernel *kernel, const uint32_t workgroups[3],
                         const struct runtime_placement *placement, struct runtime_job *job, struct error *error)
{
    struct v3d_launch launch = { .workgroup_size = { kernel->lanes, 1, 1 },
                                 .threads = kernel->threads,
                                 .single_segment = kernel->single_segment,
                                 .uses_barrier = kernel->uses_barrier,
                                 .packs_workgroups = kernel->packs_workgroups,
                                 .code = placement->code,
                                 .uniforms = placement->uniforms };
    memcpy(launch.workgroups, workgroups, sizeof launch.workgroups);
    job->kind = RUNTIME_JOB_COMPUTE;
    return runtime_check_address("code_address", placement->code, error) &&
           runtime_check_address("uniform_address", placement->uniforms, error) &&
           v3d_build_dispatch(identity, &launch, &job->compute, error);
}
