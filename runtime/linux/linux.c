/* Finding the device, and its memory. */
#include "runtime/linux/linux.h"

#include "hal/v3d/linux_abi.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_RENDER_NODE = 128,
    RENDER_NODES = 64,
};

int runtime_linux_call(const struct runtime_linux *gpu, uint32_t number, void *argument, size_t bytes)
{
    while (ioctl(gpu->node, drm_request(number, (uint32_t)bytes), argument) != 0)
        if (errno != EINTR && errno != EAGAIN)
            return errno;
    return 0;
}

static void close_handle(const struct runtime_linux *gpu, uint32_t handle)
{
    struct drm_handle closing = { .handle = handle };
    runtime_linux_call(gpu, DRM_GEM_CLOSE, &closing, sizeof closing);
}

static bool allocate(void *context, const struct runtime_request *request, struct runtime_memory *memory,
                     struct error *error)
{
    struct runtime_linux *gpu = context;
    if (request->address)
        return error_set(error, ERROR_UNSUPPORTED, "it must lie at 0x%x, but Linux chooses GPU addresses itself",
                         request->address);
    const uint64_t bytes = (uint64_t)request->bytes + request->spare_bytes + RUNTIME_READ_AHEAD_BYTES;
    LIST_RESERVE(gpu->arena, &gpu->handles, gpu->handles.count + 1);
    LIST_RESERVE(gpu->arena, &gpu->mappings, gpu->mappings.count + 1);
    struct drm_create_bo create = { .bytes = (uint32_t)bytes };
    int cause = bytes > INT32_MAX ? ENOMEM : runtime_linux_call(gpu, DRM_CREATE_BO, &create, sizeof create);
    if (cause)
        return error_set(error, ERROR_TOO_LARGE, "Linux gives no %u bytes of GPU memory: %s", request->bytes,
                         strerror(cause));

    struct drm_mmap_bo map = { .handle = create.handle };
    cause = runtime_linux_call(gpu, DRM_MMAP_BO, &map, sizeof map);
    void *data = cause
                     ? MAP_FAILED
                     : mmap64(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, gpu->node, (off64_t)map.offset);
    if (data == MAP_FAILED) {
        error_set(error, ERROR_DEVICE, "cannot map GPU memory from %s: %s", gpu->path, strerror(cause ? cause : errno));
        close_handle(gpu, create.handle);
        return false;
    }
    LIST_PUSH(gpu->arena, &gpu->handles, create.handle);
    LIST_PUSH(gpu->arena, &gpu->mappings, (struct runtime_linux_mapping){ data, (size_t)bytes });
    *memory = (struct runtime_memory){ create.address, request->bytes, data, create.handle };
    return true;
}

static void free_at(struct runtime_linux *gpu, uint32_t index)
{
    munmap(gpu->mappings.items[index].data, gpu->mappings.items[index].bytes);
    close_handle(gpu, gpu->handles.items[index]);
    gpu->mappings.items[index] = gpu->mappings.items[--gpu->mappings.count];
    gpu->handles.items[index] = gpu->handles.items[--gpu->handles.count];
}

static void free_one(void *context, const struct runtime_memory *memory)
{
    struct runtime_linux *gpu = context;
    for (uint32_t i = gpu->handles.count; i-- > 0;) {
        if (gpu->handles.items[i] == memory->handle) {
            free_at(gpu, i);
            return;
        }
    }
}

static void free_all(void *context)
{
    struct runtime_linux *gpu = context;
    while (gpu->handles.count)
        free_at(gpu, gpu->handles.count - 1);
}

static struct v3d_measurement counters(void *context)
{
    return ((const struct runtime_linux *)context)->latest;
}

/* 0 if the kernel does not know it. */
static uint32_t parameter(const struct runtime_linux *gpu, enum drm_parameter which)
{
    struct drm_get_param query = { .parameter = which };
    return runtime_linux_call(gpu, DRM_GET_PARAM, &query, sizeof query) == 0 ? (uint32_t)query.value : 0;
}

/* Returns 0, an errno, or ENOTTY if the node is not V3D's. */
static int open_node(struct runtime_linux *gpu, const char *path)
{
    snprintf(gpu->path, sizeof gpu->path, "%s", path);
    gpu->node = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (gpu->node < 0)
        return errno;
    char name[8] = "", description[sizeof DRM_DESCRIPTION_OF_MODEL] = "";
    struct drm_version version = { .name = { sizeof name - 1, (uintptr_t)name },
                                   .description = { sizeof description - 1, (uintptr_t)description } };
    if (runtime_linux_call(gpu, DRM_VERSION, &version, sizeof version) != 0 || strcmp(name, "v3d") != 0) {
        close(gpu->node);
        return ENOTTY;
    }
    gpu->device.is_model = strcmp(description, DRM_DESCRIPTION_OF_MODEL) == 0;
    return 0;
}

static bool explain(const char *path, int cause, struct error *error)
{
    if (cause == ENOTTY)
        return error_set(error, ERROR_DEVICE, "%s is no V3D GPU", path);
    if (cause == EACCES || cause == EPERM)
        return error_set(error, ERROR_DEVICE,
                         "no permission to open %s; join its group, usually with `sudo adduser $USER render`, and log "
                         "in again",
                         path);
    return error_set(error, ERROR_DEVICE, "cannot open the GPU device %s: %s", path, strerror(cause));
}

static bool find_node(struct runtime_linux *gpu, struct error *error)
{
    error_set(error, ERROR_DEVICE,
              "there is no V3D device in /dev/dri. A Pi 4 or 5 needs dtoverlay=vc4-kms-v3d in config.txt; on another "
              "machine, put `qpurig simulate --` before this command");
    for (uint32_t i = 0; i < RENDER_NODES; i++) {
        char path[sizeof gpu->path];
        snprintf(path, sizeof path, "/dev/dri/renderD%u", FIRST_RENDER_NODE + i);
        const int cause = open_node(gpu, path);
        if (cause == 0)
            return true;
        if (cause != ENOENT && cause != ENOTTY)
            explain(path, cause, error);
    }
    return false;
}

/* The fields are those of docs/hardware/v3d.md, section 3. */
static bool identify(struct runtime_linux *gpu, struct error *error)
{
    const uint32_t hub = parameter(gpu, DRM_PARAM_HUB_IDENT1), revisions = parameter(gpu, DRM_PARAM_HUB_IDENT3);
    const uint32_t core = parameter(gpu, DRM_PARAM_CORE_IDENT1), version = 10 * (hub & 15) + ((hub >> 4) & 15);
    if (version != QPU_V42 && version != QPU_V71)
        return error_set(error, ERROR_DEVICE, "%s is V3D %u.%u, and qpurig knows 4.2 and 7.1", gpu->path, hub & 15,
                         (hub >> 4) & 15);
    gpu->identity = v3d_typical_identity((enum qpu_version)version);
    gpu->identity.revision = (revisions >> 8) & 0xff;
    gpu->identity.compatible_revision = (revisions >> 16) & 0xff;
    gpu->identity.qpus = ((core >> 4) & 15) * ((core >> 8) & 15);
    gpu->has_counters = parameter(gpu, DRM_PARAM_HAS_PERFMON);
    if (!parameter(gpu, DRM_PARAM_HAS_CSD) || !parameter(gpu, DRM_PARAM_HAS_CACHE_FLUSH) || gpu->identity.qpus == 0)
        return error_set(error, ERROR_DEVICE, "the driver of %s is too old to run compute jobs", gpu->path);
    struct drm_sync_create create = { 0 };
    const int cause = runtime_linux_call(gpu, DRM_SYNCOBJ_CREATE, &create, sizeof create);
    gpu->sync = create.handle;
    return !cause || error_set(error, ERROR_DEVICE, "%s gives no sync object: %s", gpu->path, strerror(cause));
}

bool runtime_linux_open(struct runtime_linux *gpu, const char *path, struct arena *arena, struct error *error)
{
    static const struct runtime_backend backend = { .allocate = allocate,
                                                    .free = free_one,
                                                    .free_all = free_all,
                                                    .submit = runtime_linux_submit,
                                                    .counters = counters };
    *gpu = (struct runtime_linux){ .device = { .backend = &backend, .context = gpu, .identity = &gpu->identity },
                                   .arena = arena };
    const int cause = path ? open_node(gpu, path) : 0;
    if (cause)
        return explain(path, cause, error);
    if (!path && !find_node(gpu, error))
        return false;
    if (!identify(gpu, error)) {
        close(gpu->node);
        return false;
    }
    gpu->log = gpu->device.is_model ? -1 : open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return true;
}

void runtime_linux_close(struct runtime_linux *gpu)
{
    free_all(gpu);
    close(gpu->node);
    if (gpu->log >= 0)
        close(gpu->log);
}

void runtime_linux_set_strictness(const struct runtime_linux *gpu, uint32_t strictness)
{
    if (gpu->device.is_model)
        runtime_linux_call(gpu, DRM_MODEL_SET_STRICTNESS, &strictness, sizeof strictness);
}
