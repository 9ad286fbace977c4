/* Files, handles, and the way from a request to the function that serves it. */
#include "shim/kernel/internal.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static int (*const ioctls[256])(struct shim_call *call) = {
    [DRM_VERSION] = shim_get_version,
    [DRM_GEM_CLOSE] = shim_close_buffer,
    [DRM_GET_CAP] = shim_get_capability,
    [DRM_SUBMIT_CL] = shim_submit_frame,
    [DRM_WAIT_BO] = shim_wait_for_buffer,
    [DRM_CREATE_BO] = shim_create_buffer,
    [DRM_MMAP_BO] = shim_map_buffer,
    [DRM_GET_PARAM] = shim_get_parameter,
    [DRM_GET_BO_OFFSET] = shim_get_buffer_offset,
    [DRM_SUBMIT_TFU] = shim_submit_transfer,
    [DRM_SUBMIT_CSD] = shim_submit_compute,
    [DRM_PERFMON_CREATE] = shim_create_monitor,
    [DRM_PERFMON_DESTROY] = shim_destroy_monitor,
    [DRM_PERFMON_GET_VALUES] = shim_get_monitor_values,
    [DRM_PERFMON_GET_COUNTER] = shim_describe_event,
    [DRM_MODEL_SET_STRICTNESS] = shim_set_strictness,
    [DRM_MODEL_GET_OUTCOME] = shim_get_outcome,
    [DRM_SYNCOBJ_CREATE] = shim_create_sync,
    [DRM_SYNCOBJ_DESTROY] = shim_destroy_sync,
    [DRM_SYNCOBJ_HANDLE_TO_FD] = shim_export_sync,
    [DRM_SYNCOBJ_FD_TO_HANDLE] = shim_import_sync,
    [DRM_SYNCOBJ_WAIT] = shim_wait_for_syncs,
    [DRM_SYNCOBJ_RESET] = shim_reset_syncs,
    [DRM_SYNCOBJ_SIGNAL] = shim_signal_syncs,
};

uint32_t shim_handle_add(struct shim_handles *handles, uint32_t value, struct arena *arena)
{
    while (handles->all_taken < handles->values.count && handles->values.items[handles->all_taken])
        handles->all_taken++;
    if (handles->all_taken == handles->values.count)
        LIST_PUSH(arena, &handles->values, 0);
    handles->values.items[handles->all_taken] = value;
    return ++handles->all_taken;
}

uint32_t shim_handle_find(const struct shim_handles *handles, uint32_t handle)
{
    return handle - 1 < handles->values.count ? handles->values.items[handle - 1] : 0;
}

uint32_t shim_handle_remove(struct shim_handles *handles, uint32_t handle)
{
    const uint32_t value = shim_handle_find(handles, handle);
    if (value) {
        handles->values.items[handle - 1] = 0;
        handles->all_taken = min_u32(handles->all_taken, handle - 1);
    }
    return value;
}

int shim_read_handles(struct shim_call *call, uint64_t address, uint32_t count, uint32_t stride, index_list *handles)
{
    *handles = (index_list){ 0 };
    if (count > SHIM_MOST_LISTED)
        return ENOMEM;
    if (count == 0)
        return 0;
    uint32_t *words = arena_uninitialised(call->arena, count, stride);
    if (!call->caller->read(call->caller->context, address, words, (size_t)count * stride))
        return EFAULT;
    for (uint32_t i = 0; i < count; i++)
        words[i] = words[i * (stride / 4)];
    *handles = (index_list){ .items = words, .count = count, .capacity = count };
    return 0;
}

struct start {
    const struct shim_settings *settings;
    struct arena *arena;
    struct shim_kernel *kernel;
};

static bool start_guarded(void *context, struct error *error)
{
    struct start *start = context;
    struct shim_kernel *kernel = start->kernel = ARENA_NEW(start->arena, struct shim_kernel);
    kernel->arena = start->arena;
    if (!shim_gpu_open(start->settings, start->arena, &kernel->gpu, error))
        return false;

    /* `poll` finds a plain file ready, as it does a sync file whose job has ended. */
    kernel->signalled_fence = memfd_create("sync file", MFD_CLOEXEC);
    if (kernel->signalled_fence >= 0)
        return true;
    error_set(error, ERROR_IO, "cannot make a file in memory: %s", strerror(errno));
    shim_gpu_close(kernel->gpu);
    return false;
}

bool shim_kernel_start(const struct shim_settings *settings, struct arena *arena, struct shim_kernel **kernel,
                       struct error *error)
{
    struct start start = { .settings = settings, .arena = arena };
    const bool started = arena_guard(arena, start_guarded, &start, error);
    *kernel = start.kernel;
    return started;
}

void shim_kernel_stop(struct shim_kernel *kernel)
{
    for (uint32_t i = 0; i < kernel->syncs.count; i++)
        if (kernel->syncs.items[i].file >= 0)
            close(kernel->syncs.items[i].file);
    close(kernel->signalled_fence);
    shim_gpu_close(kernel->gpu);
}

uint64_t shim_kernel_signals(const struct shim_kernel *kernel)
{
    return kernel->signals;
}

int64_t shim_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

struct opening {
    struct shim_kernel *kernel;
    struct shim_file *file;
};

static bool open_guarded(void *context, struct error *error)
{
    (void)error;
    struct opening *opening = context;
    struct arena *arena = arena_child(opening->kernel->arena);
    opening->file = ARENA_NEW(arena, struct shim_file);
    *opening->file = (struct shim_file){ .kernel = opening->kernel, .arena = arena, .strictness = MODEL_FOREIGN_CODE };
    return true;
}

struct shim_file *shim_file_open(struct shim_kernel *kernel)
{
    struct opening opening = { .kernel = kernel };
    struct error no_memory;
    return arena_guard(kernel->arena, open_guarded, &opening, &no_memory) ? opening.file : NULL;
}

void shim_file_close(struct shim_file *file)
{
    for (uint32_t handle = 1; handle <= file->buffers.values.count; handle++)
        if (shim_handle_find(&file->buffers, handle))
            shim_gpu_destroy_buffer(file->kernel->gpu, shim_handle_find(&file->buffers, handle));
    for (uint32_t handle = 1; handle <= file->syncs.values.count; handle++)
        if (shim_sync_of(file, handle))
            shim_sync_of(file, handle)->references--;
    arena_destroy(file->arena);
}

struct serving {
    struct shim_call call;
    uint8_t number;
    int result;
};

static bool serve_guarded(void *context, struct error *error)
{
    (void)error;
    struct serving *serving = context;
    serving->call.arena = arena_child(serving->call.kernel->arena);
    serving->result = ioctls[serving->number](&serving->call);
    return true;
}

/* As in Linux, only the low byte chooses the call. The request's size says how much of the argument there is, so
 * clients that know an older, shorter struct still work. */
int shim_ioctl(struct shim_file *file, const struct shim_caller *caller, uint32_t request, uint64_t argument,
               int64_t *deadline_ns)
{
    struct serving serving = { .call = { .kernel = file->kernel, .file = file, .caller = caller },
                               .number = (uint8_t)request };
    struct shim_call *call = &serving.call;
    const uint32_t direction = request >> 30, bytes = min_u32((request >> 16) & 0x3fff, sizeof call->argument);
    memset(&call->argument, 0, sizeof call->argument);
    if (!ioctls[serving.number])
        return EINVAL;
    if (direction & DRM_READS_ARGUMENT && !caller->read(caller->context, argument, &call->argument, bytes))
        return EFAULT;

    struct error no_memory;
    if (!arena_guard(file->kernel->arena, serve_guarded, &serving, &no_memory))
        serving.result = ENOMEM;
    arena_destroy(call->arena);
    *deadline_ns = call->deadline_ns;
    const bool copies_back = direction & DRM_WRITES_ARGUMENT && serving.result == 0;
    return !copies_back || caller->write(caller->context, argument, &call->argument, bytes) ? serving.result : EFAULT;
}
