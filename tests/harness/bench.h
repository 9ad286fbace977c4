/* Makes tests from text and runs them on the host's model, keeping the report. */
#ifndef TESTS_HARNESS_BENCH_H
#define TESTS_HARNESS_BENCH_H

#include "harness/run/harness.h"
#include "host_tools/formats/shader.h"
#include "tests/unit.h"

struct bench {
    struct arena *arena; /* the test's own memory */
    struct arena *heap;  /* the harness's */
    struct shader_builder builder;
    struct platform platform;
    struct harness harness;
    struct text report;
    struct error error;
};

int bench_set_up(void **state);
int bench_tear_down(void **state);

#define BENCH_TEST(function) cmocka_unit_test_setup_teardown(function, bench_set_up, bench_tear_down)

/* The text is a job if it starts with "job", else a script without its first line. Its file is called `t`. */
bool bench_parse(struct bench *bench, const char *text, struct test *test);
struct test bench_test(struct bench *bench, const char *text);

/* `settings` is NULL, or NAME=VALUE words with spaces between them. */
struct test_blob bench_pack(struct bench *bench, const struct test *tests, uint32_t count, const char *settings);

/* Each gives the report. */
const char *bench_run_suite(struct bench *bench, struct test_blob suite);
const char *bench_run(struct bench *bench, const char *text, const char *settings);

uint32_t count_occurrences(const char *text, const char *part);

/* A script that adds 1 to each of 16 words, and a job that stores the word 7, without their expectations. */
extern const char increment_script[], store_job[];

#endif
