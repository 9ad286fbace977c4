/* Every comparator passes what it should and fails what it should, on scripts that need no kernel. */
#include "tests/harness/bench.h"

#include <math.h>

static void comparators_decide(void **state)
{
    static const struct {
        const char *type, *found, *expectation;
        bool passes;
    } cases[] = {
        { "int32", "-5", "EQ -5", true },
        { "int32", "-5", "EQ 5", false },
        { "int32", "-5", "NE 5", true },
        { "int32", "1 2", "NE 0 2", false },
        { "int32", "-5", "LT 0", true },
        { "uint32", "-5", "LT 0", false },
        { "int8", "3", "LT 3", false },
        { "int8", "3", "LE 3", true },
        { "int8", "4", "LE 3", false },
        { "int16", "3", "GT -3", true },
        { "int16", "3", "GT 3", false },
        { "uint16", "3", "GE 3", true },
        { "uint16", "2", "GE 3", false },
        { "uint64", "9007199254740993", "EQ 9007199254740992", false },
        { "int32", "-2", "TOLERANCE 3 EQ 1", true },
        { "int32", "-3", "TOLERANCE 3 EQ 1", false },
        { "int32", "109", "TOLERANCE 10% EQ 100", true },
        { "int32", "111", "TOLERANCE 10% EQ 100", false },
        { "float", "0.1", "EQ 0.1", true },
        { "float", "1.0000001", "EQ 1.0", false },
        { "float", "-0.0", "EQ 0", true },
        { "float", "NaN", "EQ NaN", true },
        { "float", "NaN", "TOLERANCE 100 EQ 1.0", false },
        { "float", "1.0", "EQ NaN", false },
        { "float", "NaN", "NE 1.0", true },
        { "float", "NaN", "LT 1.0", false },
        { "float", "1.0", "TOLERANCE 1% EQ 1.0e99", false },
        { "float", "-1.05", "TOLERANCE 6% EQ -1.0", true },
        { "float", "-1.05", "TOLERANCE 0.04 EQ -1.0", false },
        { "float", "-1.5", "LT -1.0", true },
        { "float16", "0.1", "EQ 0.1", true },
        { "float16", "0.7", "EQ 0.7", true },
        { "float16", "0.7", "GE 0.7", true },
        { "float16", "0.6997", "EQ 0.7", false },
        { "float16", "1.001", "EQ 1.0", false },
        { "double", "1.000000001", "EQ 1.0", true },
        { "double", "1.0000001", "EQ 1.0", false },
    };
    struct bench *bench = *state;
    struct test tests[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text script = { .arena = bench->arena };
        text_printf(&script, "BUFFER b DATA_TYPE %s DATA %s END\nEXPECT b IDX 0 %s", cases[i].type, cases[i].found,
                    cases[i].expectation);
        tests[i] = bench_test(bench, text_string(&script));
    }
    const char *report = bench_run_suite(bench, bench_pack(bench, tests, COUNT_OF(cases), NULL));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text line = { .arena = bench->arena };
        text_printf(&line, "\n%sok %zu - t\n", cases[i].passes ? "" : "not ", i + 1);
        if (!strstr(report, text_string(&line)))
            fail_msg("%s %s %s went the wrong way", cases[i].type, cases[i].found, cases[i].expectation);
    }
}

static void a_mismatch_shows_buffer_index_wanted_and_found(void **state)
{
    const char *report = bench_run(*state,
                                   "BUFFER v DATA_TYPE vec3<float> DATA 0 1 2 3 4.25 5 END\n"
                                   "EXPECT v IDX 0 EQ 0 1 2\nEXPECT v IDX 16 EQ 3 0.1 6\n",
                                   NULL);
    assert_contains(report,
                    "  message: \"t:4: buffer v, index 4: wanted 0.1, found 4.25\"\n  buffer: \"v\"\n  index: 4\n"
                    "  byte_offset: 20\n  wanted: 0.1\n  found: 4.25\n  mismatches: 2\n");
}

#define PAIR "BUFFER a DATA_TYPE float DATA 1 2 3 0.0 END\nBUFFER b DATA_TYPE float DATA 1 2 5 -0.0 END\n"

static void buffers_compare_and_copy(void **state)
{
    assert_contains(bench_run(*state, PAIR "EXPECT a EQ_BUFFER b", NULL),
                    "index 2: wanted 5.0 as in buffer b, found 3.0");
    assert_contains(bench_run(*state, PAIR "EXPECT a EQ_BUFFER b", NULL), "mismatches: 2");
    assert_contains(bench_run(*state, PAIR "EXPECT a RMSE_BUFFER b TOLERANCE 1.0", NULL), "\nok 1");
    assert_contains(bench_run(*state, PAIR "EXPECT a RMSE_BUFFER b TOLERANCE 0.99", NULL), "square error of 1, above");
    assert_contains(bench_run(*state, PAIR "COPY b TO a\nEXPECT a EQ_BUFFER b\nEXPECT a IDX 8 EQ 5", NULL), "\nok 1");
    assert_contains(bench_run(*state, PAIR "REPEAT 3\nEXPECT a IDX 8 EQ 3\nCOPY b TO a\nEND", NULL),
                    "t:5: round 2 of 3: ");
}

static void halves_round_to_nearest_even_and_read_back(void **state)
{
    (void)state;
    const struct scalar half = { SCALAR_FLOAT, 2, 0 };
    for (uint32_t bits = 0; bits < 0x7c00; bits++) {
        const double value = scalar_value(half, bits), next = bits == 0x7bff ? 65536 : scalar_value(half, bits + 1);
        assert_int_equal(scalar_float_bits(2, -value), bits | 0x8000);
        assert_int_equal(scalar_float_bits(2, (value + next) / 2), bits + bits % 2);
        assert_int_equal(scalar_float_bits(2, nextafter((value + next) / 2, 0)), bits);
    }
    assert_true(scalar_value(half, 0x3555) == 0.333251953125);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(comparators_decide),
        BENCH_TEST(a_mismatch_shows_buffer_index_wanted_and_found),
        BENCH_TEST(buffers_compare_and_copy),
        cmocka_unit_test(halves_round_to_nearest_even_and_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
