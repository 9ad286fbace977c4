#include "harness/run/runner.h"

#include "harness/report/report.h"
#include "harness/run/binding.h"
#include "harness/run/bulk.h"
#include "harness/run/execute.h"
#include "model/observe/profile.h"

enum {
    REGISTERS_AT_TWO_THREADS = 64,
    REGISTERS_AT_FOUR_THREADS = 32,
    LISTED_DIFFERENCES = 256,
};

struct runner {
    struct harness *harness;
    const struct test *test;
    struct options options;
    struct arena *arena;
    struct outcome *outcome;
    bool quiet;
};

void outcome_start(struct outcome *outcome, const struct platform *platform, const struct options *options)
{
    const bool own_model = harness_device_is_model(options, platform);
    *outcome = (struct outcome){ .on_model = own_model || (platform->gpu && platform->gpu->is_model),
                                 .has_model_counts = own_model,
                                 .version = options->compile.version ? options->compile.version : platform->version,
                                 .allocator = options->compile.allocator };
}

static bool compile_kernel(const struct runner *run, uint32_t index, struct error *error)
{
    const struct platform *platform = run->harness->tap.platform;
    struct graphics_pipeline *programs = ARENA_NEW(run->arena, struct graphics_pipeline);
    struct outcome_kernel compiled = { .name = run->test->kernels.items[index].name,
                                       .source = index,
                                       .programs = programs };
    tap_keep_alive(&run->harness->tap);
    const size_t earlier_bytes = arena_bytes(run->arena);
    arena_reset_peak(run->arena);
    const uint64_t start_us = platform->now_us(platform->context);
    if (!test_compile_programs(run->test, index, &run->options.compile, run->arena, programs, error))
        return test_blame_kernel(run->test, index, error);
    compiled.compile_us = platform->now_us(platform->context) - start_us;
    compiled.heap_bytes = arena_peak_bytes(run->arena) - earlier_bytes;
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
        if (!programs->programs[stage])
            continue;
        compiled.kernel = *programs->programs[stage];
        compiled.issued = ARENA_ARRAY(run->arena, uint64_t, compiled.kernel.code_count);
        compiled.source_path = test_source_path(run->test, index, (enum kernel_stage)stage);
        if (run->options.profile) {
            compiled.profile = ARENA_NEW(run->arena, struct model_profile);
            compiled.profile->instructions =
                ARENA_ARRAY(run->arena, struct model_instruction_profile, compiled.kernel.code_count);
        }
        LIST_PUSH(run->arena, &run->outcome->kernels, compiled);
        if (!run->quiet)
            report_statistics(&run->harness->tap, &compiled);
        compiled.compile_us = compiled.heap_bytes = 0;
    }
    return true;
}

static bool compile_kernels(const struct runner *run, struct error *error)
{
    for (uint32_t i = 0; i < run->test->kernels.count; i++)
        if (!compile_kernel(run, i, error))
            return false;
    return true;
}

/* Vulkan leaves these undefined, and here they work or read zeros. */
static void warn_of_program(const struct runner *run, const struct test_pipeline *pipeline, const struct kernel *kernel)
{
    const struct test *test = run->test;
    const uint32_t pushed =
        pipeline->push_buffer == TEST_NO_BUFFER ? 0 : test->buffers.items[pipeline->push_buffer].bytes;
    if (round_up(pushed, 4) < kernel->push_bytes)
        tap_comment(&run->harness->tap, "warning: %s: pipeline %s has %u bytes of push constants, and its kernel %u",
                    test->path, pipeline->name, pushed, kernel->push_bytes);
    for (uint32_t i = 0; i < kernel->descriptor_count; i++) {
        const struct test_binding *binding = binding_find(pipeline, &kernel->descriptors[i]);
        const enum kernel_descriptor_kind kind = kernel->descriptors[i].kind;
        const bool storage = kind == DESCRIPTOR_STORAGE_BUFFER;
        if (binding && test_binds_buffer(binding) && (storage || kind == DESCRIPTOR_UNIFORM_BUFFER) &&
            binding->kind != kind)
            tap_comment(&run->harness->tap, "warning: %s: pipeline %s binds %s as %s, and its kernel takes it as %s",
                        test->path, pipeline->name, test->buffers.items[binding->buffer].name,
                        storage ? "uniform" : "storage", storage ? "storage" : "uniform");
    }
}

static void warn_of_pipeline(const struct runner *run, const struct test_pipeline *pipeline)
{
    /* A program for binning uses no more than its copy for rendering. */
    for (uint32_t i = 0; i < run->outcome->kernels.count; i++) {
        const struct outcome_kernel *program = &run->outcome->kernels.items[i];
        if (program->source == pipeline->kernel && program->kernel.stage != STAGE_VERTEX_BIN &&
            program->kernel.stage != STAGE_GEOMETRY_BIN)
            warn_of_program(run, pipeline, &program->kernel);
    }
}

static void list_differences(const struct execution *on_device, const struct execution *on_model)
{
    const struct test *test = on_device->test;
    struct outcome *outcome = on_device->outcome;
    for (uint32_t i = 0; i < test->buffers.count; i++) {
        const struct test_buffer *buffer = &test->buffers.items[i];
        for (uint32_t offset = 0; offset < buffer->bytes && buffer->use == RUNTIME_USE_BUFFER; offset += 4) {
            bulk_step(on_device->device->tap, offset / 4);
            const struct scalar word = { .bytes = min_u32(4, buffer->bytes - offset), .offset = offset };
            const struct outcome_difference difference = { .buffer = buffer,
                                                           .offset = offset,
                                                           .on_device =
                                                               (uint32_t)scalar_read(word, on_device->buffers[i].data),
                                                           .on_model =
                                                               (uint32_t)scalar_read(word, on_model->buffers[i].data) };
            if (difference.on_device != difference.on_model && outcome->difference_count++ < LISTED_DIFFERENCES)
                LIST_PUSH(on_device->arena, &outcome->differences, difference);
        }
    }
}

/* Silicon is compared with a model of its size, and a model with one that guesses the other way. */
static void run_on_reference(const struct runner *run, const struct execution *first)
{
    struct harness *harness = run->harness;
    struct outcome *outcome = ARENA_NEW(run->arena, struct outcome);
    *outcome = (struct outcome){ .on_model = true, .has_model_counts = true, .version = run->outcome->version };
    for (uint32_t i = 0; i < run->outcome->kernels.count; i++) {
        struct outcome_kernel kernel = run->outcome->kernels.items[i];
        kernel.issued = ARENA_ARRAY(run->arena, uint64_t, kernel.kernel.code_count);
        LIST_PUSH(run->arena, &outcome->kernels, kernel);
    }
    const struct model_config config = { .version = outcome->version,
                                         .qpus = first->device->gpu.identity->qpus,
                                         .other_guesses = first->device->model && !run->options.model.other_guesses };
    struct execution second = { .test = run->test,
                                .options = &run->options,
                                .device = &harness->reference,
                                .arena = run->arena,
                                .quiet = true,
                                .earlier_buffers = first->buffers,
                                .outcome = outcome };
    const uint64_t bytes = execution_bytes(run->test, outcome);
    outcome_decide(outcome, harness_device_open_model(second.device, &harness->tap, &config, bytes, harness->arena,
                                                      &outcome->error) &&
                                harness_device_bring_up(second.device, &outcome->error) &&
                                execution_run(&second, &outcome->error));
    if (first->buffers && second.buffers)
        list_differences(first, &second);
    run->outcome->of_model = outcome;
}

static bool compile_and_execute(const struct runner *run, struct error *error)
{
    struct outcome *outcome = run->outcome;
    struct execution execution = {
        .test = run->test, .options = &run->options, .arena = run->arena, .quiet = run->quiet, .outcome = outcome
    };
    if (!compile_kernels(run, error) ||
        !harness_choose_device(run->harness, &run->options, execution_bytes(run->test, outcome), &execution.device,
                               error))
        return false;
    for (uint32_t i = 0; i < run->test->pipelines.count && !run->quiet; i++)
        warn_of_pipeline(run, &run->test->pipelines.items[i]);
    const bool passed = execution_run(&execution, error);

    outcome->clock_hertz = harness_device_clock_hertz(execution.device);
    outcome->knows_throttling = harness_device_throttling(execution.device, &outcome->throttling);
    if (run->options.against_model && !run->quiet)
        run_on_reference(run, &execution);
    return passed;
}

/* Adds a point to the curve. Caps that are too small to allocate at all come before its first point. */
static bool sweep_one(const struct runner *whole, uint32_t registers, struct error *error)
{
    struct runner run = *whole;
    run.quiet = true;
    run.options.compile.max_registers = registers;
    run.arena = arena_child(whole->arena);
    run.outcome = ARENA_NEW(run.arena, struct outcome);
    const bool passed = compile_and_execute(&run, error);
    struct outcome_sweep_point point = { registers, outcome_spill_counts(run.outcome), run.outcome->figures };
    point.figures.first_warning = NULL;
    whole->outcome->mismatch = run.outcome->mismatch;
    whole->outcome->stopped = run.outcome->stopped;
    arena_destroy(run.arena);
    if (passed)
        LIST_PUSH(whole->arena, &whole->outcome->sweep, point);
    return passed || (error->kind == ERROR_REGISTERS && whole->outcome->sweep.count == 0) ||
           error_prefix(error, "with %u registers", registers);
}

static bool sweep(const struct runner *run, struct error *error)
{
    const struct compile_options *compile = &run->options.compile;
    uint32_t most = compile->threads == 4 ? REGISTERS_AT_FOUR_THREADS : REGISTERS_AT_TWO_THREADS;
    if (compile->max_registers)
        most = min_u32(most, compile->max_registers);
    for (uint32_t registers = 1; registers <= most; registers++)
        if (!sweep_one(run, registers, error))
            return false;
    return true;
}

static bool run_guarded(void *context, struct error *error)
{
    const struct runner *run = context;
    const struct test *test = run->test;
    struct tap *tap = &run->harness->tap;
    for (uint32_t i = 0; i < test->warnings.count; i++)
        tap_comment(tap, "warning: %s", test->warnings.items[i]);
    if (test->problem_kind != ERROR_NONE)
        return error_set(error, test->problem_kind, "%s", test->problem);
    if (test->job_version && !run->outcome->has_model_counts && (tap->platform->silicon || tap->platform->gpu) &&
        test->job_version != tap->platform->version)
        return error_set(error, ERROR_UNSUPPORTED, "%s: the job is for V3D %u, and the board has V3D %u", test->path,
                         test->job_version, (uint32_t)tap->platform->version);
    if ((run->options.compile.probes || run->options.trace.chosen_by != TRACE_NOTHING) &&
        !run->outcome->has_model_counts)
        return error_set(error, ERROR_INVALID, "%s: --%s works only on the harness's own model: add --device model",
                         test->path, run->options.compile.probes ? "check" : "trace");
    if (run->options.compile.probes && test->job_version)
        tap_comment(tap, "warning: %s is machine code, in which --check cannot look for races", test->path);
    return compile_and_execute(run, error) && (!run->options.sweep || test->kernels.count == 0 || sweep(run, error));
}

void runner_run_test(struct harness *harness, const struct test *test, const struct options *options,
                     struct arena *arena, struct outcome *outcome)
{
    struct runner run = { .harness = harness, .test = test, .options = *options, .arena = arena, .outcome = outcome };
    if (test->job_version)
        run.options.compile.version = (enum qpu_version)test->job_version;
    outcome_start(outcome, harness->tap.platform, &run.options);
    run.options.compile.version = outcome->version;
    run.options.compile.check = true;
    outcome_decide(outcome, arena_guard(arena, run_guarded, &run, &outcome->error));
}
