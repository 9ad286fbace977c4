/* Running out of memory is an error like any other, and many tests leave no trace on the heap. */
#include "host_tools/formats/load.h"
#include "tests/harness/bench.h"

#include <malloc.h>

static void each_allocation_of_a_run_may_fail(void **state)
{
    struct bench *bench = *state;
    const struct test tests[] = { bench_test(bench, increment_script), bench_test(bench, increment_script) };
    const struct test_blob suite = bench_pack(bench, tests, COUNT_OF(tests), "spec=1=2 dump-buffer=b");
    uint32_t failures = 0;
    for (size_t count = 1;; count++) {
        arena_fail_after(bench->heap, count);
        const char *report = bench_run_suite(bench, suite);
        if (strstr(report, "\nnot ok 2"))
            break;
        assert_contains(report, "out of memory");
        failures += strstr(report, "\nnot ok 1") != NULL;
        if (!strstr(report, "not ok 1 - suite"))
            assert_contains(report, "# b[8]: 9 10 11 12 13 14 15 16\nok 2 - t");
    }
    assert_true(failures > 50);
}

struct loading {
    const char *path;
    struct shader_builder builder;
    test_list tests;
};

static bool load(void *context, struct error *error)
{
    (void)error;
    struct loading *loading = context;
    load_tests(loading->path, &loading->builder, &loading->tests);
    return true;
}

static void each_allocation_of_a_load_may_fail(void **state)
{
    static const char *const paths[] = { SOURCE_DIR "/tests/cli/files/everything.amber",
                                         SOURCE_DIR "/tests/cli/files/endless.job",
                                         SOURCE_DIR "/tests/cli/files/version_1.suite" };
    struct bench *bench = *state;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        size_t count = 0;
        for (bool whole = false; !whole;) {
            struct loading loading = { .path = paths[i], .builder.arena = arena_child(bench->heap) };
            arena_fail_after(bench->heap, ++count);
            whole = arena_guard(bench->heap, load, &loading, &bench->error);
            for (uint32_t test = 0; test < loading.tests.count; test++) {
                if (loading.tests.items[test].problem_kind != ERROR_NONE) {
                    assert_contains(loading.tests.items[test].problem, "out of memory");
                    whole = false;
                }
            }
            arena_destroy(loading.builder.arena);
        }
        arena_fail_after(bench->heap, 0);
        assert_true(count > 10);
    }
}

struct watch {
    struct bench *bench;
    uint32_t passed;
    size_t arena_bytes[2], malloc_bytes[2]; /* before the tenth test, and before the last */
};

static void watch_line(void *context, const char *line)
{
    struct watch *watch = context;
    watch->passed += !strncmp(line, "ok ", 3);
    if (!strncmp(line, "# running", 9) && (watch->passed == 9 || watch->passed == 999)) {
        watch->arena_bytes[watch->passed == 999] = arena_bytes(watch->bench->heap);
        watch->malloc_bytes[watch->passed == 999] = mallinfo2().uordblks;
    }
}

static void a_thousand_tests_leave_the_heap_as_it_was(void **state)
{
    struct bench *bench = *state;
    const struct test kinds[] = { bench_test(bench, increment_script), bench_test(bench, store_job) };
    struct test *tests = ARENA_ARRAY(bench->arena, struct test, 1000);
    for (uint32_t i = 0; i < 1000; i++)
        tests[i] = kinds[i % 2];
    const struct test_blob suite = bench_pack(bench, tests, 1000, NULL);
    struct watch watch = { .bench = bench };
    bench->platform.print_line = watch_line;
    bench->platform.context = &watch;
    assert_true(harness_run(&bench->harness, suite.bytes, suite.size, NULL));
    assert_int_equal(watch.passed, 1000);
    assert_int_equal(watch.arena_bytes[0], watch.arena_bytes[1]);
    assert_int_equal(watch.malloc_bytes[0], watch.malloc_bytes[1]);
    assert_int_equal(arena_bytes(bench->heap), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(each_allocation_of_a_run_may_fail),
        BENCH_TEST(each_allocation_of_a_load_may_fail),
        BENCH_TEST(a_thousand_tests_leave_the_heap_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
