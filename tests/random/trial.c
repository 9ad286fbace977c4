#include "tests/random/trial.h"

#include <stdio.h>
#include <unistd.h>

#include "compiler/pipeline/strategy.h"
#include "harness/run/runner.h"
#include "host_tools/formats/amber/amber.h"
#include "host_tools/support/host.h"
#include "host_tools/verbs/verb.h"
#include "tests/random/isolate.h"
#include "tests/random/lanes/lanes.h"

enum {
    HANG_SECONDS = 120,
    SMALLEST_CAP = 12,
};

static void add_setting(struct trial *trial, struct arena *arena, const char *name, const char *value)
{
    LIST_PUSH(arena, &trial->settings, { name, value });
}

static void add_number(struct trial *trial, struct arena *arena, const char *name, uint32_t number)
{
    struct text value = { .arena = arena };
    text_printf(&value, "%u", number);
    add_setting(trial, arena, name, text_string(&value));
}

void trial_make(uint64_t seed, uint32_t features, struct arena *arena, struct trial *trial)
{
    struct random random = { seed };
    *trial = (struct trial){ .seed = seed };
    program_generate(&random, features, arena, &trial->program, &trial->results);
    add_number(trial, arena, "v3d", random_below(&random, 2) ? QPU_V71 : QPU_V42);
    if (random_below(&random, 5) < 2)
        add_setting(trial, arena, "ra", "graph");
    /* A fragment shader holds all its colours at once. */
    const uint32_t colours = trial->program.stage == PROGRAM_FRAGMENT ? 4 * trial->program.output_vectors : 0;
    if (random_below(&random, 2))
        add_number(trial, arena, "max-regs",
                   SMALLEST_CAP + colours / 2 + random_below(&random, random_below(&random, 2) ? 6 : 40));
    if (random_below(&random, 5) == 0)
        add_number(trial, arena, "force-spills", 1 + random_below(&random, 30));
    const uint32_t row = random_below(&random, STRATEGY_COUNT);
    /* A lookup with more than four operands cannot have four threads. */
    if (random_below(&random, 3) == 0)
        add_number(trial, arena, "threads", program_has_images(&trial->program) || random_below(&random, 2) ? 2 : 4);
    else if (random_below(&random, 2) && strategies[row].may_spill)
        add_number(trial, arena, "strategy", row);
    if (random_below(&random, 2))
        add_setting(trial, arena, "fast", "");
    const struct pass_description *pass = &pass_descriptions[PASS_READ + random_below(&random, PASS_COUNT - PASS_READ)];
    if (random_below(&random, 5) == 0 && !pass->is_needed)
        add_setting(trial, arena, "disable", pass->name);
    if (random_below(&random, 4) == 0)
        add_setting(trial, arena, "model-other-guesses", "");
    if (random_below(&random, 2))
        add_number(trial, arena, "model-seed", 1 + random_below(&random, 1000));
    trial->front_end.optimises = random_below(&random, 16) == 0;
    trial->front_end.minor_version = random_below(&random, 4) ? 3 : 5;
}

/* The random one, and in a graphics pipeline its partner. */
struct shaders {
    uint32_t count;
    struct shader {
        const char *name;
        enum program_stage stage;
        struct front_end_options options;
        struct text glsl;
        struct test_blob spirv;
    } items[2];
};

static void write_shaders(const struct trial *trial, struct arena *arena, struct shaders *shaders)
{
    const enum program_stage stage = trial->program.stage;
    *shaders = (struct shaders){ .count = stage == PROGRAM_COMPUTE ? 1 : 2 };
    shaders->items[0] =
        (struct shader){ .name = "kernel", .stage = stage, .options = trial->front_end, .glsl.arena = arena };
    shaders->items[1] = (struct shader){ .name = "partner",
                                         .stage = stage == PROGRAM_VERTEX ? PROGRAM_FRAGMENT : PROGRAM_VERTEX,
                                         .options.minor_version = trial->front_end.minor_version,
                                         .glsl.arena = arena };
    program_write_glsl(&trial->program, &shaders->items[0].glsl);
    if (stage != PROGRAM_COMPUTE)
        program_write_partner(&trial->program, &shaders->items[1].glsl);
}

static bool build_shaders(struct shaders *shaders, struct arena *arena, struct error *error)
{
    for (struct shader *shader = shaders->items; shader < shaders->items + shaders->count; shader++)
        if (!front_end_build(text_string(&shader->glsl), shader->stage, shader->options, arena, &shader->spirv, error))
            return false;
    return true;
}

/* No script can ask for the optimiser, so such a module goes in as its bytes, under its source as a comment. */
static void write_shader(const struct shader *shader, bool as_bytes, struct text *script)
{
    static const char *const stages[] = { "compute", "vertex", "fragment" };
    const char *glsl = text_string(&shader->glsl);
    for (const char *end; as_bytes && (end = strchr(glsl, '\n')); glsl = end + 1)
        text_printf(script, "# %.*s\n", (int)(end - glsl), glsl);
    text_printf(script, "SHADER %s %s %s TARGET_ENV spv1.%u\n%s", stages[shader->stage], shader->name,
                as_bytes ? "SPIRV-HEX" : "GLSL", shader->options.minor_version, glsl);
    for (uint32_t i = 1; as_bytes && i <= shader->spirv.size; i++)
        text_printf(script, "0x%02x%c", shader->spirv.bytes[i - 1], i % 24 && i < shader->spirv.size ? ' ' : '\n');
    text_printf(script, "END\n");
}

static void write_script(const struct trial *trial, const struct shaders *shaders, bool as_bytes, struct text *script)
{
    text_printf(script, "#!amber\n# Random kernel %llu. Options:", (unsigned long long)trial->seed);
    for (uint32_t i = 0; i < trial->settings.count; i++) {
        const struct option_setting *setting = &trial->settings.items[i];
        text_printf(script, " --%s%s%s", setting->name, *setting->value ? " " : "", setting->value);
    }
    text_printf(script, "\n");
    program_write_requirements(&trial->program, script);
    for (uint32_t i = 0; i < shaders->count; i++)
        write_shader(&shaders->items[i], as_bytes && i == 0, script);
    program_write_commands(&trial->program, &trial->results, script);
}

void trial_write_script(const struct trial *trial, struct text *script)
{
    struct shaders shaders;
    struct error error;
    write_shaders(trial, script->arena, &shaders);
    write_script(trial, &shaders, trial->front_end.optimises && build_shaders(&shaders, script->arena, &error), script);
}

void trial_warm_up(const struct trial *trial, struct arena *arena)
{
    struct test_blob spirv;
    struct error error;
    for (enum program_stage stage = PROGRAM_COMPUTE; stage <= PROGRAM_FRAGMENT; stage++)
        if (!front_end_build("#version 450\nvoid main() {}", stage, trial->front_end, arena, &spirv, &error))
            break;
}

struct lanes_watch {
    const struct trial *trial;
    bool ran, passed;
    struct error error;
};

static void check_on_lanes(void *context, const struct ir_program *lowered, const struct kernel *kernel)
{
    struct lanes_watch *watch = context;
    const struct trial *trial = watch->trial;
    const struct lanes_job job = {
        lowered, kernel, trial->program.groups, program_has_images(&trial->program), &trial->results, trial->seed
    };
    struct arena *arena = arena_create(SIZE_MAX);
    watch->ran = true;
    watch->passed = lanes_check(&job, arena, &watch->error);
    arena_destroy(arena);
}

static void run_script(const struct trial *trial, const char *script, const struct shaders *shaders,
                       struct trial_report *report)
{
    const struct platform platform = host_platform(NULL, NULL);
    struct arena *arena = arena_create(HOST_HARNESS_HEAP_BYTES);
    struct harness *harness = ARENA_NEW(arena, struct harness);
    struct test test = { .name = "random", .path = "random.amber" };
    struct lanes_watch watch = { .trial = trial, .error.message = "the lowered program was never shown" };
    struct options options = { .compile.watcher = { check_on_lanes, &watch }, .timeout_ms = HANG_SECONDS * 1000 / 2 };
    shader_source_list sources = { 0 };
    struct outcome outcome = { .verdict = VERDICT_FAIL };
    if (trial->program.stage != PROGRAM_COMPUTE) {
        options.compile.watcher.see_lowered = NULL;
        watch.passed = true;
    }
    if (amber_parse(&(struct amber_input){ .text = script }, arena, &test, &sources, &outcome.error) &&
        options_apply(&options, &test.settings, arena, &outcome.error) &&
        options_apply(&options, &trial->settings, arena, &outcome.error)) {
        for (uint32_t i = 0; i < shaders->count; i++)
            test.modules.items[i].spirv = shaders->items[i].spirv;
        harness_start(harness, &platform, arena);
        if (test_check(&test, &outcome.error))
            runner_run_test(harness, &test, &options, arena_child(arena), &outcome);
    }
    report->finding = outcome.verdict == VERDICT_PASS ? FOUND_NOTHING
                      : outcome.mismatch.count        ? FOUND_WRONG_RESULT
                                                      : FOUND_ERROR;
    memcpy(report->message, outcome.error.message, sizeof report->message);
    if (!watch.passed && (watch.ran || report->finding == FOUND_NOTHING)) {
        report->finding = FOUND_FALSE_CLAIM;
        memcpy(report->message, watch.error.message, sizeof report->message);
    }
    report->spills = outcome_spill_counts(&outcome).spills;
    report->executed = outcome.figures.executed;
    for (uint32_t i = 0; i < outcome.kernels.count; i++)
        report->pressure = max_u32(report->pressure, outcome.kernels.items[i].kernel.statistics.max_temps);
    arena_destroy(arena);
}

void trial_run(const struct trial *trial, struct trial_report *report)
{
    struct arena *arena = arena_create(SIZE_MAX);
    struct text script = { .arena = arena };
    struct shaders shaders;
    struct error error;
    *report = (struct trial_report){ .finding = FOUND_BAD_GLSL };
    alarm(HANG_SECONDS);
    write_shaders(trial, arena, &shaders);
    if (build_shaders(&shaders, arena, &error)) {
        write_script(trial, &shaders, false, &script);
        run_script(trial, text_string(&script), &shaders, report);
    } else {
        memcpy(report->message, error.message, sizeof report->message);
    }
    alarm(0);
    arena_destroy(arena);
}

struct isolated_trial {
    const struct trial *trial;
    struct trial_report report;
};

static void run_isolated(void *context)
{
    struct isolated_trial *isolated = context;
    trial_run(isolated->trial, &isolated->report);
}

void trial_run_isolated(const struct trial *trial, struct trial_report *report)
{
    struct isolated_trial isolated = { .trial = trial };
    const char *death = isolate(run_isolated, &isolated, sizeof isolated);
    *report = isolated.report;
    if (death) {
        report->finding = FOUND_CRASH;
        snprintf(report->message, sizeof report->message, "%s", death);
    }
}
