/* Jobs: their parser, their writer, and running them. */
#include "host_tools/formats/job/job.h"
#include "tests/harness/bench.h"

static const char *joined(struct bench *bench, const char *first, const char *second)
{
    struct text text = { .arena = bench->arena };
    text_printf(&text, "%s%s", first, second);
    return text_string(&text);
}

#define HEAD "job 1\nv3d 42\nregion 0x1000 0x1000 code\n"

static void bad_jobs_get_their_line_and_cause(void **state)
{
    static const char *const cases[][2] = {
        { "job 2\n", "t:1: the job has format 2" },
        { "job 1\nv3d 33\n", "t:2: wanted v3d 42 or 71" },
        { HEAD, "t:3: the job ends before any dispatch" },
        { HEAD "region 0x1800 0x1000 code", "t:4: a region is whole pages" },
        { HEAD "region 0xfffff000 0x2000 code", "t:4: a region is whole pages" },
        { HEAD "region 0x1000 0x2000 spill", "t:4: the region overlaps that at 0x1000" },
        { HEAD "region 0x2000 0x40000000 spill", "128 MiB" },
        { HEAD "region 0x2000 0x1000 stack", "found 'stack'" },
        { HEAD "data 0x1ffc 00000001 00000002", "t:4: no region holds the 8 bytes from 0x1ffc" },
        { HEAD "data 0x1000 1234", "wanted a word of 8 hexadecimal digits" },
        { HEAD "dispatch 0x1 0x2", "seven CFG words" },
        { HEAD "expect 0x1000 f32 -1 0 00000000", "wanted a tolerance" },
        { HEAD "expect 0x1000 exact 00000000\ndata 0x1000 00000001", "t:5: data must come before" },
        { HEAD "print 0x1000 0x40000001", "no region holds" },
        { HEAD "asm 0x1000\nnop ; nop\n", "t:4: the asm block has no line `end`" },
        { HEAD "asm 0x1000\nnop ; nop\nfrob\nend", "t:6:" },
    };
    struct bench *bench = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct test test;
        assert_false(bench_parse(bench, cases[i][0], &test));
        assert_contains(bench->error.message, cases[i][1]);
    }
}

static void jobs_expect_and_print(void **state)
{
    static const char *const cases[][2] = {
        { "expect 0x3000 exact 00000007 00000000", "\nok 1" },
        { "expect 0x3000 exact 00000007 00000001", "  buffer: \"out\"\n  index: 1\n  address: 0x3004\n"
                                                   "  wanted: 0x00000001\n  found: 0x00000000\n" },
        { "expect 0x3004 f32 0 0 80000000", "\nok 1" },
        { "expect 0x3004 f32 0.5 0.5 3f800000", "\nok 1" },
        { "expect 0x3004 f32 0.5 0.4 3f800000", "\nnot ok 1" },
        { "print 0x3000 2\nprint 0x3004 1 f32", "# 0x3000: 0x00000007 0x00000000\n# 0x3004: 0.0\nok 1" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(bench_run(*state, joined(*state, store_job, cases[i][0]), NULL), cases[i][1]);
    assert_contains(bench_run(*state, HEAD "data 0x1000 7fc00000\nexpect 0x1000 f32 1 1 7fc00000", NULL), "\nnot ok 1");
}

/* NULL if the writer refuses. */
static const char *written(struct bench *bench, const char *commands)
{
    const struct test test = bench_test(bench, joined(bench, increment_script, commands));
    struct kernel kernel;
    struct text job = { .arena = bench->arena };
    assert_true(
        test_compile(&test, 0, &(struct compile_options){ .version = QPU_V42 }, bench->arena, &kernel, &bench->error));
    return job_write(&test, &kernel, QPU_V42, JOB_AS_WORDS, &job, &bench->error) ? strstr(text_string(&job), "job 1")
                                                                                 : NULL;
}

static void written_jobs_expect_what_the_script_does(void **state)
{
    static const char *const cases[][2] = {
        { "REPEAT 3\nRUN p 1 1 1\nEND\nEXPECT b IDX 4 EQ 5 6", "\nok 1" },
        { "EXPECT b IDX 4 EQ 2 4", "\nnot ok 1" },
        { "EXPECT b IDX 4 EQ 9\nEXPECT b IDX 4 EQ 2", "\nnot ok 1" },
        { "EXPECT b IDX 4 EQ 2\nRUN p 1 1 1\nEXPECT b IDX 4 EQ 3", "\nok 1" },
        { "BUFFER c DATA_TYPE uint32 SIZE 16 SERIES_FROM 1 INC_BY 1\nEXPECT c EQ_BUFFER b", "\nok 1" },
        { "BUFFER c DATA_TYPE uint32 SIZE 16 FILL 1\nEXPECT b EQ_BUFFER c", "\nnot ok 1" },
        { "BUFFER c DATA_TYPE uint8 DATA 1 2 3 4 5 END\nEXPECT c IDX 0 EQ 1 2\nEXPECT c IDX 2 EQ 3 4 5", "\nok 1" },
        { "BUFFER c DATA_TYPE float DATA 1.05 END\nEXPECT c IDX 0 TOLERANCE 6% EQ 1.0", "\nok 1" },
        { "BUFFER c DATA_TYPE float DATA 1.05 END\nEXPECT c IDX 0 TOLERANCE 4% EQ 1.0", "\nnot ok 1" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *job = written(*state, cases[i][0]);
        assert_non_null(job);
        assert_contains(bench_run(*state, job, NULL), cases[i][1]);
    }
}

static void the_writer_names_what_a_job_cannot_hold(void **state)
{
    static const char *const cases[][2] = {
        { "EXPECT b IDX 0 LT 9", "t:14: a job cannot hold an EXPECT with LT" },
        { "EXPECT b IDX 0 TOLERANCE 2 EQ 1", "TOLERANCE" },
        { "EXPECT b EQ_BUFFER b", "EQ_BUFFER" },
        { "EXPECT b RMSE_BUFFER b TOLERANCE 1", "RMSE_BUFFER" },
        { "COPY b TO b", "COPY" },
        { "BUFFER c DATA_TYPE uint8 SIZE 8 FILL 0\nEXPECT c IDX 0 EQ 0",
          "t:15: a job cannot hold an EXPECT that covers" },
        { "BUFFER c DATA_TYPE float DATA NaN END\nEXPECT c IDX 0 EQ NaN", "NaN" },
    };
    struct bench *bench = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(written(bench, cases[i][0]));
        assert_contains(bench->error.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(bad_jobs_get_their_line_and_cause),
        BENCH_TEST(jobs_expect_and_print),
        BENCH_TEST(written_jobs_expect_what_the_script_does),
        BENCH_TEST(the_writer_names_what_a_job_cannot_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
