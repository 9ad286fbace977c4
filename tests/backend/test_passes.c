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

static void repacking_shortens_a_chain_of_products(void **state)
{
    struct bench *bench = *state;
    const char *shader = shader_with(bench, "",
                                     "vec4 x = vec4(b[i], b[i + 16u], b[i + 32u], b[i + 48u]);"
                                     "for (uint k = 0u; k < p.n; k++) x = x * x.yzwx + x.zwxy * x.wxyz + x * 0.3;"
                                     "b[i] = uint(x.x + x.y + x.z + x.w);");
    const struct compiled plain = must_compile(bench, shader, (struct compile_options){ 0 });
    const struct compiled in_order =
        must_compile(bench, shader, (struct compile_options){ .disabled_passes = PASS_BIT(PASS_REPACK) });
    assert_true(plain.kernel.code_count < in_order.kernel.code_count);
}

static void independent_strands_are_ordered_one_by_one(void **state)
{
    struct bench *bench = *state;
    struct text text = { .arena = bench->arena };
    text_printf(&text, "uvec4 v[20];\n");
    for (uint32_t k = 0; k < 20; k++)
        text_printf(&text, "v[%u] = uvec4(b[i + %uu]) * uvec4(3, 5, 7, 9);\n", k, 16 * k);
    for (uint32_t k = 0; k < 100; k++)
        text_printf(&text, "v[%u] += v[%u] ^ v[%u];\n", k % 20, (k + 19) % 20, (k + 7) % 20);
    text_printf(&text, "b[i] = v[19].x ^ v[19].y ^ v[19].z ^ v[19].w;\n");
    const char *shader = shader_with(bench, "", text_string(&text));
    const struct compile_options unordered = { .disabled_passes = PASS_BIT(PASS_ORDER) };
    assert_int_equal(must_compile(bench, shader, (struct compile_options){ 0 }).kernel.statistics.spills, 0);
    assert_int_not_equal(must_compile(bench, shader, unordered).kernel.statistics.spills, 0);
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
        BENCH_TEST(repacking_shortens_a_chain_of_products),
        BENCH_TEST(independent_strands_are_ordered_one_by_one),
        BENCH_TEST(every_pass_can_be_dumped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
