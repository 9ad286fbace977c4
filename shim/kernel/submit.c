/* The three submits. Each checks what Linux checks, runs the job, and signals its outputs. Like Linux it succeeds
 * whatever becomes of the job. */
#include "shim/kernel/internal.h"

#include <stdio.h>

enum {
    MOST_EXTENSIONS = 16 /* so that a chain which is a circle ends */
};

/* The parts of a submit that all kinds share. */
struct submission {
    uint32_t flags, known_flags;
    uint64_t extensions;
    uint32_t queues; /* a bit for each that the job passes through */
    index_list buffers, in_syncs, out_syncs;
    uint32_t monitor;
};

static index_list list_of(struct shim_call *call, const uint32_t *handles, uint32_t count)
{
    index_list list = { 0 };
    for (uint32_t i = 0; i < count; i++)
        if (handles[i])
            LIST_PUSH(call->arena, &list, handles[i]);
    return list;
}

/* Its lists replace the submit's own sync objects. */
static int read_multisync(struct shim_call *call, uint64_t address, struct submission *submission)
{
    struct drm_multisync syncs;
    if (!call->caller->read(call->caller->context, address, &syncs, sizeof syncs))
        return EFAULT;
    if (syncs.padding != 0)
        return EINVAL;
    const uint32_t stride = sizeof(struct drm_semaphore);
    int result = shim_read_handles(call, syncs.out_syncs, syncs.out_count, stride, &submission->out_syncs);
    for (uint32_t i = 0; i < submission->out_syncs.count; i++)
        if (!shim_sync_of(call->file, submission->out_syncs.items[i]))
            return EINVAL;
    const bool waits = syncs.wait_queue < 32 && (submission->queues >> syncs.wait_queue) & 1;
    if (result == 0)
        result = shim_read_handles(call, syncs.in_syncs, waits ? syncs.in_count : 0, stride, &submission->in_syncs);
    return result;
}

static int read_extensions(struct shim_call *call, struct submission *submission)
{
    uint64_t address = submission->flags & DRM_SUBMIT_EXTENSIONS ? submission->extensions : 0;
    for (uint32_t count = 0; address; count++) {
        struct drm_extension extension;
        if (!call->caller->read(call->caller->context, address, &extension, sizeof extension))
            return EFAULT;
        if (extension.id != DRM_EXTENSION_MULTISYNC || count == MOST_EXTENSIONS)
            return EINVAL;
        const int result = read_multisync(call, address, submission);
        if (result != 0)
            return result;
        address = extension.next;
    }
    return 0;
}

static int check(struct shim_call *call, struct submission *submission)
{
    if (submission->flags & ~submission->known_flags)
        return EINVAL;
    const int result = read_extensions(call, submission);
    if (result != 0)
        return result;
    for (uint32_t i = 0; i < submission->in_syncs.count; i++) {
        const struct shim_sync *sync = shim_sync_of(call->file, submission->in_syncs.items[i]);
        if (sync && !sync->signalled)
            return EINVAL;
    }
    for (uint32_t i = 0; i < submission->buffers.count; i++)
        if (!shim_handle_find(&call->file->buffers, submission->buffers.items[i]))
            return ENOENT;
    return !submission->monitor || shim_monitor_of(call->file, submission->monitor) ? 0 : ENOENT;
}

/* A reset loses what the monitor had counted of the job, as it does in Linux. */
static void run(struct shim_file *file, const struct runtime_job *job, struct shim_monitor *monitor)
{
    struct v3d_measurement measurement;
    struct error failure;
    const bool ended = shim_gpu_run(file->kernel->gpu, job, file->strictness, &measurement, &failure);
    file->outcome = (struct drm_model_outcome){ .run_us = measurement.run_us };
    if (!ended)
        snprintf(file->outcome.failure, sizeof file->outcome.failure, "%s", failure.message);
    else if (monitor)
        shim_monitor_add(file->kernel, monitor, &measurement);
}

/* With no job, only checks and signals. */
static int submit(struct shim_call *call, struct submission *submission, const struct runtime_job *job)
{
    const int result = check(call, submission);
    if (result != 0)
        return result;
    if (job)
        run(call->file, job, shim_monitor_of(call->file, submission->monitor));
    for (uint32_t i = 0; i < submission->out_syncs.count; i++) {
        struct shim_sync *sync = shim_sync_of(call->file, submission->out_syncs.items[i]);
        if (sync)
            shim_sync_signal(call->kernel, sync);
    }
    return 0;
}

static int read_buffers(struct shim_call *call, uint64_t address, uint32_t count, struct submission *submission)
{
    return count ? shim_read_handles(call, address, count, sizeof(uint32_t), &submission->buffers) : EINVAL;
}

int shim_submit_compute(struct shim_call *call)
{
    const struct drm_submit_csd *csd = &call->argument.compute;
    struct submission submission = { .flags = csd->flags,
                                     .known_flags = DRM_SUBMIT_EXTENSIONS,
                                     .extensions = csd->extensions,
                                     .queues = 1u << DRM_QUEUE_CSD,
                                     .in_syncs = list_of(call, &csd->in_sync, 1),
                                     .out_syncs = list_of(call, &csd->out_sync, 1),
                                     .monitor = csd->monitor };
    struct runtime_job job = { .kind = RUNTIME_JOB_COMPUTE };
    memcpy(job.compute.words, csd->words, sizeof job.compute.words);
    const bool is_empty = csd->words[0] >> 16 == 0 || csd->words[1] >> 16 == 0 || csd->words[2] >> 16 == 0;
    const int result = csd->last_padding ? EINVAL : read_buffers(call, csd->handles, csd->handle_count, &submission);
    return result ? result : submit(call, &submission, is_empty ? NULL : &job);
}

int shim_submit_transfer(struct shim_call *call)
{
    const struct drm_submit_tfu *tfu = &call->argument.transfer;
    uint32_t listed = 0;
    while (listed < COUNT_OF(tfu->handles) && tfu->handles[listed])
        listed++;
    struct submission submission = { .flags = tfu->flags,
                                     .known_flags = DRM_SUBMIT_EXTENSIONS,
                                     .extensions = tfu->extensions,
                                     .queues = 1u << DRM_QUEUE_TFU,
                                     .buffers = list_of(call, tfu->handles, listed),
                                     .in_syncs = list_of(call, &tfu->in_sync, 1),
                                     .out_syncs = list_of(call, &tfu->out_sync, 1) };
    struct runtime_job job = { .kind = RUNTIME_JOB_TRANSFER,
                               .transfer = { .icfg = tfu->icfg,
                                             .iia = tfu->iia,
                                             .iis = tfu->iis,
                                             .ica = tfu->ica,
                                             .iua = tfu->iua,
                                             .ioa = tfu->ioa,
                                             .ios = tfu->ios,
                                             .ioc = tfu->ioc } };
    memcpy(job.transfer.coefficients, tfu->coefficients, sizeof tfu->coefficients);
    return submit(call, &submission, &job);
}

int shim_submit_frame(struct shim_call *call)
{
    const struct drm_submit_cl *cl = &call->argument.frame;
    const bool bins = cl->bin_start != cl->bin_end;
    const uint32_t in_syncs[] = { bins ? cl->bin_in_sync : 0, cl->render_in_sync };
    struct submission submission = { .flags = cl->flags,
                                     .known_flags = DRM_SUBMIT_EXTENSIONS | DRM_SUBMIT_FLUSH_CACHE,
                                     .extensions = cl->extensions,
                                     .queues = (bins ? 1u << DRM_QUEUE_BIN : 0) | 1u << DRM_QUEUE_RENDER,
                                     .in_syncs = list_of(call, in_syncs, COUNT_OF(in_syncs)),
                                     .out_syncs = list_of(call, &cl->out_sync, 1),
                                     .monitor = cl->monitor };
    const struct runtime_job job = { .kind = RUNTIME_JOB_FRAME,
                                     .frame = { .bin_start = cl->bin_start,
                                                .bin_end = cl->bin_end,
                                                .render_start = cl->render_start,
                                                .render_end = cl->render_end,
                                                .tile_memory = cl->tile_memory,
                                                .tile_memory_bytes = cl->tile_memory_bytes,
                                                .tile_state = cl->tile_state } };
    const int result = cl->padding ? EINVAL : read_buffers(call, cl->handles, cl->handle_count, &submission);
    return result ? result : submit(call, &submission, &job);
}

int shim_set_strictness(struct shim_call *call)
{
    if (call->argument.strictness > MODEL_EXPERIMENT)
        return EINVAL;
    call->file->strictness = (enum model_strictness)call->argument.strictness;
    return 0;
}

int shim_get_outcome(struct shim_call *call)
{
    call->argument.outcome = call->file->outcome;
    return 0;
}
