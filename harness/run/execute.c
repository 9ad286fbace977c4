#include "harness/run/execute.h"

#include "harness/run/launch.h"

#include <stdio.h>

enum {
    SCALARS_IN_A_LINE = 8,
};

uint64_t execution_bytes(const struct test *test, const struct outcome *compiled)
{
    uint64_t buffers = 0, launch = 0;
    for (uint32_t i = 0; i < test->buffers.count; i++)
        buffers += (uint64_t)test->buffers.items[i].bytes + 3 * V3D_PAGE_BYTES;
    for (uint32_t i = 0; i < test->commands.count; i++) {
        const struct test_command *command = &test->commands.items[i];
        if (command->kind != COMMAND_RUN)
            continue;
        const uint32_t kernel = test->pipelines.items[command->pipeline].kernel;
        const uint64_t bytes = launch_bytes(&compiled->kernels.items[kernel].kernel, command);
        launch = bytes > launch ? bytes : launch;
    }
    return buffers + launch;
}

static void add_model_counts(struct execution *execution, struct outcome_kernel *kernel)
{
    struct outcome_figures *figures = &execution->outcome->figures;
    const struct model_counts counts = model_counts(execution->device->model);
    figures->executed += counts.executed;
    figures->scratch_words += counts.scratch_words;
    figures->tmu_lookups += counts.tmu_lookups;
    figures->cycles += counts.cycles;
    figures->guesses += counts.guesses;
    figures->warnings += counts.warnings;
    if (counts.first_warning && !figures->first_warning)
        figures->first_warning = arena_string(execution->arena, counts.first_warning, strlen(counts.first_warning));
    for (uint32_t i = 0; kernel && i < min_u32(counts.issued_count, kernel->kernel.code_count); i++)
        kernel->issued[i] += counts.issued[i];
}

/* `kernel` is NULL in a job. */
static bool dispatch(struct execution *execution, const struct v3d_dispatch *words, struct outcome_kernel *kernel,
                     struct error *error)
{
    struct harness_device *device = execution->device;
    struct outcome_figures *figures = &execution->outcome->figures;
    const uint32_t timeout_ms =
        execution->options->timeout_ms ? execution->options->timeout_ms : OPTIONS_DEFAULT_TIMEOUT_MS;
    const uint64_t limit_us = UINT64_C(1000) * timeout_ms;
    const uint64_t left_us = figures->run_us < limit_us ? limit_us - figures->run_us : 0;
    struct v3d_measurement measurement = { 0 };
    const bool done = v3d_run(&device->v3d, words, left_us, &measurement, error);

    if (!done && device->v3d.needs_reset)
        execution->outcome->stopped = &device->v3d;

    const uint32_t threads = v3d_dispatch_threads(words);
    figures->threads = figures->dispatches++ ? min_u32(figures->threads, threads) : threads;
    figures->run_us += measurement.run_us;
    figures->clean_us += measurement.clean_us;
    for (uint32_t i = 0; i < V3D_COUNTER_COUNT; i++)
        figures->counters[i] += measurement.counters[i];
    if (device->model)
        add_model_counts(execution, kernel);
    else
        figures->cycles += measurement.counters[V3D_COUNTER_CYCLES];
    return done;
}

static bool map_on_device(void *context, uint32_t bytes, enum model_region_kind kind, const char *label,
                          struct v3d_region *region, struct error *error)
{
    return harness_device_map(context, 0, bytes, kind, label, region, error);
}

static bool map_code_on_device(void *context, const uint64_t *code, uint32_t count, struct v3d_region *region,
                               struct error *error)
{
    return harness_device_map_code(context, code, count, region, error);
}

static bool run_pipeline(struct execution *execution, const struct test_command *run, struct error *error)
{
    if (launch_is_empty(run))
        return true;
    struct harness_device *device = execution->device;
    const struct test_pipeline *pipeline = &execution->test->pipelines.items[run->pipeline];
    struct outcome_kernel *kernel = &execution->outcome->kernels.items[pipeline->kernel];
    const struct launch launch = { .test = execution->test,
                                   .run = run,
                                   .kernel = &kernel->kernel,
                                   .buffers = execution->buffers,
                                   .identity = &device->v3d.identity };
    const struct launch_memory memory = { .context = device, .map = map_on_device, .map_code = map_code_on_device };
    const struct outcome_figures *figures = &execution->outcome->figures;
    const uint64_t earlier_us = figures->run_us, earlier_cycles = figures->cycles;
    const uint32_t kept = v3d_region_count(&device->v3d);
    struct v3d_dispatch words;
    const bool done = launch_prepare(&launch, &memory, &words, error) && dispatch(execution, &words, kernel, error);
    v3d_unmap(&device->v3d, kept);
    if (done && run->timed && !execution->quiet)
        tap_comment(device->tap, "timed execution of %s: %llu us, %llu cycles%s", pipeline->name,
                    (unsigned long long)(figures->run_us - earlier_us),
                    (unsigned long long)(figures->cycles - earlier_cycles), device->model ? " (estimated)" : "");
    return done;
}

static void print_scalars(const struct execution *execution, const struct test_command *print)
{
    const struct test_buffer *buffer = &execution->test->buffers.items[print->buffer];
    const struct scalar_layout *layout = &execution->test->layouts.items[print->layout];
    const uint8_t *memory = execution->buffers[print->buffer].data + print->offset;
    struct tap *tap = execution->device->tap;
    for (uint32_t first = 0; first < print->count && !execution->quiet; first += SCALARS_IN_A_LINE) {
        char line[SCALARS_IN_A_LINE * (SCALAR_TEXT_BYTES + 1)];
        char *end = line;
        for (uint32_t i = first; i < min_u32(first + SCALARS_IN_A_LINE, print->count); i++) {
            const struct scalar scalar = scalar_in_layout(layout, i);
            *end++ = ' ';
            scalar_format(scalar, scalar_read(scalar, memory), end);
            end += strlen(end);
        }
        if (buffer->address)
            tap_comment(tap, "0x%x:%s", buffer->address + print->offset + scalar_in_layout(layout, first).offset, line);
        else
            tap_comment(tap, "%s[%u]:%s", buffer->name, first, line);
        tap_keep_alive(tap);
    }
}

static bool carry_out(struct execution *execution, const struct test_command *command, struct error *error)
{
    const struct v3d_region *buffers = execution->buffers;
    tap_keep_alive(execution->device->tap);
    switch (command->kind) {
    case COMMAND_RUN:
        return run_pipeline(execution, command, error);
    case COMMAND_DISPATCH:
        return dispatch(execution, &command->dispatch, NULL, error);
    case COMMAND_COPY:
        memmove(buffers[command->other].data, buffers[command->buffer].data, buffers[command->buffer].bytes);
        return true;
    case COMMAND_PRINT:
        print_scalars(execution, command);
        return true;
    default:
        return expect_check(execution->test, command, buffers, &execution->outcome->mismatch, error);
    }
}

static bool carry_out_all(struct execution *execution, struct error *error)
{
    const struct test *test = execution->test;
    struct test_cursor cursor = { 0 };
    while (test_next_command(test, &cursor)) {
        const struct test_command *command = &test->commands.items[cursor.command];
        if (carry_out(execution, command, error))
            continue;
        if (cursor.rounds)
            error_prefix(error, "round %u of %u", cursor.round, cursor.rounds);
        return error_prefix(error, "%s:%u", test->path, command->line);
    }
    return true;
}

static bool map_buffers(struct execution *execution, struct error *error)
{
    const struct test *test = execution->test;
    struct v3d_region *regions = ARENA_ARRAY(execution->arena, struct v3d_region, test->buffers.count);
    for (uint32_t i = 0; i < test->buffers.count; i++) {
        const struct test_buffer *buffer = &test->buffers.items[i];
        if (!harness_device_map(execution->device, buffer->address, buffer->bytes, buffer->kind, buffer->name,
                                &regions[i], error))
            return error_prefix(error, "%s", test->path);
        test_buffer_fill(buffer, regions[i].data);
    }
    execution->buffers = regions;
    return true;
}

static void dump_buffer(const struct execution *execution, const char *name)
{
    const struct test *test = execution->test;
    bool found = false;
    for (uint32_t i = 0; i < test->buffers.count; i++) {
        const struct test_buffer *buffer = &test->buffers.items[i];
        if (strcmp(buffer->name, name) != 0)
            continue;
        const uint32_t count = scalar_layout_count(&test->layouts.items[buffer->layout], buffer->bytes);
        tap_comment(execution->device->tap, "buffer %s has %u values", name, count);
        print_scalars(execution, &(struct test_command){ .buffer = i, .layout = buffer->layout, .count = count });
        found = true;
    }
    if (!found)
        tap_comment(execution->device->tap, "warning: %s has no buffer %s to dump", test->path, name);
}

/* A job that prints memory asks what the hardware does, so the model lets it do what is not known to work. */
static enum model_strictness strictness_for(const struct test *test)
{
    for (uint32_t i = 0; i < test->commands.count; i++)
        if (test->commands.items[i].kind == COMMAND_PRINT)
            return MODEL_EXPERIMENT;
    return test->job_version ? MODEL_FOREIGN_CODE : MODEL_OWN_CODE;
}

bool execution_run(struct execution *execution, struct error *error)
{
    struct harness_device *device = execution->device;
    const struct options *options = execution->options;
    harness_device_unmap_all(device);
    if (!map_buffers(execution, error))
        return false;
    device->v3d.highest_supergroup = options->highest_supergroup;
    if (device->model)
        model_set_strictness(device->model, strictness_for(execution->test));

    /* The model's clock counts instructions. Who gives a timeout also means the clock on the wall. */
    const struct platform *platform = device->tap->platform;
    const bool by_the_wall = device->model && options->timeout_ms;
    device->deadline_us = by_the_wall ? platform->now_us(platform->context) + UINT64_C(1000) * options->timeout_ms : 0;
    const bool passed = carry_out_all(execution, error);
    device->deadline_us = 0;

    for (uint32_t i = 0; i < options->dumped_buffers.count && !execution->quiet; i++)
        dump_buffer(execution, options->dumped_buffers.items[i]);
    return passed;
}
