/* docs/hardware/v3d.md, sections 7 and 10. */
#include "hal/v3d/job.h"

#include "hal/v3d/internal.h"

static const char *const counter_names[V3D_COUNTER_COUNT] = {
    [V3D_COUNTER_CYCLES] = "cycles",
    [V3D_COUNTER_COMPUTE_CYCLES] = "compute_cycles",
    [V3D_COUNTER_QPU_ACTIVE] = "qpu_active",
    [V3D_COUNTER_TMU_STALLS] = "tmu_stalls",
    [V3D_COUNTER_INSTRUCTION_MISSES] = "instruction_misses",
    [V3D_COUNTER_UNIFORM_MISSES] = "uniform_misses",
    [V3D_COUNTER_TMU_QUADS] = "tmu_quads",
    [V3D_COUNTER_L2_HITS] = "l2_hits",
    [V3D_COUNTER_L2_MISSES] = "l2_misses",
};

const char *v3d_counter_name(enum v3d_counter counter)
{
    return counter_names[counter];
}

/* Waits first as well: a write to L2TCACTL while it is busy is erratum GFXH-1897. */
static bool operate_cache(const struct v3d *v3d, uint32_t operation, struct error *error)
{
    const uint64_t address = v3d->chip->core + CORE_L2TCACTL;
    if (!v3d_wait_until_clear(v3d, "L2TCACTL", address, L2T_BUSY | L2T_DRAIN_COMBINER, error))
        return false;
    bus_write32(v3d->bus, address, operation);
    return v3d_wait_until_clear(v3d, "L2TCACTL", address, L2T_BUSY | L2T_DRAIN_COMBINER, error);
}

static void start_counters(const struct v3d *v3d)
{
    const uint32_t all = (1u << V3D_COUNTER_COUNT) - 1;
    for (uint32_t first = 0; first < V3D_COUNTER_COUNT; first += 4) {
        uint32_t sources = 0;
        for (uint32_t slot = first; slot < min_u32(first + 4, V3D_COUNTER_COUNT); slot++)
            sources |= (uint32_t)v3d->chip->events[slot] << (8 * (slot - first));
        core_write(v3d, CORE_COUNTER_SOURCES + first, sources);
    }
    core_write(v3d, CORE_COUNTER_ENABLE, all);
    core_write(v3d, CORE_COUNTER_CLEAR, all);
    core_write(v3d, CORE_COUNTER_OVERFLOW, all);
}

static void stop_counters(const struct v3d *v3d, struct v3d_measurement *measurement)
{
    for (uint32_t slot = 0; slot < V3D_COUNTER_COUNT; slot++)
        measurement->counters[slot] = core_read(v3d, CORE_COUNTER_VALUES + 4 * slot);
    core_write(v3d, CORE_COUNTER_ENABLE, 0);
}

static bool prepare(struct v3d *v3d, struct error *error)
{
    bus_barrier(v3d->bus);
    if (v3d->table_changed && !v3d_flush_mmu(v3d, error))
        return false;
    const uint32_t status = core_read(v3d, CORE_CSD_STATUS);
    if (status & (CSD_QUEUED | CSD_CURRENT))
        return error_set(error, ERROR_DEVICE, "CSD_STATUS is 0x%x before the job, wanted 0 in the bits 0x3", status);
    hub_write(v3d, V3D_INT_CLR, hub_read(v3d, V3D_INT_STS));
    core_write(v3d, V3D_INT_CLR, core_read(v3d, V3D_INT_STS));
    if (!operate_cache(v3d, L2T_BUSY | L2T_MODE_FLUSH, error))
        return error_prefix(error, "invalidating the cache");
    core_write(v3d, CORE_SLCACTL, SLICES_ALL);
    return true;
}

static bool wait_for_end(struct v3d *v3d, const struct v3d_core_job *job, uint64_t started_us, uint64_t limit_us,
                         struct error *error)
{
    for (;;) {
        const bool late = bus_now_us(v3d->bus) - started_us >= limit_us;
        const uint32_t seen = core_read(v3d, V3D_INT_STS);
        if (!v3d_check_mmu(v3d, error) || !bus_check(v3d->bus, error))
            return false;
        if (seen & job->done)
            return true;
        if (late)
            return error_set(error, ERROR_TIMEOUT,
                             "timeout: %s has not ended after %llu ms: INT_STS is 0x%x, wanted 0x%x", job->name,
                             (unsigned long long)(limit_us / 1000), seen, job->done);
        if (job->serve && !job->serve(v3d, job->context, seen, error))
            return false;
        bus_delay_us(v3d->bus, 1);
    }
}

static bool finish(struct v3d *v3d, struct error *error)
{
    core_write(v3d, V3D_INT_CLR, core_read(v3d, V3D_INT_STS));
    if (!operate_cache(v3d, L2T_DRAIN_COMBINER, error) || !operate_cache(v3d, L2T_BUSY | L2T_MODE_CLEAN, error))
        return error_prefix(error, "cleaning the cache");
    if (!v3d_check_mmu(v3d, error))
        return false;
    bus_barrier(v3d->bus);
    return bus_check(v3d->bus, error);
}

bool v3d_run_core_job(struct v3d *v3d, const struct v3d_core_job *job, uint64_t limit_us,
                      struct v3d_measurement *measurement, struct error *error)
{
    if (v3d->needs_reset && !v3d_reset(v3d, error))
        return false;
    if (!v3d->ready)
        return error_set(error, ERROR_DEVICE, "V3D is not up");

    v3d->needs_reset = true;
    if (!prepare(v3d, error))
        return false;
    start_counters(v3d);
    job->start(v3d, job->words);
    const uint64_t started_us = bus_now_us(v3d->bus);
    if (!wait_for_end(v3d, job, started_us, limit_us, error))
        return false;
    const uint64_t ended_us = bus_now_us(v3d->bus);
    stop_counters(v3d, measurement);
    if (!finish(v3d, error))
        return false;
    measurement->run_us = ended_us - started_us;
    measurement->clean_us = bus_now_us(v3d->bus) - ended_us;
    v3d->needs_reset = false;
    return true;
}

static void start_dispatch(const struct v3d *v3d, const void *words)
{
    const struct v3d_dispatch *dispatch = words;
    for (uint32_t i = 1; i < v3d->chip->dispatch_words; i++) {
        uint32_t word = i < V3D_DISPATCH_WORDS ? dispatch->words[i] : 0;
        if (i == 3 && v3d->highest_supergroup)
            word = (word & ~CFG3_HIGHEST_SUPERGROUP) |
                   ((v3d->highest_supergroup << CFG3_HIGHEST_SUPERGROUP_SHIFT) & CFG3_HIGHEST_SUPERGROUP);
        core_write(v3d, v3d->chip->queued_words + 4 * i, word);
    }
    core_write(v3d, v3d->chip->queued_words, dispatch->words[0]);
}

bool v3d_run(struct v3d *v3d, const struct v3d_dispatch *dispatch, uint64_t limit_us,
             struct v3d_measurement *measurement, struct error *error)
{
    *measurement = (struct v3d_measurement){ 0 };
    for (uint32_t axis = 0; axis < 3; axis++)
        if (dispatch->words[axis] >> 16 == 0)
            return error_set(error, ERROR_INVALID, "CFG%u counts 0 workgroups, which the GPU takes for 65536", axis);
    const struct v3d_core_job job = {
        .name = "the dispatch", .done = v3d->chip->job_done, .start = start_dispatch, .words = dispatch
    };
    return v3d_run_core_job(v3d, &job, limit_us, measurement, error);
}
