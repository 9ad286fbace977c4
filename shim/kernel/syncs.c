/* Sync objects (docs/hardware/drm.md, section 4). */
#include "shim/kernel/internal.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct shim_sync *shim_sync_of(const struct shim_file *file, uint32_t handle)
{
    const uint32_t place = shim_handle_find(&file->syncs, handle);
    return place ? &file->kernel->syncs.items[place - 1] : NULL;
}

void shim_sync_signal(struct shim_kernel *kernel, struct shim_sync *sync)
{
    sync->signalled = true;
    kernel->signals++;
}

static uint32_t add_handle(struct shim_call *call, uint32_t index)
{
    const uint32_t handle = shim_handle_add(&call->file->syncs, index + 1, call->file->arena);
    call->kernel->syncs.items[index].references++;
    return handle;
}

int shim_create_sync(struct shim_call *call)
{
    struct drm_sync_create *create = &call->argument.create_sync;
    struct shim_kernel *kernel = call->kernel;
    if (create->flags & ~(uint32_t)DRM_SYNC_CREATE_SIGNALLED)
        return EINVAL;
    uint32_t index = 0;
    while (index < kernel->syncs.count && kernel->syncs.items[index].references)
        index++;
    if (index == kernel->syncs.count)
        (void)LIST_ADD(kernel->arena, &kernel->syncs);
    kernel->syncs.items[index] = (struct shim_sync){ .signalled = create->flags != 0, .file = -1 };
    create->handle = add_handle(call, index);
    return 0;
}

int shim_destroy_sync(struct shim_call *call)
{
    const struct drm_handle *destroy = &call->argument.handle;
    struct shim_sync *sync = shim_sync_of(call->file, destroy->handle);
    if (!sync || destroy->padding != 0)
        return EINVAL;
    sync->references--;
    shim_handle_remove(&call->file->syncs, destroy->handle);
    return 0;
}

int shim_export_sync(struct shim_call *call)
{
    struct drm_sync_descriptor *export = &call->argument.sync_descriptor;
    struct shim_sync *sync = shim_sync_of(call->file, export->handle);
    if (export->padding != 0 || export->flags & ~(uint32_t)DRM_SYNC_AS_SYNC_FILE)
        return EINVAL;
    if (!sync)
        return export->flags ? ENOENT : EINVAL;
    if (export->flags && !sync->signalled)
        return EINVAL;
    if (!export->flags && sync->file < 0) {
        sync->file = memfd_create("sync object", MFD_CLOEXEC);
        if (sync->file < 0)
            return errno;
        sync->references++;
    }
    const int ours = export->flags ? call->kernel->signalled_fence : sync->file;
    export->descriptor = call->caller->give_descriptor(call->caller->context, ours);
    return export->descriptor >= 0 ? 0 : EMFILE;
}

static bool is_file(int descriptor, const struct stat *wanted)
{
    struct stat status;
    return descriptor >= 0 && fstat(descriptor, &status) == 0 && status.st_dev == wanted->st_dev &&
           status.st_ino == wanted->st_ino;
}

int shim_import_sync(struct shim_call *call)
{
    struct drm_sync_descriptor *import = &call->argument.sync_descriptor;
    struct shim_kernel *kernel = call->kernel;
    if (import->padding != 0 || import->flags & ~(uint32_t)DRM_SYNC_AS_SYNC_FILE)
        return EINVAL;
    const int theirs = call->caller->take_descriptor(call->caller->context, import->descriptor);
    if (theirs < 0)
        return EINVAL;
    struct stat status;
    const bool known = fstat(theirs, &status) == 0;
    close(theirs);

    if (known && import->flags && is_file(kernel->signalled_fence, &status)) {
        struct shim_sync *sync = shim_sync_of(call->file, import->handle);
        if (sync)
            shim_sync_signal(kernel, sync);
        return sync ? 0 : ENOENT;
    }
    for (uint32_t i = 0; known && !import->flags && i < kernel->syncs.count; i++) {
        if (is_file(kernel->syncs.items[i].file, &status)) {
            import->handle = add_handle(call, i);
            return 0;
        }
    }
    return EINVAL;
}

static int read_syncs(struct shim_call *call, uint64_t address, uint32_t count, index_list *handles)
{
    const int result = shim_read_handles(call, address, count, sizeof(uint32_t), handles);
    for (uint32_t i = 0; i < handles->count; i++)
        if (!shim_sync_of(call->file, handles->items[i]))
            return ENOENT;
    return result;
}

int shim_wait_for_syncs(struct shim_call *call)
{
    struct drm_sync_wait *wait = &call->argument.wait_syncs;
    if (wait->flags & ~(uint32_t)(DRM_SYNC_WAIT_ALL | DRM_SYNC_WAIT_FOR_SUBMIT | DRM_SYNC_WAIT_HINTS))
        return EINVAL;
    index_list handles;
    const int result = read_syncs(call, wait->handles, wait->count, &handles);
    if (result != 0 || wait->count == 0)
        return result;

    uint32_t signalled = 0;
    for (uint32_t i = 0; i < handles.count; i++)
        if (shim_sync_of(call->file, handles.items[i])->signalled && signalled++ == 0)
            wait->first_signalled = i;
    if (signalled < handles.count && !(wait->flags & DRM_SYNC_WAIT_FOR_SUBMIT))
        return EINVAL;
    if (signalled >= (wait->flags & DRM_SYNC_WAIT_ALL ? handles.count : 1))
        return 0;
    call->deadline_ns = wait->deadline_ns;
    return wait->deadline_ns <= shim_now_ns() ? ETIME : SHIM_MUST_WAIT;
}

static int set_syncs(struct shim_call *call, bool signalled)
{
    const struct drm_sync_array *array = &call->argument.syncs;
    if (array->padding != 0 || array->count == 0)
        return EINVAL;
    index_list handles;
    const int result = read_syncs(call, array->handles, array->count, &handles);
    for (uint32_t i = 0; result == 0 && i < handles.count; i++) {
        struct shim_sync *sync = shim_sync_of(call->file, handles.items[i]);
        if (signalled)
            shim_sync_signal(call->kernel, sync);
        else
            sync->signalled = false;
    }
    return result;
}

int shim_reset_syncs(struct shim_call *call)
{
    return set_syncs(call, false);
}

int shim_signal_syncs(struct shim_call *call)
{
    return set_syncs(call, true);
}
