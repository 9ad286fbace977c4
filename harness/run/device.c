#include "harness/run/device.h"

enum {
    MODEL_RAM_ADDRESS = 0x10000000,
    MODEL_LEAST_BYTES = 8 << 20, /* so that one model serves most tests */
    MODEL_MOST_BYTES = 256 << 20,
    WATCH_INTERVAL_US = 1000, /* of the bus's time */
};

static uint32_t watched_read32(void *context, uint64_t address)
{
    const struct harness_device *device = context;
    const struct platform *platform = device->tap->platform;
    const uint32_t value = bus_read32(device->inner, address);
    if (platform->trace)
        platform->trace(platform->context, false, address, value);
    return value;
}

static void watched_write32(void *context, uint64_t address, uint32_t value)
{
    const struct harness_device *device = context;
    const struct platform *platform = device->tap->platform;
    if (platform->trace)
        platform->trace(platform->context, true, address, value);
    bus_write32(device->inner, address, value);
}

static uint64_t watched_now_us(void *context)
{
    return bus_now_us(((struct harness_device *)context)->inner);
}

static void watched_delay_us(void *context, uint32_t microseconds)
{
    struct harness_device *device = context;
    bus_delay_us(device->inner, microseconds);
    const uint64_t bus_us = bus_now_us(device->inner);
    if (bus_us - device->watched_us < WATCH_INTERVAL_US)
        return;
    const struct platform *platform = device->tap->platform;
    device->watched_us = bus_us;
    device->late = device->deadline_us && platform->now_us(platform->context) >= device->deadline_us;
    tap_keep_alive(device->tap);
}

static void watched_barrier(void *context)
{
    bus_barrier(((struct harness_device *)context)->inner);
}

static bool watched_check(void *context, struct error *error)
{
    struct harness_device *device = context;
    const bool late = device->late;
    device->late = false;
    return bus_check(device->inner, error) &&
           (!late || error_set(error, ERROR_TIMEOUT, "timeout: the job has not ended, and the test's time is up"));
}

static bool describe_to_model(void *context, const struct runtime_request *request, uint32_t address,
                              struct error *error)
{
    static const enum model_region_kind kinds[RUNTIME_USE_COUNT] = {
        [RUNTIME_USE_BUFFER] = MODEL_REGION_BUFFER,       [RUNTIME_USE_CODE] = MODEL_REGION_CODE,
        [RUNTIME_USE_READ_ONLY] = MODEL_REGION_READ_ONLY, [RUNTIME_USE_SCRATCH] = MODEL_REGION_SCRATCH,
        [RUNTIME_USE_SHARED] = MODEL_REGION_SHARED,       [RUNTIME_USE_UNKNOWN] = MODEL_REGION_UNLABELLED,
    };
    return model_describe(context, address, request->bytes, kinds[request->use], request->name, error);
}

static bool open_driver(struct harness_device *device, struct tap *tap, const struct bus *inner,
                        enum qpu_version version, struct error *error)
{
    device->tap = tap;
    device->inner = inner;
    device->bus = (struct bus){ .context = device,
                                .read32 = watched_read32,
                                .write32 = watched_write32,
                                .now_us = watched_now_us,
                                .delay_us = watched_delay_us,
                                .barrier = watched_barrier,
                                .check = watched_check,
                                .ram = inner->ram };
    device->has_driver = true;
    device->on_bus = (struct runtime_bus_device){ .v3d = &device->v3d,
                                                  .describe = device->model ? describe_to_model : NULL,
                                                  .context = device->model };
    device->gpu = runtime_device_on_bus(&device->on_bus, device->model);
    device->open = v3d_open(&device->v3d, &device->bus, version, error);
    return device->open;
}

bool harness_device_is_model(const struct options *options, const struct platform *platform)
{
    return options->device == DEVICE_MODEL ||
           (options->device == DEVICE_DEFAULT && !platform->silicon && !platform->gpu);
}

bool harness_device_open_silicon(struct harness_device *device, struct tap *tap, struct error *error)
{
    const struct platform *platform = tap->platform;
    if (platform->gpu) {
        device->tap = tap;
        device->gpu = *platform->gpu;
        device->open = device->up = true;
        return true;
    }
    if (!platform->silicon)
        return error_set(error, ERROR_DEVICE, "silicon was asked for, but %s has no V3D", platform->board);
    return device->open || open_driver(device, tap, platform->silicon, platform->version, error);
}

static bool same_board(const struct model_config *a, const struct model_config *b)
{
    return a->version == b->version && a->qpus == b->qpus && a->seed == b->seed && a->defect == b->defect &&
           a->other_guesses == b->other_guesses;
}

struct model_making {
    struct harness_device *device;
    struct arena *parent;
};

static bool make_model(void *context, struct error *error)
{
    const struct model_making *making = context;
    struct harness_device *device = making->device;
    device->arena = arena_child(making->parent);
    device->config.ram.bytes = arena_uninitialised(device->arena, device->config.ram.size, 1);
    return model_create(device->arena, &device->config, &device->model, error);
}

bool harness_device_open_model(struct harness_device *device, struct tap *tap, const struct model_config *config,
                               uint64_t memory_bytes, struct arena *arena, struct error *error)
{
    if (memory_bytes > MODEL_MOST_BYTES - V3D_RESERVED_BYTES)
        return error_set(error, ERROR_TOO_LARGE, "the test needs %llu MiB of GPU memory; the limit is %u MiB",
                         (unsigned long long)memory_bytes >> 20, (MODEL_MOST_BYTES - V3D_RESERVED_BYTES) >> 20);
    const uint32_t size =
        round_up(V3D_RESERVED_BYTES + max_u32((uint32_t)memory_bytes, MODEL_LEAST_BYTES), V3D_PAGE_BYTES);
    if (device->open && same_board(&device->config, config) && device->config.ram.size >= size)
        return true;
    harness_device_close(device);
    device->config = *config;
    device->config.ram = (struct bus_ram){ .physical = MODEL_RAM_ADDRESS, .size = size };
    struct model_making making = { .device = device, .parent = arena };
    if (arena_guard(arena, make_model, &making, error) &&
        open_driver(device, tap, model_bus(device->model), config->version, error))
        return true;
    harness_device_close(device);
    return error_prefix(error, "making the model");
}

bool harness_device_bring_up(struct harness_device *device, struct error *error)
{
    if (!device->up && device->failure.kind == ERROR_NONE) {
        device->up = v3d_bring_up(&device->v3d, error);
        if (!device->up) {
            error_prefix(error, "the GPU does not come up");
            device->failure = *error;
        }
    }
    return device->up || error_set(error, ERROR_DEVICE, "%s", device->failure.message);
}

void harness_device_close(struct harness_device *device)
{
    arena_destroy(device->arena);
    memset(device, 0, sizeof *device);
}

const char *harness_device_name(const struct harness_device *device)
{
    return device->gpu.is_model ? "model" : "silicon";
}

void harness_device_begin_test(struct harness_device *device, enum model_strictness strictness,
                               uint32_t highest_supergroup, uint32_t wall_limit_ms)
{
    const struct platform *platform = device->tap->platform;
    runtime_free_all(&device->gpu);
    device->v3d.highest_supergroup = highest_supergroup;
    device->deadline_us = 0;
    if (!device->has_driver && platform->prepare_gpu)
        platform->prepare_gpu(&device->gpu, strictness, highest_supergroup);
    if (!device->model)
        return;
    model_forget_observers(device->model); /* those of a test that ran out of memory */
    model_forget_regions(device->model);
    model_set_strictness(device->model, strictness);
    if (wall_limit_ms)
        device->deadline_us = platform->now_us(platform->context) + UINT64_C(1000) * wall_limit_ms;
}

void harness_device_end_test(struct harness_device *device)
{
    device->deadline_us = 0;
}

const struct v3d *harness_device_stopped(const struct harness_device *device)
{
    return device->v3d.needs_reset ? &device->v3d : NULL;
}

uint32_t harness_device_clock_hertz(const struct harness_device *device)
{
    return device->v3d.clock_hertz;
}

bool harness_device_throttling(struct harness_device *device, uint32_t *throttling)
{
    struct error ignored;
    return device->has_driver &&
           mailbox_call(&device->v3d.mailbox, MAILBOX_THROTTLING, throttling, 1, 4, NULL, &ignored);
}
