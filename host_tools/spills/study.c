#include "host_tools/spills/study.h"

#include "harness/run/runner.h"
#include "host_tools/support/files.h"
#include "host_tools/support/host.h"
#include "ra/sort.h"

static string_list read_lines(const char *path, struct arena *arena)
{
    string_list lines = { 0 };
    struct file_contents contents;
    struct error unread; /* a module without its source is still worth a report */
    if (!path || !file_read_text(path, arena, &contents, &unread))
        return lines;
    for (char *rest = contents.bytes; rest;) {
        const char *line = strsep(&rest, "\n");
        LIST_PUSH(arena, &lines, line);
    }
    return lines;
}

static index_list rank(uint64_t *keys, uint32_t count, struct arena *arena)
{
    index_list order = { 0 };
    ra_sort(keys, count);
    for (uint32_t k = 0; k < count && keys[k] >> 32 != UINT32_MAX; k++)
        LIST_PUSH(arena, &order, (uint32_t)keys[k]);
    return order;
}

static void rank_variables(struct study_trial *trial, struct arena *arena)
{
    const struct spill_report *report = &trial->report;
    const uint32_t count = report->variables.count;
    trial->accesses = ARENA_ARRAY(arena, uint64_t, count);
    for (uint32_t s = 0; s < report->steps.count && trial->issued; s++) {
        const struct report_step *step = &report->steps.items[s];
        if (step->variable != REPORT_NONE && step->instruction != REPORT_NONE)
            trial->accesses[step->variable] += trial->issued[step->instruction];
    }
    uint64_t *keys = ARENA_ARRAY(arena, uint64_t, count);
    for (uint32_t v = 0; v < count; v++)
        keys[v] = (uint64_t)~report->variables.items[v].at_peak << 32 | v;
    trial->live = rank(keys, count, arena);
    for (uint32_t v = 0; v < count; v++) {
        const struct report_variable *variable = &report->variables.items[v];
        const uint64_t cost =
            trial->accesses[v] + (trial->issued ? variable->reason != REASON_NONE : variable->spills + variable->fills);
        keys[v] = (UINT32_MAX - (cost < UINT32_MAX ? cost : UINT32_MAX)) << 32 | v;
    }
    trial->spilled = rank(keys, count, arena);
}

static void take_counts(struct study_trial *trial, const struct outcome_kernel *ran, struct arena *arena)
{
    trial->issued = arena_copy(arena, ran->issued, ran->kernel.code_count, sizeof *ran->issued);
    trial->profile = *ran->profile;
    trial->profile.instructions =
        arena_copy(arena, ran->profile->instructions, ran->kernel.code_count, sizeof *ran->profile->instructions);
    trial->counts = outcome_kernel_spill_counts(ran);
    for (uint32_t index = 0; index < ran->kernel.code_count; index++)
        trial->executed += ran->issued[index];
}

/* Compiling is deterministic, so the run's counts fit the code of the trials. */
static void run_trials(const struct test *test, const struct options *options, uint32_t index, struct arena *arena,
                       const study_list *studies)
{
    const struct platform platform = host_platform(NULL, NULL);
    struct harness *harness = ARENA_NEW(arena, struct harness);
    struct outcome *outcome = ARENA_NEW(arena, struct outcome);
    struct arena *heap = arena_child(arena);
    harness_start(harness, &platform, heap);
    runner_run_test(harness, test, options, heap, outcome);
    for (uint32_t s = 0; s < studies->count; s++) {
        struct study *study = &studies->items[s];
        if (outcome->verdict == VERDICT_PASS)
            take_counts(&study->trials[index], &outcome->kernels.items[s], arena);
        else if (index == 0)
            study->not_run = outcome->error.message;
        study->failed |= index == 0 && outcome->verdict == VERDICT_FAIL;
    }
    arena_destroy(heap);
}

static struct study start_study(const struct test *test, uint32_t kernel, enum kernel_stage stage, struct arena *arena)
{
    const uint32_t module = test_kernel_module(&test->kernels.items[kernel], stage);
    const char *path = module == TEST_NO_MODULE ? NULL : test->modules.items[module].source_path;
    struct text name = { .arena = arena };
    text_printf(&name, "%s", test->kernels.items[kernel].name);
    if (stage != STAGE_COMPUTE)
        text_printf(&name, " (%s)", kernel_stage_names[stage]);
    return (struct study){ .name = text_string(&name),
                           .kernel = kernel,
                           .stage = stage,
                           .path = path ? path : test->path,
                           .source = read_lines(path, arena),
                           .not_run = test->commands.count ? NULL : "the file has no script to run" };
}

static void compile_trials(const struct test *test, uint32_t kernel, struct compile_options options, uint32_t index,
                           struct arena *arena, const study_list *studies)
{
    struct spill_report *reports = ARENA_ARRAY(arena, struct spill_report, STAGE_COUNT);
    struct graphics_pipeline programs;
    struct error error;
    options.report = reports;
    options.check = true;
    const bool compiled = test_compile_programs(test, kernel, &options, arena, &programs, &error);
    for (struct study *study = studies->items; study < studies->items + studies->count; study++) {
        if (study->kernel != kernel)
            continue;
        struct study_trial *trial = &study->trials[index];
        *trial = (struct study_trial){ .allocator = options.allocator,
                                       .compiled = compiled,
                                       .report = reports[study->stage] };
        if (compiled)
            trial->kernel = *programs.programs[study->stage];
        else
            trial->error = error;
        study->trial_count = index + 1;
    }
}

study_list study_test(const struct test *test, const struct options *options, bool all, struct arena *arena)
{
    _Static_assert(STAGE_COMPUTE == 0, "a compute kernel fills the first of the reports");
    study_list studies = { 0 };
    for (uint32_t k = 0; k < test->kernels.count; k++)
        for (enum kernel_stage stage = 0; stage < STAGE_COUNT; stage++)
            if (test_kernel_has_program(&test->kernels.items[k], stage))
                LIST_PUSH(arena, &studies, start_study(test, k, stage, arena));
    for (uint32_t t = 0; t < (all ? RA_ALLOCATOR_COUNT : 1); t++) {
        struct options own = *options;
        own.profile = true;
        own.compile.allocator = (options->compile.allocator + t) % RA_ALLOCATOR_COUNT;
        for (uint32_t k = 0; k < test->kernels.count; k++)
            compile_trials(test, k, own.compile, t, arena, &studies);
        if (test->commands.count)
            run_trials(test, &own, t, arena, &studies);
        for (uint32_t s = 0; s < studies.count; s++)
            if (studies.items[s].trials[t].compiled)
                rank_variables(&studies.items[s].trials[t], arena);
    }
    return studies;
}

struct study_line *study_by_line(const struct study *study, const struct study_trial *trial, struct arena *arena)
{
    struct study_line *lines = ARENA_ARRAY(arena, struct study_line, study->source.count + 1);
    for (uint32_t s = 0; s < trial->report.steps.count; s++) {
        const struct report_step *step = &trial->report.steps.items[s];
        struct study_line *line = &lines[step->line <= study->source.count ? step->line : 0];
        line->pressure = max_u32(line->pressure, step->pressure);
        line->spills += step->kind == RA_SPILL;
        line->fills += step->kind == RA_FILL;
    }
    return lines;
}
