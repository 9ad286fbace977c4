#include "harness/run/execute.h"

#include "harness/debug/debug.h"
#include "harness/run/bulk.h"
#include "harness/run/counter.h"
#include "harness/run/movable.h"
#include "harness/run/sending.h"

#include <stdio.h>

enum {
    SCALARS_IN_A_LINE = 8,
};

/* The index in the outcome of the first program of the pipeline's kernel. */
static uint32_t first_program(const struct outcome *outcome, const struct test_pipeline *pipeline)
{
    uint32_t index = pipeline->kernel;
    while (outcome->kernels.items[index].source != pipeline->kernel)
        index++;
    return index;
}

/* Beside the test's buffers and what its pipeline binds. */
static uint64_t command_bytes(const struct test *test, const struct outcome *compiled,
                              const struct test_command *command)
{
    if (command->kind == COMMAND_RUN) {
        const uint32_t program = first_program(compiled, &test->pipelines.items[command->run.pipeline]);
        return runtime_program_bytes(&compiled->kernels.items[program].kernel, command->run.workgroups);
    }
    return command->kind == COMMAND_DRAW ? draw_bytes(&command->draw) : 0;
}

static uint64_t pipeline_bytes(const struct test *test, const struct outcome *compiled,
                               const struct test_pipeline *pipeline)
{
    const struct test_drawing *drawing = pipeline->drawing;
    const struct graphics_pipeline *programs = compiled->kernels.items[first_program(compiled, pipeline)].programs;
    uint64_t debug = 0;
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++)
        if (programs->programs[stage])
            debug += debug_bytes(programs->programs[stage]);
    return debug + binding_bytes(test, pipeline) +
           (drawing ? runtime_frame_bytes(drawing->width, drawing->height, programs) : 0);
}

uint64_t execution_bytes(const struct test *test, const struct outcome *compiled)
{
    uint64_t buffers = 0, pipeline = 0, command = 0;
    for (uint32_t i = 0; i < test->buffers.count; i++)
        buffers += (uint64_t)test->buffers.items[i].bytes + 3 * V3D_PAGE_BYTES;
    for (uint32_t i = 0; i < test->pipelines.count; i++) {
        const uint64_t bytes = pipeline_bytes(test, compiled, &test->pipelines.items[i]);
        pipeline = bytes > pipeline ? bytes : pipeline;
    }
    for (uint32_t i = 0; i < test->commands.count; i++) {
        const uint64_t bytes = command_bytes(test, compiled, &test->commands.items[i]);
        command = bytes > command ? bytes : command;
    }
    return buffers + pipeline + command;
}

static void note_threads(struct outcome_figures *figures, uint32_t threads)
{
    figures->threads = figures->threads ? min_u32(figures->threads, threads) : threads;
}

/* A .job has one program, with nothing filled in. */
static bool submit(struct execution *execution, const struct runtime_job *job, struct debug_program *programs,
                   uint32_t count, struct error *error)
{
    struct harness_device *device = execution->device;
    struct outcome_figures *figures = &execution->outcome->figures;
    const uint32_t timeout_ms =
        execution->options->timeout_ms ? execution->options->timeout_ms : OPTIONS_DEFAULT_TIMEOUT_MS;
    const uint64_t limit_us = UINT64_C(1000) * timeout_ms;
    const uint64_t left_us = figures->waited_us < limit_us ? limit_us - figures->waited_us : 0;
    struct counter counter;
    if (device->model)
        counter_start(&counter, execution, programs, count);
    debug_watch(execution, programs, count);
    const bool done = runtime_submit(&device->gpu, job, left_us, error);
    const struct v3d_measurement measurement = runtime_counters(&device->gpu);
    if (!done)
        execution->outcome->stopped = harness_device_stopped(device);

    if (job->kind == RUNTIME_JOB_COMPUTE)
        note_threads(figures, v3d_dispatch_threads(&job->compute));
    figures->dispatches++;
    figures->waited_us += measurement.run_us;
    figures->clean_us += measurement.clean_us;
    for (uint32_t i = 0; i < V3D_COUNTER_COUNT; i++)
        figures->counters[i] += measurement.counters[i];
    if (device->model) {
        counter_finish(&counter);
    } else {
        figures->cycles += measurement.counters[V3D_COUNTER_CYCLES];
        figures->run_us += measurement.run_us;
    }
    return debug_finish(execution, programs, count, done, error);
}

/* Submits a job of the pipeline that is bound, and copies back the images that it wrote. */
static bool submit_bound(struct execution *execution, const struct runtime_job *job, struct debug_program *programs,
                         uint32_t count, bool timed, struct error *error)
{
    const struct harness_device *device = execution->device;
    const struct outcome_figures *figures = &execution->outcome->figures;
    const uint64_t earlier_us = figures->run_us, earlier_cycles = figures->cycles;
    if (!submit(execution, job, programs, count, error))
        return false;
    binding_finish(&execution->bound);
    if (timed && !execution->quiet)
        tap_comment(device->tap, "timed execution of %s: %llu us, %llu cycles%s", execution->bound.pipeline->name,
                    (unsigned long long)(figures->run_us - earlier_us),
                    (unsigned long long)(figures->cycles - earlier_cycles), device->gpu.is_model ? " (estimated)" : "");
    return true;
}

/* Gives the pipeline's first program. */
static struct outcome_kernel *start_pipeline(struct execution *execution, uint32_t index)
{
    const struct test_pipeline *pipeline = &execution->test->pipelines.items[index];
    binding_start(&execution->bound, pipeline);
    return &execution->outcome->kernels.items[first_program(execution->outcome, pipeline)];
}

static bool run_pipeline(struct execution *execution, const struct test_run *run, struct error *error)
{
    if (test_run_is_empty(run))
        return true;
    struct outcome_kernel *kernel = start_pipeline(execution, run->pipeline);
    struct runtime_placement placement = { 0 };
    struct runtime_job job;
    return binding_compute_job(&execution->bound, &kernel->kernel, run, &placement, &job, error) &&
           submit_bound(execution, &job,
                        &(struct debug_program){
                            .compiled = kernel, .code_address = placement.code, .workgroups = run->workgroups },
                        1, run->timed, error);
}

static bool draw(struct execution *execution, const struct test_draw *command, struct error *error)
{
    struct outcome_kernel *first = start_pipeline(execution, command->pipeline);
    struct runtime_job job;
    uint32_t code[STAGE_COUNT] = { 0 }, count = 0;
    if (!draw_job(&execution->bound, command, first->programs, &job, code, error))
        return false;
    struct debug_program programs[STAGE_COUNT];
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
        if (!first->programs->programs[stage])
            continue;
        note_threads(&execution->outcome->figures, first[count].kernel.threads);
        programs[count] = (struct debug_program){ .compiled = &first[count], .code_address = code[stage] };
        count++;
    }
    return submit_bound(execution, &job, programs, count, command->timed, error);
}

static bool clear(struct execution *execution, const struct test_clear *command, struct error *error)
{
    struct draw_clear_values *values = &execution->clear_values[command->pipeline];
    if (command->action != TEST_CLEAR_NOW) {
        draw_set_clear_value(values, command);
        return true;
    }
    struct runtime_job job;
    start_pipeline(execution, command->pipeline);
    return draw_clear_job(&execution->bound, values, &job, error) &&
           submit_bound(execution, &job, NULL, 0, false, error);
}

static void print_scalars(const struct execution *execution, const struct test_scalars *print)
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
        if (buffer->address && execution->test->layouts.items[buffer->layout].scalars.items[0].kind == SCALAR_BITS)
            tap_comment(tap, "0x%x:%s", buffer->address + print->offset + scalar_in_layout(layout, first).offset, line);
        else
            tap_comment(tap, "%s[%u]:%s", buffer->name, first, line);
        tap_keep_alive(tap);
    }
}

static bool carry_out(struct execution *execution, const struct test_command *command, struct error *error)
{
    const struct runtime_memory *buffers = execution->buffers;
    struct tap *tap = execution->device->tap;
    tap_keep_alive(tap);
    switch (command->kind) {
    case COMMAND_RUN:
        return run_pipeline(execution, &command->run, error);
    case COMMAND_DRAW:
        return draw(execution, &command->draw, error);
    case COMMAND_CLEAR:
        return clear(execution, &command->clear, error);
    case COMMAND_DISPATCH:
        return submit(execution,
                      &(struct runtime_job){ .kind = RUNTIME_JOB_COMPUTE,
                                             .compute = movable_dispatch(execution->test, buffers, command->dispatch) },
                      &(struct debug_program){ 0 }, 1, error);
    case COMMAND_FRAME:
        return submit(execution, &(struct runtime_job){ .kind = RUNTIME_JOB_FRAME, .frame = command->frame },
                      &(struct debug_program){ 0 }, 1, error);
    case COMMAND_TRANSFER:
        return submit(
            execution,
            &(struct runtime_job){ .kind = RUNTIME_JOB_TRANSFER,
                                   .transfer = movable_transfer(execution->test, buffers, command->transfer) },
            NULL, 0, error);
    case COMMAND_COPY:
        bulk_copy(tap, buffers[command->pair.other].data, buffers[command->pair.buffer].data,
                  buffers[command->pair.buffer].bytes);
        return true;
    case COMMAND_ADDRESS: {
        const uint64_t address = buffers[command->address.buffer].address + command->address.offset;
        memcpy(buffers[command->address.holder].data + command->address.place, &address, sizeof address);
        return true;
    }
    case COMMAND_PRINT:
        print_scalars(execution, &command->print);
        return true;
    default: {
        const struct expect_context context = { execution->test, buffers, tap, &execution->outcome->mismatch };
        return expect_check(&context, command, error);
    }
    }
}

/* A shader's fault goes under the shader's own line, and the command's comes second. */
static bool place_error(const struct execution *execution, const struct test_command *command, struct error *error)
{
    const char *path = execution->test->path;
    if (!command->line) /* the command line has added it */
        return error_prefix(error, "%s", path);
    if (!execution->fault_line)
        return error_prefix(error, "%s:%u", path, command->line);
    const struct error cause = *error;
    const bool same_file = !strcmp(execution->fault_path, path);
    return error_set(error, cause.kind, "%s:%u: %s; run from %s%s%u", execution->fault_path, execution->fault_line,
                     cause.message, same_file ? "line " : path, same_file ? "" : ":", command->line);
}

static bool carry_out_all(struct execution *execution, struct error *error)
{
    const struct test *test = execution->test;
    execution->bound = (struct binding_set){
        .test = test, .buffers = execution->buffers, .pool = &execution->pool, .tap = execution->device->tap
    };
    execution->clear_values = ARENA_ARRAY(execution->arena, struct draw_clear_values, test->pipelines.count);
    for (uint32_t i = 0; i < test->pipelines.count; i++)
        execution->clear_values[i] = DRAW_FIRST_CLEAR_VALUES;

    struct test_cursor cursor = { 0 };
    while (test_next_command(test, &cursor)) {
        const struct test_command *command = &test->commands.items[cursor.command];
        const bool done = carry_out(execution, command, error);
        runtime_pool_empty(&execution->pool);
        if (done)
            continue;
        execution->failed = command;
        if (cursor.rounds)
            error_prefix(error, "round %u of %u", cursor.round, cursor.rounds);
        return place_error(execution, command, error);
    }
    return true;
}

static bool map_buffer(const struct execution *execution, uint32_t index, struct runtime_memory *memory,
                       struct error *error)
{
    const struct test_buffer *buffer = &execution->test->buffers.items[index];
    struct runtime_request request = {
        .name = buffer->name, .use = buffer->use, .bytes = buffer->bytes, .address = buffer->address
    };
    if (buffer->movable && execution->earlier_buffers)
        request.address = execution->earlier_buffers[index].address;
    if (runtime_allocate(&execution->device->gpu, &request, memory, error))
        return true;
    request.address = 0;
    return buffer->movable && error->kind == ERROR_UNSUPPORTED &&
           runtime_allocate(&execution->device->gpu, &request, memory, error);
}

static bool map_buffers(struct execution *execution, struct error *error)
{
    const struct test *test = execution->test;
    struct runtime_memory *regions = ARENA_ARRAY(execution->arena, struct runtime_memory, test->buffers.count);
    for (uint32_t i = 0; i < test->buffers.count; i++) {
        const struct test_buffer *buffer = &test->buffers.items[i];
        if (!map_buffer(execution, i, &regions[i], error))
            return error_prefix(error, "%s", test->path);
        bulk_fill(execution->device->tap, buffer, regions[i].data);
    }
    movable_patch_memory(test, regions);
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
        print_scalars(execution, &(struct test_scalars){ .buffer = i, .layout = buffer->layout, .count = count });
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
    execution->pool = (struct runtime_pool){ .device = &device->gpu, .arena = execution->arena };
    harness_device_begin_test(device, strictness_for(execution->test), options->highest_supergroup,
                              options->timeout_ms);
    const bool passed = map_buffers(execution, error) && carry_out_all(execution, error);
    harness_device_end_test(device);
    if (passed && options->trace.chosen_by != TRACE_NOTHING && !execution->traced_lines && !execution->quiet)
        tap_comment(device->tap, "warning: no thread ran what --trace asks for");

    for (uint32_t i = 0; i < options->dumped_buffers.count && execution->buffers && !execution->quiet; i++)
        dump_buffer(execution, options->dumped_buffers.items[i]);
    if (execution->buffers && !execution->quiet)
        sending_after_test(device->tap, execution->test, options, execution->buffers, execution->failed);
    return passed;
}
