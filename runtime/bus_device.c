#include "runtime/bus_device.h"

#include "hal/v3d/frame.h"
#include "hal/v3d/memory.h"
#include "hal/v3d/transfer.h"

static bool allocate(void *context, const struct runtime_request *request, struct runtime_memory *memory,
                     struct error *error)
{
    struct runtime_bus_device *device = context;
    struct v3d_region region;
    if (request->spare_bytes > UINT32_MAX - request->bytes)
        return error_set(error, ERROR_TOO_LARGE, "%u bytes do not fit in GPU memory", request->bytes);
    if (request->address ? !v3d_map_at(device->v3d, request->address, request->bytes, &region, error)
                         : !v3d_map(device->v3d, request->bytes + request->spare_bytes, &region, error))
        return false;
    if (device->describe && !device->describe(device->context, request, region.address, error)) {
        v3d_unmap(device->v3d, region.address);
        return false;
    }
    *memory = (struct runtime_memory){ .address = region.address, .bytes = request->bytes, .data = region.data };
    return true;
}

static void free_one(void *context, const struct runtime_memory *memory)
{
    struct runtime_bus_device *device = context;
    v3d_unmap(device->v3d, memory->address);
}

static void free_all(void *context)
{
    struct runtime_bus_device *device = context;
    v3d_unmap_all(device->v3d);
}

static bool submit(void *context, const struct runtime_job *job, uint64_t limit_us, struct error *error)
{
    struct runtime_bus_device *device = context;
    device->latest = (struct v3d_measurement){ 0 };
    switch (job->kind) {
    case RUNTIME_JOB_COMPUTE:
        return v3d_run(device->v3d, &job->compute, limit_us, &device->latest, error);
    case RUNTIME_JOB_FRAME:
        return v3d_run_frame(device->v3d, &job->frame, limit_us, &device->latest, error);
    case RUNTIME_JOB_TRANSFER:
        return v3d_run_transfer(device->v3d, &job->transfer, limit_us, &device->latest, error);
    }
    return error_set(error, ERROR_UNSUPPORTED, "the driver cannot run this kind of job");
}

static struct v3d_measurement counters(void *context)
{
    const struct runtime_bus_device *device = context;
    return device->latest;
}

struct runtime_device runtime_device_on_bus(struct runtime_bus_device *bus_device, bool is_model)
{
    static const struct runtime_backend backend = {
        .allocate = allocate, .free = free_one, .free_all = free_all, .submit = submit, .counters = counters
    };
    return (struct runtime_device){
        .backend = &backend, .context = bus_device, .identity = &bus_device->v3d->identity, .is_model = is_model
    };
}
