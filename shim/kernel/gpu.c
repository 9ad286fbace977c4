/* The driver's RAM window is a range of reserved addresses. Over the pages that the driver picks for a buffer goes a
 * memory file, which the program maps as well.
 *
 * The driver's bus passes everything on to the model. The driver asks it for objections at each poll, which is when
 * this file takes the job's counts and looks for a hang. */
#include "shim/kernel/gpu.h"

#include "model/observe/observer.h"
#include "runtime/bus_device.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    WINDOW_PHYSICAL = 0x10000000,
    LINUX_ALIGNMENT = 128 << 10, /* of a buffer's GPU address */

    /* The bus's clock counts instructions. With every QPU busy it runs under this many times as fast as a board's. */
    MOST_BUS_US_PER_BOARD_US = 400,
};

#define WINDOW_BYTES (sizeof(void *) > 4 ? UINT32_C(3) << 30 : UINT32_C(1) << 30)

struct progress {
    uint32_t ended_threads;
    uint64_t cycles, bus_us;
};

struct shim_gpu {
    struct model_observer observer; /* first, so that its hooks can find the rest */
    struct shim_settings settings;
    struct arena *arena;
    uint8_t *reserved;
    struct model *model;
    struct bus bus;
    struct v3d v3d;
    struct runtime_bus_device driver;
    LIST_OF(struct shim_buffer) buffers; /* by address */

    /* Of the job that runs. */
    struct arena *job_arena;
    struct shim_report report;
    const struct model_run *run; /* NULL outside a job */
    struct progress progress;
};

static void start_part(struct model_observer *self, struct model_run *run)
{
    struct shim_gpu *gpu = (struct shim_gpu *)self;
    gpu->report.part_count = min_u32(gpu->report.part_count + 1, SHIM_MOST_PARTS);
    gpu->report.parts[gpu->report.part_count - 1] = (struct shim_part){ .kind = run->launcher->name };
    gpu->run = run;
    gpu->progress = (struct progress){ .bus_us = bus_now_us(&gpu->bus) };
}

static void keep_page(struct shim_gpu *gpu, uint32_t address)
{
    const struct shim_buffer *buffer = shim_gpu_buffer_at(gpu, address);
    if (!buffer)
        return;
    const uint8_t *bytes = buffer->region.data + (address - buffer->region.address);
    LIST_PUSH(gpu->job_arena, &gpu->report.pages,
              (struct shim_page){ .address = address,
                                  .buffer_address = buffer->region.address,
                                  .buffer_bytes = buffer->region.bytes,
                                  .before = arena_copy(gpu->job_arena, bytes, V3D_PAGE_BYTES, 1),
                                  .after = bytes });
}

static void note_page(struct model_observer *self, struct model_run *run, const struct model_page *page)
{
    (void)run;
    keep_page((struct shim_gpu *)self, page->number * V3D_PAGE_BYTES);
}

static void take_counts(struct shim_gpu *gpu)
{
    struct shim_part *part = &gpu->report.parts[gpu->report.part_count - 1];
    part->counts = model_counts(gpu->model);
    const char *const *kinds = part->counts.warning_kinds;
    for (; part->warning_count < MODEL_WARNING_KINDS && kinds[part->warning_count]; part->warning_count++)
        snprintf(part->warnings[part->warning_count], ERROR_MESSAGE_BYTES, "%s", kinds[part->warning_count]);
    for (const struct model_program *program = gpu->run->programs; program; program = program->next)
        part->threads = part->threads ? min_u32(part->threads, program->key.threads) : program->key.threads;
}

static bool hangs(struct shim_gpu *gpu)
{
    const struct progress now = { .ended_threads = gpu->run->core.started - gpu->run->core.resident,
                                  .cycles = model_counts(gpu->model).cycles,
                                  .bus_us = bus_now_us(&gpu->bus) };
    if (now.ended_threads != gpu->progress.ended_threads)
        gpu->progress = now;
    const uint64_t limit_ms = gpu->settings.hang_ms;
    return now.cycles > gpu->progress.cycles + limit_ms * (gpu->v3d.clock_hertz / 1000) ||
           now.bus_us > gpu->progress.bus_us + limit_ms * 1000 * MOST_BUS_US_PER_BOARD_US;
}

static const struct bus *inner_bus(void *context)
{
    return model_bus(((struct shim_gpu *)context)->model);
}

static bool watch(void *context, struct error *error)
{
    struct shim_gpu *gpu = context;
    if (gpu->run)
        take_counts(gpu);
    if (!bus_check(inner_bus(gpu), error))
        return false;
    if (gpu->run && hangs(gpu))
        return error_set(error, ERROR_TIMEOUT, "timeout: the job hangs: no thread has ended in %u ms of a board's time",
                         gpu->settings.hang_ms);
    if (gpu->run && gpu->settings.interrupted && gpu->settings.interrupted(gpu->settings.context))
        return error_set(error, ERROR_IO, "the job was interrupted");
    return true;
}

static uint32_t pass_read32(void *context, uint64_t address)
{
    return bus_read32(inner_bus(context), address);
}

static void pass_write32(void *context, uint64_t address, uint32_t value)
{
    bus_write32(inner_bus(context), address, value);
}

static uint64_t pass_now_us(void *context)
{
    return bus_now_us(inner_bus(context));
}

static void pass_delay_us(void *context, uint32_t microseconds)
{
    bus_delay_us(inner_bus(context), microseconds);
}

static void pass_barrier(void *context)
{
    bus_barrier(inner_bus(context));
}

static uint32_t cpu_page_bytes(void)
{
    return (uint32_t)sysconf(_SC_PAGESIZE);
}

static void *map_zeros(void *place, size_t bytes)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (place ? MAP_FIXED : 0);
    return mmap(place, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
}

bool shim_gpu_open(const struct shim_settings *settings, struct arena *arena, struct shim_gpu **opened,
                   struct error *error)
{
    struct shim_gpu *gpu = *opened = ARENA_NEW(arena, struct shim_gpu);
    gpu->settings = *settings;
    gpu->arena = arena;
    gpu->driver.v3d = &gpu->v3d;
    gpu->reserved = map_zeros(NULL, WINDOW_BYTES);
    if (gpu->reserved == MAP_FAILED)
        return error_set(error, ERROR_NO_MEMORY, "cannot reserve addresses for the GPU's memory: %s", strerror(errno));

    /* So that buffers, which follow the driver's own bytes, start on CPU pages even if those are the larger. */
    const uint32_t skipped = round_up(V3D_RESERVED_BYTES, cpu_page_bytes()) - V3D_RESERVED_BYTES;
    struct model_config config = settings->model;
    config.ram = (struct bus_ram){ gpu->reserved + skipped, WINDOW_PHYSICAL, WINDOW_BYTES - skipped };
    config.unlabelled_memory = true;
    gpu->bus = (struct bus){ .context = gpu,
                             .read32 = pass_read32,
                             .write32 = pass_write32,
                             .now_us = pass_now_us,
                             .delay_us = pass_delay_us,
                             .barrier = pass_barrier,
                             .check = watch,
                             .ram = config.ram };
    if (!model_create(arena, &config, &gpu->model, error) || !v3d_open(&gpu->v3d, &gpu->bus, config.version, error) ||
        !v3d_bring_up(&gpu->v3d, error)) {
        shim_gpu_close(gpu);
        return false;
    }
    gpu->observer.job_started = start_part;
    gpu->observer.page_opened = settings->keeps_pages ? note_page : NULL;
    model_add_observer(gpu->model, &gpu->observer);
    return true;
}

void shim_gpu_close(struct shim_gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->buffers.count; i++)
        close(gpu->buffers.items[i].file);
    munmap(gpu->reserved, WINDOW_BYTES);
}

const struct v3d *shim_gpu_driver(const struct shim_gpu *gpu)
{
    return &gpu->v3d;
}

static bool back_with_file(struct shim_buffer *buffer)
{
    const struct v3d_region *region = &buffer->region;
    buffer->file = memfd_create("v3d buffer", MFD_CLOEXEC);
    if (buffer->file < 0)
        return false;
    if (ftruncate(buffer->file, region->bytes) == 0 && mmap(region->data, region->bytes, PROT_READ | PROT_WRITE,
                                                            MAP_SHARED | MAP_FIXED, buffer->file, 0) != MAP_FAILED)
        return true;
    close(buffer->file);
    return false;
}

uint32_t shim_gpu_create_buffer(struct shim_gpu *gpu, uint32_t wanted_bytes)
{
    if (wanted_bytes > WINDOW_BYTES)
        return 0;
    const uint32_t bytes = round_up(wanted_bytes, cpu_page_bytes());
    uint64_t address = LINUX_ALIGNMENT;
    uint32_t place = 0;
    for (; place < gpu->buffers.count && address + bytes > gpu->buffers.items[place].region.address; place++) {
        const struct v3d_region *taken = &gpu->buffers.items[place].region;
        address = (uint64_t)taken->address + round_up(taken->bytes, LINUX_ALIGNMENT);
    }
    LIST_RESERVE(gpu->arena, &gpu->buffers, gpu->buffers.count + 1);
    struct shim_buffer buffer;
    struct error no_room;
    if (address + bytes > UINT32_MAX || !v3d_map_at(&gpu->v3d, (uint32_t)address, bytes, &buffer.region, &no_room))
        return 0;
    if (!back_with_file(&buffer)) {
        v3d_unmap(&gpu->v3d, buffer.region.address);
        return 0;
    }
    struct shim_buffer *slot = &gpu->buffers.items[place];
    memmove(slot + 1, slot, (gpu->buffers.count++ - place) * sizeof *slot);
    *slot = buffer;
    return buffer.region.address;
}

const struct shim_buffer *shim_gpu_buffer_at(const struct shim_gpu *gpu, uint32_t address)
{
    for (uint32_t low = 0, high = gpu->buffers.count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        const struct shim_buffer *buffer = &gpu->buffers.items[middle];
        if (address < buffer->region.address)
            high = middle;
        else if (address - buffer->region.address >= buffer->region.bytes)
            low = middle + 1;
        else
            return buffer;
    }
    return NULL;
}

void shim_gpu_destroy_buffer(struct shim_gpu *gpu, uint32_t address)
{
    const uint32_t place = (uint32_t)(shim_gpu_buffer_at(gpu, address) - gpu->buffers.items);
    struct shim_buffer *buffer = &gpu->buffers.items[place];
    v3d_unmap(&gpu->v3d, address);
    map_zeros(buffer->region.data, buffer->region.bytes);
    close(buffer->file);
    memmove(buffer, buffer + 1, (--gpu->buffers.count - place) * sizeof *buffer);
}

/* The GPU fetches the start of the uniform stream even for a program that reads none of it. */
static void keep_first_uniforms(struct shim_gpu *gpu, const struct runtime_job *job)
{
    if (gpu->settings.keeps_pages && job->kind == RUNTIME_JOB_COMPUTE)
        keep_page(gpu, job->compute.words[V3D_DISPATCH_WORDS - 1] / V3D_PAGE_BYTES * V3D_PAGE_BYTES);
}

bool shim_gpu_run(struct shim_gpu *gpu, const struct runtime_job *job, enum model_strictness strictness,
                  struct v3d_measurement *measurement, struct error *error)
{
    static const char *const first_parts[] = {
        [RUNTIME_JOB_COMPUTE] = "compute", [RUNTIME_JOB_FRAME] = "bin", [RUNTIME_JOB_TRANSFER] = "tfu"
    };
    const struct runtime_device device = runtime_device_on_bus(&gpu->driver, true);
    gpu->job_arena = arena_child(gpu->arena);
    gpu->report = (struct shim_report){ .job = job, .parts[0].kind = first_parts[job->kind] };
    keep_first_uniforms(gpu, job);
    model_set_strictness(gpu->model, strictness);
    const bool ended = runtime_submit(&device, job, UINT64_MAX, error);
    gpu->report.failure = ended ? NULL : error;
    gpu->run = NULL;
    gpu->report.part_count = max_u32(gpu->report.part_count, 1);
    *measurement = runtime_counters(&device);
    measurement->run_us = 0;
    for (uint32_t i = 0; i < gpu->report.part_count; i++)
        measurement->run_us += gpu->report.parts[i].counts.run_us;

    /* At once, as the kernel does. Should it fail, the next job tries again and reports that. */
    struct error ignored;
    const bool ready = !gpu->v3d.needs_reset || v3d_reset(&gpu->v3d, &ignored);
    (void)ready;
    gpu->settings.job_ended(gpu->settings.context, &gpu->report);
    arena_destroy(gpu->job_arena);
    return ended;
}
