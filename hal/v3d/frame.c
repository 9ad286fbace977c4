#include "hal/v3d/frame.h"

#include "hal/v3d/internal.h"
#include "hal/v3d/memory.h"

enum {
    FIRST_POOL_BYTES = 256 * 1024, /* as Linux gives each time */
    MOST_DOUBLINGS = 6,
    MOST_POOLS = 64,
};

/* The overflow pools of one frame. Each is twice the last, up to 16 MiB, so that a large frame needs few. */
struct pools {
    uint32_t count;
    uint32_t addresses[MOST_POOLS];
};

static void start_binning(const struct v3d *v3d, const void *words)
{
    const struct v3d_frame *frame = words;
    core_write(v3d, V3D_INT_MSK_CLR, CORE_INT_BINNED | CORE_INT_OUT_OF_MEMORY);
    core_write(v3d, CORE_BPOS, 0); /* or the last frame's pool would be used again */
    core_write(v3d, CORE_CT0QMA, frame->tile_memory);
    core_write(v3d, CORE_CT0QMS, frame->tile_memory_bytes);
    core_write(v3d, CORE_CT0QTS, frame->tile_state | CT0QTS_ENABLE);
    core_write(v3d, CORE_CT0QBA, frame->bin_start);
    core_write(v3d, CORE_CT0QEA, frame->bin_end);
}

static void start_rendering(const struct v3d *v3d, const void *words)
{
    const struct v3d_frame *frame = words;
    core_write(v3d, V3D_INT_MSK_CLR, CORE_INT_RENDERED);
    core_write(v3d, CORE_CT1QBA, frame->render_start);
    core_write(v3d, CORE_CT1QEA, frame->render_end);
}

static bool give_overflow_memory(struct v3d *v3d, void *context, uint32_t interrupts, struct error *error)
{
    struct pools *pools = context;
    if (!(interrupts & CORE_INT_OUT_OF_MEMORY))
        return true;
    core_write(v3d, V3D_INT_CLR, CORE_INT_OUT_OF_MEMORY);
    if (pools->count == MOST_POOLS)
        return error_set(error, ERROR_TOO_LARGE, "the binner has filled %u overflow pools", pools->count);
    struct v3d_region pool;
    for (uint32_t bytes = (uint32_t)FIRST_POOL_BYTES << min_u32(pools->count, MOST_DOUBLINGS);
         !v3d_map(v3d, bytes, &pool, error); bytes /= 2)
        if (bytes == FIRST_POOL_BYTES)
            return error_prefix(error, "giving the binner overflow memory");
    pools->addresses[pools->count++] = pool.address;
    bus_barrier(v3d->bus);
    if (!v3d_flush_mmu(v3d, error))
        return false;
    core_write(v3d, CORE_BPOA, pool.address);
    core_write(v3d, CORE_BPOS, pool.bytes);
    return true;
}

/* Adds the job's figures to `total`. After a timeout, tells how far the list has come. */
static bool run_list(struct v3d *v3d, const struct v3d_core_job *job, uint32_t position_register, uint64_t limit_us,
                     struct v3d_measurement *total, struct error *error)
{
    struct v3d_measurement part = { 0 };
    const bool ended = v3d_run_core_job(v3d, job, limit_us, &part, error);
    if (!ended && error->kind == ERROR_TIMEOUT && v3d->ready) {
        const struct error cause = *error;
        error_set(error, ERROR_TIMEOUT, "%s; its list is at 0x%x", cause.message, core_read(v3d, position_register));
    }
    total->run_us += part.run_us;
    total->clean_us += part.clean_us;
    for (uint32_t counter = 0; counter < V3D_COUNTER_COUNT; counter++)
        total->counters[counter] += part.counters[counter];
    return ended;
}

bool v3d_run_frame(struct v3d *v3d, const struct v3d_frame *frame, uint64_t limit_us,
                   struct v3d_measurement *measurement, struct error *error)
{
    struct pools pools = { 0 };
    const struct v3d_core_job bin = { .name = "the bin job",
                                      .done = CORE_INT_BINNED,
                                      .start = start_binning,
                                      .words = frame,
                                      .serve = give_overflow_memory,
                                      .context = &pools };
    const struct v3d_core_job render = {
        .name = "the render job", .done = CORE_INT_RENDERED, .start = start_rendering, .words = frame
    };
    *measurement = (struct v3d_measurement){ 0 };
    bool ended = frame->bin_start == frame->bin_end || run_list(v3d, &bin, CORE_CT0CA, limit_us, measurement, error);
    const uint64_t left_us = limit_us > measurement->run_us ? limit_us - measurement->run_us : 0;
    ended = ended && run_list(v3d, &render, CORE_CT1CA, left_us, measurement, error);
    for (uint32_t i = 0; i < pools.count; i++)
        v3d_unmap(v3d, pools.addresses[i]);
    return ended;
}
