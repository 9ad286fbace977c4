#include "harness/run/harness.h"

#include "hal/v3d/inspect.h"
#include "harness/bringup/bringup.h"
#include "harness/report/report.h"
#include "harness/run/runner.h"
#include "harness/suite/pattern.h"

#include <stdio.h>

struct suite_run {
    struct harness *harness;
    const void *bytes;
    size_t available;
    const setting_list *overrides;
    struct arena *arena;
    struct suite suite;
    struct options options; /* of the suite and the overrides */
};

struct suite_step {
    const struct suite_run *whole;
    uint32_t index;
    struct arena *arena;
    struct outcome outcome;
};

void harness_start(struct harness *harness, const struct platform *platform, struct arena *arena)
{
    memset(harness, 0, sizeof *harness);
    harness->arena = arena;
    harness->tap.platform = platform;
}

static bool open_device(struct harness *harness, const struct options *options, uint64_t memory_bytes,
                        struct harness_device **device, struct error *error)
{
    const struct platform *platform = harness->tap.platform;
    struct model_config config = options->model;
    config.version = options->compile.version ? options->compile.version : platform->version;
    if (harness_device_is_model(options, platform)) {
        *device = &harness->model;
        return harness_device_open_model(*device, &harness->tap, &config, memory_bytes, harness->arena, error);
    }
    *device = &harness->silicon;
    if ((platform->silicon || platform->gpu) && config.version != platform->version)
        return error_set(error, ERROR_DEVICE, "V3D %u was asked for, and the board has V3D %u; its model can run this",
                         (uint32_t)config.version, (uint32_t)platform->version);
    return harness_device_open_silicon(*device, &harness->tap, error);
}

bool harness_choose_device(struct harness *harness, const struct options *options, uint64_t memory_bytes,
                           struct harness_device **device, struct error *error)
{
    return open_device(harness, options, memory_bytes, device, error) && harness_device_bring_up(*device, error);
}

static bool apply_settings(const struct suite_run *run, struct options *options, struct arena *arena,
                           struct error *error)
{
    return options_apply(options, &run->suite.settings, arena, error) &&
           (!run->overrides || options_apply(options, run->overrides, arena, error));
}

static void keep_alive(void *tap)
{
    tap_keep_alive(tap);
}

static bool open_suite(void *context, struct error *error)
{
    struct suite_run *run = context;
    run->arena = arena_child(run->harness->arena);
    if (!suite_open(&run->suite, run->bytes, run->available, run->arena, error))
        return false;
    run->suite.keep_alive = keep_alive;
    run->suite.context = &run->harness->tap;
    return apply_settings(run, &run->options, run->arena, error);
}

static bool is_chosen(const struct suite_run *run, uint32_t index)
{
    if (run->options.only.count == 0)
        return true;
    const char *name = suite_test_name(&run->suite, index);
    return name && pattern_any_matches(&run->options.only, name);
}

static bool read_and_run(void *context, struct error *error)
{
    struct suite_step *run = context;
    const struct suite_run *whole = run->whole;
    run->arena = arena_child(whole->arena);
    struct test *test = ARENA_NEW(run->arena, struct test);
    struct options options = { 0 };
    if (!suite_read_test(&whole->suite, run->index, run->arena, test, error) ||
        !options_apply(&options, &test->settings, run->arena, error) ||
        !apply_settings(whole, &options, run->arena, error))
        return false;
    runner_run_test(whole->harness, test, &options, run->arena, &run->outcome);
    return true;
}

static void print_register(void *context, const char *line)
{
    tap_comment(context, "  %s", line);
}

/* After the verdict, since a stuck GPU can stall the reads. The next dispatch resets it. */
static void dump_registers(struct tap *tap, const struct outcome *outcome)
{
    if (!outcome->stopped)
        return;
    tap_comment(tap, "the GPU's registers, before its reset:");
    v3d_dump(outcome->stopped, V3D_REGISTERS_JOB, print_register, tap);
}

static void run_one(const struct suite_run *whole, uint32_t index)
{
    struct tap *tap = &whole->harness->tap;
    char number[24];
    snprintf(number, sizeof number, "test_%u", index + 1);
    const char *name = suite_test_name(&whole->suite, index);
    name = name ? name : number;

    struct suite_step run = { .whole = whole, .index = index };
    outcome_start(&run.outcome, tap->platform, &whole->options);
    if (pattern_any_matches(&whole->options.skipped, name)) {
        outcome_decide(&run.outcome, error_set(&run.outcome.error, ERROR_UNSUPPORTED, "left out by the option skip"));
    } else {
        tap_comment(tap, "running %s", name);
        tap_keep_alive(tap);
        if (!arena_guard(whole->arena, read_and_run, &run, &run.outcome.error))
            run.outcome.verdict = VERDICT_FAIL;
    }
    report_outcome(tap, name, &run.outcome);
    dump_registers(tap, &run.outcome);
    if (run.outcome.figures.dispatches) {
        memcpy(whole->harness->latest_counters, run.outcome.figures.counters, sizeof run.outcome.figures.counters);
        whole->harness->latest_on_model = run.outcome.on_model;
    }
    arena_destroy(run.arena);
}

/* A healthy model is not worth the ladder's lines, unless they are asked for. */
static bool bring_up(const struct suite_run *run, struct harness_device *device, bool numbered, struct error *error)
{
    const bool broken_model = device->model && run->options.model.defect != MODEL_HEALTHY;
    if (!numbered && !broken_model && (device->model || device->up))
        return harness_device_bring_up(device, error);
    if (bring_up_climb(device, numbered, run->arena, error))
        return true;
    device->failure = *error;
    return false;
}

/* The plan, which depends on whether there is a device with a ladder to climb, and the device's part of the banner. */
static void introduce(const struct suite_run *run, uint32_t tests)
{
    struct tap *tap = &run->harness->tap;
    struct harness_device *device;
    struct error error;
    const bool open = open_device(run->harness, &run->options, 0, &device, &error);
    const uint32_t rungs = open && run->options.bring_up && device->has_driver ? bring_up_rung_count() : 0;
    tap_plan(tap, rungs + tests);
    const bool up = open && bring_up(run, device, rungs > run->options.resume_after, &error);
    tap->number = rungs;
    if (!up) {
        tap_comment(tap, "%s", error.message);
        return;
    }
    const struct v3d_identity *identity = device->gpu.identity;
    tap_comment(tap, "V3D %u.%u.%u with %u QPUs, device: %s", identity->version / 10u, identity->version % 10u,
                identity->revision, identity->qpus, harness_device_name(device));
}

static void warn_of_unknown_names(const struct suite_run *run, const string_list *names)
{
    for (uint32_t i = 0; i < names->count; i++) {
        bool known = false;
        for (uint32_t index = 0; index < run->suite.test_count && !known; index++) {
            const char *name = suite_test_name(&run->suite, index);
            known = name && pattern_matches(names->items[i], name);
        }
        if (!known)
            tap_comment(&run->harness->tap, "warning: the suite has no test %s", names->items[i]);
    }
}

/* Returns false if it was interrupted. */
static bool run_all(const struct suite_run *run)
{
    struct tap *tap = &run->harness->tap;
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < run->suite.test_count; i++)
        chosen += is_chosen(run, i);
    introduce(run, chosen);
    warn_of_unknown_names(run, &run->options.only);
    warn_of_unknown_names(run, &run->options.skipped);
    for (uint32_t i = 0; i < run->suite.test_count; i++) {
        if (!is_chosen(run, i))
            continue;
        if (tap->platform->interrupted && tap->platform->interrupted(tap->platform->context))
            return false;
        if (tap->number < run->options.resume_after)
            tap->number++;
        else
            run_one(run, i);
    }
    return true;
}

static void begin_report(struct tap *tap)
{
    tap_begin(tap);
    tap_comment(tap, "qpurig " QPURIG_VERSION " on %s", tap->platform->board);
}

static void fail_suite(struct tap *tap, const struct error *cause)
{
    struct outcome outcome;
    outcome_start(&outcome, tap->platform, &(struct options){ 0 });
    outcome.verdict = VERDICT_FAIL;
    outcome.error = *cause;
    tap_plan(tap, 1);
    report_outcome(tap, "suite", &outcome);
}

void harness_refuse(struct harness *harness, const struct error *cause)
{
    begin_report(&harness->tap);
    fail_suite(&harness->tap, cause);
    tap_totals(&harness->tap);
}

bool harness_run(struct harness *harness, const void *bytes, size_t available, const setting_list *overrides)
{
    struct tap *tap = &harness->tap;
    begin_report(tap);
    struct suite_run run = { .harness = harness, .bytes = bytes, .available = available, .overrides = overrides };
    struct error error;
    bool whole = true;
    if (arena_guard(harness->arena, open_suite, &run, &error)) {
        tap_comment(tap, HARNESS_SUITE_LINE "%s", suite_checksum(&run.suite), run.suite.test_count,
                    bytes == tap->platform->built_in_suite ? ", built into the image" : "");
        whole = run_all(&run);
    } else {
        fail_suite(tap, &error);
    }
    harness->silicon.failure.kind = ERROR_NONE;
    harness_device_close(&harness->model);
    harness_device_close(&harness->reference);
    arena_destroy(run.arena);
    if (!whole) {
        tap_bail_out(tap, "interrupted");
        return false;
    }
    tap_totals(tap);
    return tap->totals[VERDICT_FAIL] == 0;
}
