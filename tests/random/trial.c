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

void trial_make(uint64_t seed, struct arena *arena, struct trial *trial)
{
    struct random random = { seed };
    *trial = (struct trial){ .seed = seed };
    add_number(trial, arena, "v3d", random_below(&random, 2) ? QPU_V71 : QPU_V42);
    if (random_below(&random, 5) < 2)
        add_setting(trial, arena, "ra", "graph");
    if (random_below(&random, 2))
        add_number(trial, arena, "max-regs", SMALLEST_CAP + random_below(&random, random_below(&random, 2) ? 6 : 40));
    if (random_below(&random, 5) == 0)
        add_number(trial, arena, "force-spills", 1 + random_below(&random, 30));
    const uint32_t row = random_below(&random, STRATEGY_COUNT);
    if (random_below(&random, 3) == 0)
        add_number(trial, arena, "threads", 2 + 2 * random_below(&random, 2));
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
    program_generate(&random, arena, &trial->program, &trial->results);
}

static void write_head(const struct trial *trial, struct text *script)
{
    text_printf(script, "#!amber\n# Random kernel %llu. Options:", (unsigned long long)trial->seed);
    for (uint32_t i = 0; i < trial->settings.count; i++) {
        const struct option_setting *setting = &trial->settings.items[i];
        text_printf(script, " --%s%s%s", setting->name, *setting->value ? " " : "", setting->value);
    }
    text_printf(script, "\nDEVICE_EXTENSION VK_KHR_storage_buffer_storage_class\n"
                        "DEVICE_EXTENSION VK_KHR_8bit_storage\nDEVICE_EXTENSION VK_KHR_16bit_storage\n"
                        "DEVICE_FEATURE Storage8BitFeatures.storageBuffer8BitAccess\n"
                        "DEVICE_FEATURE Storage16BitFeatures.storageBuffer16BitAccess\n");
    if (trial->program.robust)
        text_printf(script, "DEVICE_FEATURE robustBufferAccess\n");
}

/* No script can ask for the optimiser, so such a module goes in as its bytes, under its source as a comment. */
static void write_module(const struct trial *trial, const char *glsl, struct test_blob spirv, struct text *script)
{
    for (const char *end; (end = strchr(glsl, '\n')); glsl = end + 1)
        text_printf(script, "# %.*s\n", (int)(end - glsl), glsl);
    text_printf(script, "SHADER compute kernel SPIRV-HEX TARGET_ENV spv1.%u", trial->front_end.minor_version);
    for (uint32_t i = 0; i < spirv.size; i++)
        text_printf(script, "%s0x%02x", i % 24 ? " " : "\n", spirv.bytes[i]);
    text_printf(script, "\nEND\n");
}

static void write_script(const struct trial *trial, const char *glsl, const struct test_blob *module,
                         struct text *script)
{
    write_head(trial, script);
    if (module)
        write_module(trial, glsl, *module, script);
    else
        text_printf(script, "SHADER compute kernel GLSL TARGET_ENV spv1.%u\n%sEND\n", trial->front_end.minor_version,
                    glsl);
    program_write_commands(&trial->program, &trial->results, script);
}

void trial_write_script(const struct trial *trial, struct text *script)
{
    struct text glsl = { .arena = script->arena };
    struct test_blob spirv;
    struct error error;
    program_write_glsl(&trial->program, &glsl);
    const bool as_bytes = trial->front_end.optimises &&
                          front_end_build(text_string(&glsl), trial->front_end, script->arena, &spirv, &error);
    write_script(trial, text_string(&glsl), as_bytes ? &spirv : NULL, script);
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
    const struct lanes_job job = { lowered, kernel, trial->program.groups, &trial->results, trial->seed };
    struct arena *arena = arena_create(SIZE_MAX);
    watch->ran = true;
    watch->passed = lanes_check(&job, arena, &watch->error);
    arena_destroy(arena);
}

static void run_script(const struct trial *trial, const char *script, struct test_blob spirv,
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
    if (amber_parse(&(struct amber_input){ .text = script }, arena, &test, &sources, &outcome.error) &&
        options_apply(&options, &test.settings, arena, &outcome.error) &&
        options_apply(&options, &trial->settings, arena, &outcome.error)) {
        test.modules.items[0].spirv = spirv;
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
    if (outcome.kernels.count)
        report->pressure = outcome.kernels.items[0].kernel.statistics.max_temps;
    arena_destroy(arena);
}

void trial_run(const struct trial *trial, struct trial_report *report)
{
    struct arena *arena = arena_create(SIZE_MAX);
    struct text glsl = { .arena = arena }, script = { .arena = arena };
    struct test_blob spirv;
    struct error error;
    *report = (struct trial_report){ .finding = FOUND_BAD_GLSL };
    alarm(HANG_SECONDS);
    program_write_glsl(&trial->program, &glsl);
    if (front_end_build(text_string(&glsl), trial->front_end, arena, &spirv, &error)) {
        write_script(trial, text_string(&glsl), NULL, &script);
        run_script(trial, text_string(&script), spirv, report);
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
