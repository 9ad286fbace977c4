/* One job through Linux: a monitor for its counters, the submit, the wait, and a look at what became of it. */
#include "hal/v3d/chip.h"
#include "hal/v3d/linux_abi.h"
#include "runtime/linux/fate.h"
#include "runtime/linux/linux.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

static uint64_t now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static int submit_compute(const struct runtime_linux *gpu, const struct v3d_dispatch *dispatch, uint32_t monitor)
{
    struct drm_submit_csd submit = { .handles = (uintptr_t)gpu->handles.items,
                                     .handle_count = gpu->handles.count,
                                     .out_sync = gpu->sync,
                                     .monitor = monitor };
    memcpy(submit.words, dispatch->words, sizeof submit.words);
    if (gpu->highest_supergroup)
        submit.words[3] = (submit.words[3] & ~CFG3_HIGHEST_SUPERGROUP) |
                          ((gpu->highest_supergroup << CFG3_HIGHEST_SUPERGROUP_SHIFT) & CFG3_HIGHEST_SUPERGROUP);
    return runtime_linux_call(gpu, DRM_SUBMIT_CSD, &submit, sizeof submit);
}

static int submit_frame(const struct runtime_linux *gpu, const struct v3d_frame *frame, uint32_t monitor)
{
    struct drm_submit_cl submit = { .bin_start = frame->bin_start,
                                    .bin_end = frame->bin_end,
                                    .render_start = frame->render_start,
                                    .render_end = frame->render_end,
                                    .out_sync = gpu->sync,
                                    .tile_memory = frame->tile_memory,
                                    .tile_memory_bytes = frame->tile_memory_bytes,
                                    .tile_state = frame->tile_state,
                                    .handles = (uintptr_t)gpu->handles.items,
                                    .handle_count = gpu->handles.count,
                                    .flags = DRM_SUBMIT_FLUSH_CACHE,
                                    .monitor = monitor };
    return runtime_linux_call(gpu, DRM_SUBMIT_CL, &submit, sizeof submit);
}

/* It lists no buffers. They would only order it among other jobs, and ours run one at a time. */
static int submit_transfer(const struct runtime_linux *gpu, const struct v3d_transfer *transfer)
{
    struct drm_submit_tfu submit = { .icfg = transfer->icfg,
                                     .iia = transfer->iia,
                                     .iis = transfer->iis,
                                     .ica = transfer->ica,
                                     .iua = transfer->iua,
                                     .ioa = transfer->ioa,
                                     .ios = transfer->ios,
                                     .out_sync = gpu->sync,
                                     .ioc = transfer->ioc };
    memcpy(submit.coefficients, transfer->coefficients, sizeof submit.coefficients);
    return runtime_linux_call(gpu, DRM_SUBMIT_TFU, &submit, sizeof submit);
}

/* 0 if there is none to be had. */
static uint32_t create_monitor(const struct runtime_linux *gpu)
{
    struct drm_monitor_create create = { .count = V3D_COUNTER_COUNT };
    memcpy(create.events, v3d_chip(gpu->identity.version)->events, V3D_COUNTER_COUNT);
    return gpu->has_counters && runtime_linux_call(gpu, DRM_PERFMON_CREATE, &create, sizeof create) == 0 ? create.id
                                                                                                         : 0;
}

static bool end_monitor(struct runtime_linux *gpu, uint32_t monitor)
{
    uint64_t values[V3D_COUNTER_COUNT] = { 0 };
    struct drm_monitor_values query = { .id = monitor, .values = (uintptr_t)values };
    const bool read = runtime_linux_call(gpu, DRM_PERFMON_GET_VALUES, &query, sizeof query) == 0;
    runtime_linux_call(gpu, DRM_PERFMON_DESTROY, &monitor, sizeof monitor);
    for (uint32_t i = 0; i < V3D_COUNTER_COUNT; i++)
        gpu->latest.counters[i] = (uint32_t)values[i];
    return read;
}

static bool start_and_wait(const struct runtime_linux *gpu, const struct runtime_job *job, uint32_t monitor,
                           uint64_t deadline_us, struct error *error)
{
    int cause = job->kind == RUNTIME_JOB_COMPUTE ? submit_compute(gpu, &job->compute, monitor)
                : job->kind == RUNTIME_JOB_FRAME ? submit_frame(gpu, &job->frame, monitor)
                                                 : submit_transfer(gpu, &job->transfer);
    if (cause)
        return error_set(error, ERROR_DEVICE, "%s refuses the job: %s", gpu->path, strerror(cause));
    struct drm_sync_wait wait = { .handles = (uintptr_t)&gpu->sync,
                                  .deadline_ns = (int64_t)deadline_us * 1000,
                                  .count = 1 };
    cause = runtime_linux_call(gpu, DRM_SYNCOBJ_WAIT, &wait, sizeof wait);
    if (cause == ETIME)
        return error_set(error, ERROR_TIMEOUT, "timeout: the job has not ended, and the test's time is up");
    return !cause || error_set(error, ERROR_DEVICE, "waiting for the job on %s: %s", gpu->path, strerror(cause));
}

/* The wall clock says nothing about a model, but it can be asked. */
static bool ask_model(struct runtime_linux *gpu, struct error *error)
{
    struct drm_model_outcome outcome = { 0 };
    const int cause = runtime_linux_call(gpu, DRM_MODEL_GET_OUTCOME, &outcome, sizeof outcome);
    if (cause)
        return error_set(error, ERROR_DEVICE, "the model behind %s does not answer: %s", gpu->path, strerror(cause));
    gpu->latest.run_us = outcome.run_us;
    return !outcome.failure[0] ||
           error_set(error, ERROR_DEVICE, "the job was dropped: %.*s", (int)sizeof outcome.failure, outcome.failure);
}

bool runtime_linux_submit(void *context, const struct runtime_job *job, uint64_t limit_us, struct error *error)
{
    struct runtime_linux *gpu = context;
    gpu->latest = (struct v3d_measurement){ 0 };
    for (uint32_t axis = 0; job->kind == RUNTIME_JOB_COMPUTE && axis < 3; axis++)
        if (job->compute.words[axis] >> 16 == 0)
            return error_set(error, ERROR_INVALID, "CFG%u counts 0 workgroups, which the GPU takes for 65536", axis);
    const uint32_t monitor = job->kind == RUNTIME_JOB_TRANSFER ? 0 : create_monitor(gpu);
    if (gpu->log >= 0)
        lseek(gpu->log, 0, SEEK_END);

    const uint64_t started_us = now_us(), longest_us = INT64_MAX / 2000;
    const bool ended =
        start_and_wait(gpu, job, monitor, started_us + (limit_us < longest_us ? limit_us : longest_us), error);
    struct runtime_linux_signs signs = { .log = gpu->log, .elapsed_us = now_us() - started_us };
    signs.had_monitor = monitor && end_monitor(gpu, monitor);
    signs.cycles = gpu->latest.counters[V3D_COUNTER_CYCLES];
    gpu->latest.run_us = signs.elapsed_us;
    return ended && (gpu->device.is_model ? ask_model(gpu, error) : runtime_linux_job_survived(&signs, error));
}
