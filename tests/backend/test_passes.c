/* The switches for single passes. */
#include "tests/backend/kernels.h"
#include "tests/unit.h"

static const char body[] = "uint sum = 0; for (uint k = 0; k < 4; k++) sum += b[4 * i + k] * p.n; b[i] = sum;";

static void a_disabled_pass_leaves_its_work_undone(void **state)
{
    struct bench *bench = *state;
    const char *shader = shader_with(bench, "", body);
    const struct compiled plain = must_compile(bench, shader, (struct compile_options){ 0 });
    const struct compiled rolled =
        must_compile(bench, shader, (struct compile_options){ .disabled_passes = PASS_BIT(PASS_UNROLL) });
    const struct compiled scalar =
        must_compile(bench, shader, (struct compile_options){ .disabled_passes = PASS_BIT(PASS_VECTORS) });
    assert_int_equal(plain.kernel.statistics.loops, 0);
    assert_int_equal(rolled.kernel.statistics.loops, 1);
    assert_non_null(strstr(plain.assembly, "tmuau"));
    assert_null(strstr(scalar.assembly, "tmuau"));
}

static void every_pass_can_be_dumped(void **state)
{
    struct bench *bench = *state;
    for (enum pass_id pass = PASS_READ; pass < PASS_COUNT; pass++) {
        const char *name = pass_descriptions[pass].name;
        assert_int_equal(pass_named(name, strlen(name)), pass);
        if (pass == PASS_GUESTS)
            continue; /* it runs only for a workgroup that the GPU cannot hold */
        const struct compiled compiled =
            must_compile(bench, shader_with(bench, "", body), (struct compile_options){ .dump_after = pass });
        const char *heading = strstr(compiled.assembly, "# after ");
        assert_non_null(heading);
        assert_memory_equal(heading + strlen("# after "), name, strlen(name));
        assert_contains(heading, pass < PASS_SELECT ? "store" : "umul24");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_disabled_pass_leaves_its_work_undone),
        BENCH_TEST(every_pass_can_be_dumped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
