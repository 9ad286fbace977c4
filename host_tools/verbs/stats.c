/* The verb `stats`. */
#include "host_tools/formats/load.h"
#include "host_tools/formats/tables.h"
#include "host_tools/support/host.h"
#include "host_tools/verbs/verb.h"

#include <stdio.h>
#include <string.h>

enum {
    LEAST_TIMINGS = 2,
    MOST_TIMINGS = 15,
    TIMING_BUDGET_US = 200000, /* no further timing starts once this is spent */
    FIGURE_COLUMNS = 11,
};

struct measurement {
    const struct test *test;
    uint32_t index;
    struct compile_options options;
    struct arena *heap, *arena;          /* each compile takes a new child of the heap */
    struct kernel programs[STAGE_COUNT]; /* only their numbers and notes outlast the compile */
    uint64_t least_us;
};

static bool compile_guarded(void *context, struct error *error)
{
    struct measurement *measurement = context;
    measurement->arena = arena_child(measurement->heap);
    struct graphics_pipeline compiled;
    if (!test_compile_programs(measurement->test, measurement->index, &measurement->options, measurement->arena,
                               &compiled, error))
        return false;
    for (enum kernel_stage stage = 0; stage < STAGE_COUNT; stage++) {
        if (!compiled.programs[stage])
            continue;
        struct kernel *kept = &measurement->programs[stage];
        *kept = *compiled.programs[stage];
        if (kept->beyond_v3dv)
            kept->beyond_v3dv = arena_string(measurement->heap, kept->beyond_v3dv, strlen(kept->beyond_v3dv));
    }
    return true;
}

static bool compile_once(struct measurement *measurement, struct error *error)
{
    measurement->arena = NULL;
    const bool compiled = arena_guard(measurement->heap, compile_guarded, measurement, error);
    arena_destroy(measurement->arena);
    return compiled;
}

/* One compile with the checkers on, then the timed ones without. */
static bool measure(struct measurement *measurement, struct error *error)
{
    measurement->options.check = true;
    if (!compile_once(measurement, error))
        return false;
    measurement->options.check = false;
    measurement->least_us = UINT64_MAX;
    uint64_t spent_us = 0;
    for (uint32_t i = 0; i < LEAST_TIMINGS || (i < MOST_TIMINGS && spent_us < TIMING_BUDGET_US); i++) {
        const uint64_t start_us = host_cpu_us();
        if (!compile_once(measurement, error))
            return false;
        const uint64_t took_us = host_cpu_us() - start_us;
        spent_us += took_us;
        measurement->least_us = took_us < measurement->least_us ? took_us : measurement->least_us;
    }
    return true;
}

static void print_figures(const char *name, const struct kernel *kernel, uint64_t compile_us, struct arena *arena)
{
    const struct kernel_statistics *counts = &kernel->statistics;
    struct text cell = { .arena = arena };
    tsv_add_cell(&cell, name);
    printf("%s\t%u\t%u\t%u\t%u\t%u\t%u\t%u\t%u\t%u\t%u\t%llu\tok\t%u\t%s\n", text_string(&cell), kernel->code_count,
           kernel->threads, counts->loops, kernel->uniform_count, counts->max_temps, counts->spills, counts->fills,
           counts->sfu_stalls, counts->nops, kernel->scratch_bytes, (unsigned long long)compile_us, kernel->version,
           kernel_stage_names[kernel->stage]);
    if (kernel->beyond_v3dv)
        complain("note: %s: " KERNEL_BEYOND_V3DV "%s", name, kernel->beyond_v3dv);
}

static void print_refusal(const char *name, const struct error *error, enum qpu_version version, const char *stage,
                          struct arena *arena)
{
    struct text row = { .arena = arena };
    tsv_add_cell(&row, name);
    for (uint32_t i = 0; i < FIGURE_COLUMNS; i++)
        text_printf(&row, "\t-");
    text_printf(&row, "\t%s: ", refusal_word(error->kind));
    tsv_add_cell(&row, error->message);
    printf("%s\t%u\t%s\n", text_string(&row), version, stage);
}

/* A pipeline's programs are compiled together, so the first has the time of all, and all share a refusal. */
static enum exit_status print_rows(const char *name, struct measurement *measurement, struct arena *arena)
{
    struct error error;
    const bool measured = measure(measurement, &error);
    for (enum kernel_stage stage = 0; stage < STAGE_COUNT; stage++) {
        if (!test_kernel_has_program(&measurement->test->kernels.items[measurement->index], stage))
            continue;
        if (measured)
            print_figures(name, &measurement->programs[stage], measurement->least_us, arena);
        else
            print_refusal(name, &error, measurement->options.version, kernel_stage_names[stage], arena);
        measurement->least_us = 0;
    }
    fflush(stdout);
    return measured ? STATUS_PASSED : STATUS_FAILED;
}

/* A module that no pipeline and no option chooses from gets a row for each of its entry points. */
static enum exit_status print_kernel(struct measurement *measurement, struct arena *arena)
{
    const struct test *test = measurement->test;
    const struct test_kernel *kernel = &test->kernels.items[measurement->index];
    spirv_name_list entries = { 0 };
    if (!measurement->options.entry && !test->pipelines.count)
        entries = load_entry_points(test, measurement->index, arena);
    if (entries.count <= 1)
        return print_rows(kernel->name, measurement, arena);
    enum exit_status status = STATUS_PASSED;
    for (uint32_t i = 0; i < entries.count; i++) {
        struct text name = { .arena = arena };
        text_printf(&name, "%s:%s", kernel->name, entries.items[i]);
        measurement->options.entry = entries.items[i];
        status = worse_status(status, print_rows(text_string(&name), measurement, arena));
    }
    return status;
}

static enum exit_status print_test(const struct invocation *invocation, struct test *test, struct arena *heap)
{
    struct arena *arena = invocation->arena;
    struct options options;
    struct error error;
    complain_of_warnings(test);
    if (test->problem_kind == ERROR_IO) {
        complain("%s", test->problem);
        return STATUS_TROUBLE;
    }
    if (!load_options(test, &invocation->settings, arena, &options, &error) || !load_has_kernels(test, &error)) {
        print_refusal(test->name, &error, options.compile.version, "-", arena);
        return STATUS_FAILED;
    }
    load_keep_entry(test, options.compile.entry, arena);
    enum exit_status status = STATUS_PASSED;
    for (uint32_t i = 0; i < test->kernels.count; i++) {
        struct measurement measurement = { .test = test, .index = i, .options = options.compile, .heap = heap };
        status = worse_status(status, print_kernel(&measurement, arena));
    }
    return status;
}

struct table {
    const struct invocation *invocation;
    struct arena *heap;
    enum exit_status status;
};

static bool print_table(void *context, struct error *error)
{
    (void)error;
    struct table *table = context;
    const struct invocation *invocation = table->invocation;
    puts("kernel\tinst\tthreads\tloops\tuniforms\tmax_temps\tspills\tfills\tsfu_stalls\tnops\tscratch_bytes\tcompile_us"
         "\tstatus\tv3d\tstage");
    for (uint32_t file = 0; file < invocation->operands.count; file++) {
        struct shader_builder builder = invocation_builder(invocation, arena_child(invocation->arena));
        test_list tests = { 0 };
        load_tests(invocation->operands.items[file], &builder, &tests);
        for (uint32_t i = 0; i < tests.count; i++)
            table->status = worse_status(table->status, print_test(invocation, &tests.items[i], table->heap));
        arena_destroy(builder.arena);
    }
    return true;
}

static enum exit_status stats(const struct invocation *invocation)
{
    struct table table = { .invocation = invocation, .heap = arena_create(HOST_HARNESS_HEAP_BYTES) };
    struct error error = { .message = "out of memory" };
    if (!table.heap || !arena_guard(invocation->arena, print_table, &table, &error))
        table.status = complain_of(&error);
    arena_destroy(table.heap);
    return table.status;
}

const struct verb verb_stats = {
    .name = "stats",
    .usage = "[OPTIONS] FILE...",
    .summary = "compile only, and print each kernel's figures as TSV",
    .description = "Compiles the shaders of .amber, .comp, .vert, .geom, .frag, .spv and .suite files, and prints a "
                   "row of static\n"
                   "figures for each program.\n"
                   "compile_us is the least CPU time of several compiles with the checkers off.\n",
    .option_groups = OPTIONS_VERSION | OPTIONS_COMPILE,
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .folder_extensions = load_compilable_extensions,
    .run = stats,
};
