/* Options, the choice of tests and the choice of device. A second model stands in for a board's silicon. */
#include "tests/harness/bench.h"

static struct test_blob named_jobs(struct bench *bench, const char *settings)
{
    static const char *const names[] = { "a", "b", "c" };
    struct test tests[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        tests[i] = bench_test(bench, store_job);
        tests[i].name = names[i];
    }
    return bench_pack(bench, tests, COUNT_OF(tests), settings);
}

static void attach_board(struct bench *bench, enum qpu_version version, enum model_defect defect)
{
    struct model_config config = { .version = version,
                                   .ram = { .physical = 0x10000000, .size = 8 << 20 },
                                   .defect = defect };
    struct model *model;
    config.ram.bytes = arena_zeroed(bench->arena, config.ram.size, 1);
    assert_true(model_create(bench->arena, &config, &model, &bench->error));
    for (uint32_t i = 0; i < 3; i++)
        assert_true(model_describe(model, 0x1000 * (i + 1), 0x1000, i ? MODEL_REGION_BUFFER : MODEL_REGION_CODE,
                                   "region", &bench->error));
    bench->platform.silicon = model_bus(model);
    bench->platform.version = version;
}

/* The model knows the regions of the job, but not those of the ladder's kernels, so this board skips the ladder. */
static void attach_running_board(struct bench *bench, enum qpu_version version, enum model_defect defect)
{
    struct harness_device *device;
    attach_board(bench, version, defect);
    assert_true(harness_choose_device(&bench->harness, &(struct options){ 0 }, 0, &device, &bench->error));
}

static void options_take_their_values_and_refuse_others(void **state)
{
    static const struct option_setting good[] = {
        { "spec", "1=-2" },    { "spec", "0x2=1.5" }, { "spec", "3=true" }, { "spec", "1=4294967295" },
        { "timeout", "0.25" }, { "fast", "" },        { "robust", "on" },   { "robust", "off" },
        { "strategy", "0" },   { "skip", "a,b" },     { "skip", "c" }
    };
    static const struct option_setting bad[] = {
        { "v3d", "4.2" },     { "ra", "" },         { "threads", "3" },         { "max-regs", "0" },
        { "max-regs", "65" }, { "max-regs", "8x" }, { "strategy", "13" },       { "force-spills", "-1" },
        { "spec", "1" },      { "spec", "1=x" },    { "spec", "1=4294967296" }, { "timeout", "0" },
        { "timeout", "nan" }, { "fast", "yes" },    { "colour", "red" }
    };
    struct bench *bench = *state;
    struct options options = { 0 };
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_true(options_set(&options, good[i], bench->arena, &bench->error));
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(options_set(&options, bad[i], bench->arena, &bench->error));
        assert_contains(bench->error.message, bad[i].name);
    }
    assert_int_equal(options.compile.specialization_count, 3);
    assert_memory_equal(options.compile.specializations, ((uint32_t[]){ 2, 0x3fc00000, 3, 1, 1, UINT32_MAX }), 24);
    assert_true(options.compile.fast && !options.compile.robust && options.compile.fixed_strategy);
    assert_int_equal(options.timeout_ms, 250);
    assert_int_equal(options.skipped.count, 3);
}

static void tests_are_chosen_skipped_and_resumed(void **state)
{
    const char *report = bench_run_suite(*state, named_jobs(*state, "only=c,a,z"));
    assert_contains(report, "\n1..2\n");
    assert_contains(report, "\nok 2 - c\n");
    assert_contains(report, "# warning: the suite has no test z\n");
    report = bench_run_suite(*state, named_jobs(*state, "skip=b"));
    assert_contains(report, "\nok 2 - b # SKIP left out by the option skip\n");
    assert_contains(report, "# done: 2 passed, 0 failed, 1 skipped\n");
    report = bench_run_suite(*state, named_jobs(*state, "resume-after=2"));
    assert_contains(report, "\nok 3 - c\n");
    assert_int_equal(count_occurrences(report, "\nok "), 1);
}

static bool after_one_test(void *context)
{
    return ((struct bench *)context)->harness.tap.number == 1;
}

static void an_interrupted_run_bails_out(void **state)
{
    struct bench *bench = *state;
    bench->platform.interrupted = after_one_test;
    const char *report = bench_run_suite(bench, named_jobs(bench, NULL));
    assert_contains(report, "  ...\nBail out! interrupted\n");
    assert_int_equal(count_occurrences(report, "\nok "), 1);
}

static void silicon_is_the_default_of_a_board_and_has_no_counts(void **state)
{
    attach_running_board(*state, QPU_V42, MODEL_HEALTHY);
    const char *report = bench_run_suite(*state, named_jobs(*state, NULL));
    assert_int_equal(count_occurrences(report, "\n  device: silicon\n"), 3);
    assert_contains(report, "timing: measured");
    assert_null(strstr(report, "executed"));
    assert_contains(report, "# done: 3 passed");
    assert_contains(bench_run(*state, store_job, "device=model"), "\n  device: model\n");
}

static void a_broken_board_never_slides_to_the_model(void **state)
{
    assert_contains(bench_run(*state, store_job, "device=silicon"), "silicon was asked for, but the host has no V3D");
    attach_board(*state, QPU_V42, MODEL_DEADBEEF);
    const char *report = bench_run_suite(*state, named_jobs(*state, NULL));
    assert_contains(report, "# done: 0 passed, 3 failed");
    assert_contains(report, "deadbeef");
    assert_null(strstr(report, "device: model"));
}

static void a_board_runs_only_its_own_version(void **state)
{
    attach_running_board(*state, QPU_V71, MODEL_HEALTHY);
    assert_contains(bench_run(*state, store_job, NULL), "# SKIP t: the job is for V3D 42, and the board has V3D 71");
    assert_contains(bench_run(*state, "", "v3d=42"), "\nnot ok 1");
}

static void differences_from_the_model_are_listed(void **state)
{
    assert_contains(bench_run(*state, store_job, "against-model"), "    different_words: 0\n");
    attach_running_board(*state, QPU_V42, MODEL_STORES_LOST);
    assert_contains(bench_run(*state, store_job, "against-model"),
                    "    different_words: 1\n    differences:\n      - buffer: \"out\"\n        index: 0\n"
                    "        address: 0x3000\n        on_device: 0x00000000\n        on_model: 0x00000007\n");
}

static uint32_t feedings;

static void count_feeding(void *context)
{
    (void)context;
    feedings++;
}

static uint32_t feedings_during(struct bench *bench, const char *commands)
{
    struct text script = { .arena = bench->arena };
    text_printf(&script,
                "BUFFER a DATA_TYPE uint32 SIZE 1048576 FILL 1\nBUFFER b DATA_TYPE uint32 SIZE 1048576 FILL 2\n%s",
                commands);
    feedings = 0;
    bench->platform.keep_alive = count_feeding;
    bench_run(bench, text_string(&script), NULL);
    return feedings;
}

static void work_on_large_buffers_feeds_the_watchdog(void **state)
{
    const uint32_t steps = 64; /* of 64 KiB, in each buffer */
    const uint32_t filling = feedings_during(*state, "");
    assert_true(filling >= 2 * steps);
    assert_true(feedings_during(*state, "COPY a TO b\nEXPECT a EQ_BUFFER b\n") >= filling + 2 * steps);
    assert_true(feedings_during(*state, "EXPECT a EQ_BUFFER b\n") >= filling + steps);
    assert_true(feedings_during(*state, "EXPECT a RMSE_BUFFER b TOLERANCE 9\n") >= filling + steps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(options_take_their_values_and_refuse_others),
        BENCH_TEST(tests_are_chosen_skipped_and_resumed),
        BENCH_TEST(an_interrupted_run_bails_out),
        BENCH_TEST(silicon_is_the_default_of_a_board_and_has_no_counts),
        BENCH_TEST(a_broken_board_never_slides_to_the_model),
        BENCH_TEST(a_board_runs_only_its_own_version),
        BENCH_TEST(differences_from_the_model_are_listed),
        BENCH_TEST(work_on_large_buffers_feeds_the_watchdog),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
