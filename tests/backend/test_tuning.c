/* The rewrites that only make code cheaper: each is made where it pays, and not where it would be wrong. That they keep
 * results is for the random kernels, which tests/random/miscompiles.txt holds to it. */
#include "tests/backend/kernels.h"
#include "tests/unit.h"

/* How often `word` stands in the program after `pass`, the first time that it runs. */
static uint32_t count_after(void **state, enum pass_id pass, const char *body, const char *word)
{
    const char *shader = shader_with(*state, "shared uint s[16];", body);
    char *listing = (char *)must_compile(*state, shader, (struct compile_options){ .dump_after = pass }).assembly;
    char *next = strstr(strstr(listing, "# after ") + 1, "# after ");
    next = next ? next : strstr(listing, " # 0");
    *next = '\0';
    return (uint32_t)count_occurrences(listing, word);
}

static struct kernel kernel_without(void **state, uint32_t passes, const char *body)
{
    const char *shader = shader_with(*state, "#extension GL_EXT_control_flow_attributes : enable", body);
    return must_compile(*state, shader, (struct compile_options){ .disabled_passes = passes }).kernel;
}

static void a_short_divergent_loop_does_two_rounds_for_each_branch(void **state)
{
    const char *body = "uint sum = 0u; for (uint k = i; k < p.n; k += 16u) sum += b[k]; b[i] = sum;";
    assert_int_equal(count_after(state, PASS_LOWER, body, "= load "), 1);
    assert_int_equal(count_after(state, PASS_DOUBLE, body, "= load "), 2);
    assert_int_equal(count_after(state, PASS_DOUBLE, body, "= ballot "), 1);
}

static void a_loop_marked_dont_unroll_is_not_doubled(void **state)
{
    const char *body = "uint sum = 0u; [[dont_unroll]] for (uint k = i; k < p.n; k += 16u) sum += b[k]; b[i] = sum;";
    assert_int_equal(kernel_without(state, 0, body).code_count,
                     kernel_without(state, PASS_BIT(PASS_DOUBLE), body).code_count);
}

static void the_mul_alu_takes_shifts_and_maxima_from_a_busy_add_alu(void **state)
{
    const char *shifting = "uint x = b[i]; for (uint k = 0u; k < 12u; k++) { x ^= x << 9; x ^= x >> 5; } b[i] = x;";
    assert_int_equal(count_after(state, PASS_SELECT, shifting, "shl "), 12);
    assert_in_range(count_after(state, PASS_BALANCE, shifting, "shl "), 0, 2);

    const char *sorting = "uint x = b[i], y = b[i + 16u];"
                          "for (uint k = 1u; k <= 12u; k++) { uint low = min(x, y); x = max(x, y) ^ k; y = low ^ 5u; }"
                          "b[i] = x ^ y;";
    assert_int_equal(count_after(state, PASS_SELECT, sorting, "umax "), 12);
    assert_in_range(count_after(state, PASS_BALANCE, sorting, "umax "), 0, 6);
}

static void a_word_that_may_be_partly_unset_keeps_its_shifts(void **state)
{
    const char *body = "s[i] = b[i]; barrier(); uint x = s[i ^ 1u];"
                       "for (uint k = 0u; k < 12u; k++) { x ^= x << 9; x ^= x >> 5; } b[i] = x;";
    assert_int_equal(count_after(state, PASS_BALANCE, body, "shl "), count_after(state, PASS_SELECT, body, "shl "));
}

static void small_whole_floats_are_added_as_integers(void **state)
{
    const char *bytes = "b[i] = floatBitsToUint((float(b[i] & 255u) - 128.0) + (float(b[i + 16u] & 255u) - 128.0));";
    assert_int_equal(count_after(state, PASS_MOVE, bytes, "= float_"), 0);
    assert_int_equal(count_after(state, PASS_MOVE, bytes, "_to_float "), 1);
}

static void a_sum_that_floats_would_round_stays_in_floats(void **state)
{
    const char *wide = "b[i] = floatBitsToUint(float(b[i] & 0xffffffu) + float(b[i + 16u] & 0xffffffu));";
    const char *scaled = "precise float x = float(b[i] & 255u) * 0.3 + float(b[i + 16u] & 255u) * 0.3;"
                         "b[i] = floatBitsToUint(x);";
    assert_int_equal(count_after(state, PASS_MOVE, wide, "= float_add "), 1);
    assert_int_equal(count_after(state, PASS_MOVE, scaled, "= float_add "), 1);
}

static void constant_factors_are_joined_unless_precise(void **state)
{
    const char *loose = "float x = float(b[i]) * 3.0 * float(b[i + 16u]) * 5.0; b[i] = floatBitsToUint(x);";
    const char *exact = "precise float x = float(b[i]) * 3.0 * float(b[i + 16u]) * 5.0; b[i] = floatBitsToUint(x);";
    assert_int_equal(count_after(state, PASS_MOVE, loose, "= float_multiply "), 2);
    assert_int_equal(count_after(state, PASS_MOVE, exact, "= float_multiply "), 3);
}

static void guards_share_a_subtraction_unless_their_sums_may_wrap(void **state)
{
    const char *bounded = "for (uint k = 0u; k < 8u; k++) if (i + 16u * k < p.n) b[i + 16u * k] = k;";
    const char *any = "uint j = b[i]; for (uint k = 0u; k < 8u; k++) if (j + 16u * k < p.n) b[i + 16u * k] = k;";
    assert_int_equal(count_after(state, PASS_MOVE, bounded, "= add "), 0);
    assert_int_equal(count_after(state, PASS_MOVE, any, "= add "), 7);
}

static void a_triangular_nest_is_unrolled_whole(void **state)
{
    const char *body = "uint x = b[i];"
                       "for (uint k = 0u; k < 6u; k++) for (uint j = 0u; j <= k; j++) x = x * x + b[i + 16u * j];"
                       "b[i] = x;";
    assert_int_equal(kernel_without(state, 0, body).statistics.loops, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_short_divergent_loop_does_two_rounds_for_each_branch),
        BENCH_TEST(a_loop_marked_dont_unroll_is_not_doubled),
        BENCH_TEST(the_mul_alu_takes_shifts_and_maxima_from_a_busy_add_alu),
        BENCH_TEST(a_word_that_may_be_partly_unset_keeps_its_shifts),
        BENCH_TEST(small_whole_floats_are_added_as_integers),
        BENCH_TEST(a_sum_that_floats_would_round_stays_in_floats),
        BENCH_TEST(constant_factors_are_joined_unless_precise),
        BENCH_TEST(guards_share_a_subtraction_unless_their_sums_may_wrap),
        BENCH_TEST(a_triangular_nest_is_unrolled_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
