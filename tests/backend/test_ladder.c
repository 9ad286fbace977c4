/* The strategy ladder (L1 to L4) and the switches (X1 to X5), on real kernels. */
#include "compiler/pipeline/strategy.h"
#include "qpu/encoding.h"
#include "tests/backend/kernels.h"

static const char *with_live_values(struct bench *bench, uint32_t count)
{
    return shader_with(bench, "", body_with_live_values(bench, count));
}

static struct kernel kernel_with(struct bench *bench, uint32_t live_values, struct compile_options options)
{
    return must_compile(bench, with_live_values(bench, live_values), options).kernel;
}

/* One letter an attempt: the first of its outcome. */
static const char *outcomes(struct bench *bench, const struct kernel *kernel)
{
    struct text text = { .arena = bench->arena };
    for (uint32_t i = 0; i < kernel->attempt_count; i++)
        text_append(&text, kernel->attempts[i].outcome, 1);
    return text_string(&text);
}

static void l1_a_kernel_that_fits_takes_the_first_row(void **state)
{
    for (enum ra_allocator allocator = RA_SSA; allocator <= RA_GRAPH; allocator++) {
        const struct kernel kernel = kernel_with(*state, 8, (struct compile_options){ .allocator = allocator });
        assert_string_equal(outcomes(*state, &kernel), "k");
        assert_int_equal(kernel.threads, 4);
    }
}

static void l1_each_row_keeps_the_changes_above_it_at_its_thread_count(void **state)
{
    (void)state;
    for (uint32_t row = 0; row < STRATEGY_COUNT; row++) {
        const struct strategy strategy = strategy_in_full(row);
        assert_int_equal(strategy.threads, row < 6 ? 4 : 2);
        assert_int_equal(strategy.may_spill, row >= 6);
        if (row == 0 || row == 6) {
            assert_int_equal(strategy.optimisations | strategy.planning, 0);
            continue;
        }
        const struct strategy above = strategy_in_full(row - 1);
        assert_int_equal(above.optimisations & ~strategy.optimisations, 0);
        assert_int_equal(above.planning & ~strategy.planning, 0);
        assert_true(above.optimisations != strategy.optimisations || above.planning != strategy.planning);
    }
}

static void l1_the_rows_turn_off_what_they_name(void **state)
{
    const char *shader = shader_with(*state, "layout(binding = 1) uniform U { uint x, y; } u;",
                                     "uint sum = u.y + b[i] * b[i + 16u] + u.x;\n"
                                     "for (uint k = 0u; k < 3u; k++) sum ^= sum >> 3;\n"
                                     "b[i] = sum;");
    struct compiled rows[6];
    for (uint32_t row = 0; row < COUNT_OF(rows); row++)
        rows[row] = must_compile(*state, shader, (struct compile_options){ .fixed_strategy = true, .strategy = row });
    assert_int_equal(rows[2].kernel.statistics.loops, 0);
    assert_int_equal(rows[3].kernel.statistics.loops, 1);
    assert_int_equal(count_occurrences(rows[3].assembly, " unifa,"), 1);
    assert_int_equal(count_occurrences(rows[4].assembly, " unifa,"), 2);
    assert_true(count_occurrences(rows[5].assembly, "thrsw") > count_occurrences(rows[4].assembly, "thrsw"));
}

static void l2_rows_that_would_change_nothing_are_skipped(void **state)
{
    const struct kernel kernel = kernel_with(*state, 80, (struct compile_options){ .allocator = RA_GRAPH });
    assert_int_equal(kernel.attempt_count, STRATEGY_COUNT);
    /* Its loop has no constant trip count, and it has no uniform buffer. */
    const uint32_t idle_rows[] = { 3, 4, 9 }, tried_rows[] = { 0, 6, 10, 12 };
    for (size_t i = 0; i < COUNT_OF(idle_rows); i++)
        assert_string_equal(kernel.attempts[idle_rows[i]].outcome, "skipped");
    for (size_t i = 0; i < COUNT_OF(tried_rows); i++)
        assert_string_not_equal(kernel.attempts[tried_rows[i]].outcome, "skipped");
}

static void l3_the_first_result_without_spills_wins(void **state)
{
    const struct kernel kernel = kernel_with(*state, 45, (struct compile_options){ .allocator = RA_GRAPH });
    assert_int_equal(kernel.attempt_count, 7);
    assert_string_equal(kernel.attempts[0].outcome, "did not fit");
    assert_string_equal(kernel.attempts[6].outcome, "kept");
    assert_int_equal(kernel.threads, 2);
    assert_int_equal(kernel.scratch_bytes, 0);
}

static void l3_l4_the_fewest_spills_win_and_every_attempt_is_reported(void **state)
{
    const struct kernel kernel = kernel_with(*state, 80, (struct compile_options){ .allocator = RA_GRAPH });
    const uint32_t kept = kernel.statistics.spills + kernel.statistics.fills;
    assert_true(kept > 0);
    assert_int_equal(count_occurrences(outcomes(*state, &kernel), "k"), 1);
    assert_true(count_occurrences(outcomes(*state, &kernel), "o") >= 2);
    for (uint32_t row = 0; row < kernel.attempt_count; row++) {
        const struct kernel_attempt *attempt = &kernel.attempts[row];
        assert_int_equal(attempt->row, row);
        if (attempt->outcome[0] == 'k')
            assert_int_equal(attempt->spills + attempt->fills, kept);
        else if (attempt->outcome[0] == 'o')
            assert_true(attempt->spills + attempt->fills >= kept);
    }
    const struct kernel fast = kernel_with(*state, 80, (struct compile_options){ .allocator = RA_GRAPH, .fast = true });
    assert_int_equal(fast.attempt_count, 7);
}

static void l4_ssa_does_not_try_what_the_pressure_rules_out(void **state)
{
    const struct kernel kernel = kernel_with(*state, 80, (struct compile_options){ 0 });
    assert_string_equal(outcomes(*state, &kernel), "sk");
}

static void l5_a_loop_that_would_wait_twice_as_often_gets_two_threads(void **state)
{
    struct bench *bench = *state;
    for (uint32_t loads = 4; loads <= 8; loads += 4) {
        struct text body = { .arena = bench->arena };
        text_printf(&body, "uint at = i;\nfor (uint k = 0u; k < p.n; k++)\nat = 0u");
        for (uint32_t load = 0; load < loads; load++)
            text_printf(&body, " + b[at + %uu]", 16 * load);
        text_printf(&body, ";\nb[i] = at;\n");
        const char *shader = shader_with(bench, "", text_string(&body));
        assert_int_equal(must_compile(bench, shader, (struct compile_options){ 0 }).kernel.threads, loads == 4 ? 4 : 2);
    }
}

static void x1_forced_spills_happen_at_four_threads(void **state)
{
    for (enum ra_allocator allocator = RA_SSA; allocator <= RA_GRAPH; allocator++) {
        const struct kernel kernel =
            kernel_with(*state, 8, (struct compile_options){ .allocator = allocator, .force_spills = 3 });
        assert_int_equal(kernel.threads, 4);
        assert_true(kernel.statistics.spills >= 3);
        assert_true(kernel.statistics.spill_bytes >= 64);
    }
}

static void x2_forbidden_spills_name_the_peak(void **state)
{
    struct bench *bench = *state;
    struct compiled compiled;
    assert_false(
        try_compile(bench, with_live_values(bench, 80), (struct compile_options){ .no_spills = true }, &compiled));
    assert_int_equal(bench->error.kind, ERROR_REGISTERS);
    assert_contains(bench->error.message, "the pressure peaks at 8");
    assert_contains(bench->error.message, " at line ");
}

static uint32_t file_registers_used(const struct kernel *kernel)
{
    uint32_t used = 0;
    for (uint32_t i = 0; i < kernel->code_count; i++) {
        struct qpu_instruction instruction;
        struct error error;
        assert_true(qpu_decode(kernel->version, kernel->code[i], &instruction, &error));
        for (uint32_t unit = 0; unit < QPU_ALUS && !instruction.is_branch; unit++)
            if (instruction.alus[unit].op != QPU_OP_NOP && !instruction.alus[unit].destination.magic)
                used = max_u32(used, instruction.alus[unit].destination.index + 1u);
        if ((instruction.signals & QPU_SIGNALS_WITH_DESTINATION) && !instruction.signal_destination.magic)
            used = max_u32(used, instruction.signal_destination.index + 1u);
    }
    return used;
}

static void x3_the_cap_holds_on_both_versions(void **state)
{
    const enum qpu_version versions[] = { QPU_V42, QPU_V71 };
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const struct kernel kernel =
            kernel_with(*state, 20, (struct compile_options){ .version = versions[i], .max_registers = 7 });
        assert_int_equal(file_registers_used(&kernel), 7);
        assert_true(kernel.statistics.spills > 0);
    }
}

static void x4_the_thread_count_is_fixed(void **state)
{
    const struct kernel two = kernel_with(*state, 8, (struct compile_options){ .threads = 2 });
    assert_int_equal(two.threads, 2);
    const struct kernel four = kernel_with(*state, 45, (struct compile_options){ .threads = 4 });
    assert_int_equal(four.threads, 4);
    assert_int_equal(file_registers_used(&four), 32);
    assert_true(four.statistics.spills > 0);
}

static void x5_the_strategy_is_fixed(void **state)
{
    struct bench *bench = *state;
    const struct kernel kernel =
        kernel_with(bench, 8, (struct compile_options){ .fixed_strategy = true, .strategy = 9 });
    assert_int_equal(kernel.attempt_count, 1);
    assert_int_equal(kernel.attempts[0].row, 9);
    assert_int_equal(kernel.threads, 2);
    struct compiled compiled;
    assert_false(
        try_compile(bench, with_live_values(bench, 45), (struct compile_options){ .fixed_strategy = true }, &compiled));
    assert_int_equal(bench->error.kind, ERROR_REGISTERS);
    assert_false(try_compile(bench, with_live_values(bench, 8),
                             (struct compile_options){ .fixed_strategy = true, .strategy = 13 }, &compiled));
    assert_contains(bench->error.message, "wanted 0 to 12");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(l1_a_kernel_that_fits_takes_the_first_row),
        BENCH_TEST(l1_each_row_keeps_the_changes_above_it_at_its_thread_count),
        BENCH_TEST(l1_the_rows_turn_off_what_they_name),
        BENCH_TEST(l2_rows_that_would_change_nothing_are_skipped),
        BENCH_TEST(l3_the_first_result_without_spills_wins),
        BENCH_TEST(l3_l4_the_fewest_spills_win_and_every_attempt_is_reported),
        BENCH_TEST(l4_ssa_does_not_try_what_the_pressure_rules_out),
        BENCH_TEST(l5_a_loop_that_would_wait_twice_as_often_gets_two_threads),
        BENCH_TEST(x1_forced_spills_happen_at_four_threads),
        BENCH_TEST(x2_forbidden_spills_name_the_peak),
        BENCH_TEST(x3_the_cap_holds_on_both_versions),
        BENCH_TEST(x4_the_thread_count_is_fixed),
        BENCH_TEST(x5_the_strategy_is_fixed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
