/* docs/hardware/v3d.md, section 6. */
#include "hal/v3d/dispatch.h"

#include "hal/v3d/chip.h"

enum {
    MAX_INVOCATIONS = 256,
    MAX_PACKED_WORKGROUPS = 16,
};

/* The fewest workgroups to a supergroup that leave the fewest lanes idle, which is how Mesa packs them. A barrier needs
 * the whole supergroup resident, so then it takes at most half of the threads. */
static uint32_t choose_packing(const struct v3d_identity *identity, const struct v3d_launch *launch,
                               uint32_t invocations, uint64_t workgroups)
{
    uint32_t most = workgroups < MAX_PACKED_WORKGROUPS ? (uint32_t)workgroups : MAX_PACKED_WORKGROUPS;
    if (!launch->packs_workgroups)
        most = 1;
    else if (launch->uses_barrier)
        most = min_u32(most, QPU_LANES / 2 * identity->qpus * launch->threads / invocations);
    uint32_t best = 1, fewest_idle = QPU_LANES;
    for (uint32_t packed = 1; packed <= most; packed++) {
        const uint32_t idle = round_up(packed * invocations, QPU_LANES) - packed * invocations;
        if (idle < fewest_idle) {
            best = packed;
            fewest_idle = idle;
        }
    }
    return best;
}

bool v3d_build_dispatch(const struct v3d_identity *identity, const struct v3d_launch *launch,
                        struct v3d_dispatch *dispatch, struct error *error)
{
    const struct v3d_chip *chip = v3d_chip(identity->version);
    const uint32_t *size = launch->workgroup_size;
    uint32_t invocations = 1;
    uint64_t workgroups = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t count = launch->workgroups[axis];
        if (count == 0 || size[axis] == 0)
            return error_set(error, ERROR_INVALID, "a dispatch has no invocations along %c", "xyz"[axis]);
        if (count > V3D_MAX_WORKGROUPS)
            return error_set(error, ERROR_GPU_LIMIT, "a dispatch has %u workgroups along %c; the limit is %u", count,
                             "xyz"[axis], (uint32_t)V3D_MAX_WORKGROUPS);
        if (size[axis] > MAX_INVOCATIONS / invocations)
            return error_set(error, ERROR_GPU_LIMIT, "a workgroup has %u x %u x %u invocations; the limit is %u",
                             size[0], size[1], size[2], (uint32_t)MAX_INVOCATIONS);
        invocations *= size[axis];
        workgroups *= count;
        dispatch->words[axis] = count << 16;
    }
    if ((launch->threads != 2 && launch->threads != 4) || launch->code % 8 != 0 || launch->uniforms % 4 != 0)
        return error_set(error, ERROR_INVALID,
                         "a dispatch has %u threads, code at 0x%x and uniforms at 0x%x; wanted 2 or 4, and aligned",
                         launch->threads, launch->code, launch->uniforms);

    const uint32_t packed = choose_packing(identity, launch, invocations, workgroups);
    const uint32_t supergroup_batches = divide_up(packed * invocations, QPU_LANES);
    const uint64_t batches = supergroup_batches * (workgroups / packed) +
                             divide_up((uint32_t)(workgroups % packed) * invocations, QPU_LANES);
    if (batches > UINT32_MAX)
        return error_set(error, ERROR_GPU_LIMIT, "a dispatch has %llu batches of 16 invocations; the limit is %u",
                         (unsigned long long)batches, UINT32_MAX);
    dispatch->words[3] =
        invocations % MAX_INVOCATIONS | (packed % MAX_PACKED_WORKGROUPS) << 8 | (supergroup_batches - 1) << 12;
    dispatch->words[4] = (uint32_t)batches - (identity->revision < chip->whole_batches_since);
    dispatch->words[5] = launch->code | chip->propagate_nans | (launch->threads == 4 ? CFG5_FOUR_THREADS : 0) |
                         (launch->single_segment ? CFG5_SINGLE_SEGMENT : 0);
    dispatch->words[6] = launch->uniforms;
    return true;
}
