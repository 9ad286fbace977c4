/* Buffer objects. A buffer's offset for `mmap` is its GPU address. */
#include "shim/kernel/internal.h"

int shim_create_buffer(struct shim_call *call)
{
    struct drm_create_bo *create = &call->argument.create_buffer;
    struct shim_handles *handles = &call->file->buffers;
    if (create->flags != 0 || create->bytes == 0)
        return EINVAL;
    LIST_RESERVE(call->file->arena, &handles->values, handles->values.count + 1);
    create->address = shim_gpu_create_buffer(call->kernel->gpu, create->bytes);
    if (!create->address)
        return ENOMEM;
    create->handle = shim_handle_add(handles, create->address, call->file->arena);
    return 0;
}

int shim_close_buffer(struct shim_call *call)
{
    const uint32_t address = shim_handle_remove(&call->file->buffers, call->argument.handle.handle);
    if (!address)
        return EINVAL;
    shim_gpu_destroy_buffer(call->kernel->gpu, address);
    return 0;
}

int shim_map_buffer(struct shim_call *call)
{
    struct drm_mmap_bo *map = &call->argument.map_buffer;
    if (map->flags != 0)
        return EINVAL;
    map->offset = shim_handle_find(&call->file->buffers, map->handle);
    return map->offset ? 0 : ENOENT;
}

int shim_get_buffer_offset(struct shim_call *call)
{
    struct drm_get_bo_offset *query = &call->argument.buffer_offset;
    query->address = shim_handle_find(&call->file->buffers, query->handle);
    return query->address ? 0 : ENOENT;
}

/* Every job has ended already. Linux gives EINVAL, not ENOENT, for an unknown handle here. */
int shim_wait_for_buffer(struct shim_call *call)
{
    const struct drm_wait_bo *wait = &call->argument.wait_buffer;
    return wait->padding == 0 && shim_handle_find(&call->file->buffers, wait->handle) ? 0 : EINVAL;
}

int shim_find_mapping(const struct shim_file *file, uint64_t offset, uint64_t bytes, int *descriptor)
{
    const struct shim_buffer *buffer = shim_gpu_buffer_at(file->kernel->gpu, (uint32_t)offset);
    if (!buffer || buffer->region.address != offset || bytes > buffer->region.bytes)
        return EINVAL;
    *descriptor = buffer->file;
    for (uint32_t i = 0; i < file->buffers.values.count; i++)
        if (file->buffers.values.items[i] == offset)
            return 0;
    return EACCES;
}
