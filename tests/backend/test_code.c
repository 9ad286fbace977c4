/* The shape of the code (P1 to P5). That it computes the right thing is for the kernels and the random tests. */
#include "compiler/emit/emit.h"
#include "tests/backend/kernels.h"

static const struct compile_options v42 = { .version = QPU_V42 }, v71 = { .version = QPU_V71 };

static struct compiled code_for(void **state, const char *declarations, const char *body,
                                struct compile_options options)
{
    return must_compile(*state, shader_with(*state, declarations, body), options);
}

static uint32_t count_constant(const struct kernel *kernel, uint32_t bits)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < kernel->uniform_count; i++)
        count += kernel->uniforms[i].kind == UNIFORM_CONSTANT && kernel->uniforms[i].addend == bits;
    return count;
}

static void p1_copies_dead_code_and_constants_leave_no_trace(void **state)
{
    const struct compiled plain = code_for(state, "", "b[i] = i ^ 6u;", v42);
    const struct compiled padded =
        code_for(state, "", "uint j = i, k = j, two = 2u, dead = k * k; b[j] = k ^ (two * 3u);", v42);
    assert_string_equal(padded.assembly, plain.assembly);
}

static void p1_small_constants_are_immediates(void **state)
{
    const struct compiled code = code_for(state, "", "b[i] = (i ^ 6u) << 27;", v42);
    assert_int_equal(count_constant(&code.kernel, 27), 0);
    assert_contains(code.assembly, ", -5");
}

static void p1_one_flag_write_serves_all_users_of_a_condition(void **state)
{
    const struct compiled code =
        code_for(state, "", "if (i < p.n) { b[i] = 1u; b[i + 16u] = 2u; b[i + 32u] = i; }", v42);
    assert_int_equal(count_occurrences(code.assembly, ".push"), 1);
    assert_int_equal(count_occurrences(code.assembly, ".ifa tmua"), 3);
    assert_int_equal(count_occurrences(code.assembly, "vfl"), 0);
    assert_int_equal(count_occurrences(code.assembly, "bu."), 0);
}

static void p1_a_carry_comes_from_the_addition(void **state)
{
    const struct compiled code =
        code_for(state, "", "uint carry; b[i] = uaddCarry(b[i], b[i + 16u], carry); b[i + 32u] += carry;", v71);
    assert_int_equal(count_occurrences(code.assembly, "add.pushc"), 1);
    assert_int_equal(count_occurrences(code.assembly, ".push"), 1);
}

static void p2_a_uniform_that_is_still_loaded_is_not_loaded_again(void **state)
{
    const struct compiled code = code_for(
        state, "", "uint x = b[i]; x = (x ^ 0x12345u) * x; x = min(x, 0x12345u) * x; b[i] = x & 0x12345u;", v42);
    assert_int_equal(count_constant(&code.kernel, 0x12345), 1);
}

static void p3_one_address_serves_a_run_of_uniform_loads(void **state)
{
    const struct compiled code = code_for(state, "layout(binding = 1) uniform U { uint w, x, y, z, s, t; } u;",
                                          "b[i] = (((((i ^ u.z) + u.x) ^ u.w) + u.y) ^ u.s) + u.t;", v42);
    assert_int_equal(count_occurrences(code.assembly, " unifa,"), 1);
    assert_int_equal(count_occurrences(code.assembly, "ldunifarf"), 6);
    assert_int_equal(count_occurrences(code.assembly, "ldtmu"), 0);
}

static void p3_memory_that_may_change_never_goes_through_the_stream(void **state)
{
    assert_int_equal(count_occurrences(code_for(state, "", "b[i + 1u] = b[0];", v42).assembly, "unifa"), 0);
}

static void p4_an_array_is_in_scratch_only_if_its_index_varies(void **state)
{
    const char *fill = "uint a[24]; for (uint k = 0u; k < 24u; k++) a[k] = b[i + 16u * k];";
    struct text body = { .arena = ((struct bench *)*state)->arena };
    text_printf(&body, "%s b[i] = a[3] + a[20];", fill);
    assert_int_equal(code_for(state, "", text_string(&body), v42).kernel.scratch_bytes, 0);
    text_printf(&body, "a[b[i]] = 1u; b[i] = a[b[i + 1u]];");
    const struct kernel kernel = code_for(state, "", text_string(&body), v42).kernel;
    assert_int_equal(kernel.scratch_bytes, 24 * 64);
    assert_int_equal(kernel.statistics.array_bytes, 24 * 64);
}

static void p4_a_vector_never_crosses_16_bytes_where_it_would_wrap(void **state)
{
    const char *body = "b[i] = b[4u * i + 2u] ^ b[4u * i + 3u] ^ b[4u * i + 4u] ^ b[4u * i + 5u];";
    const struct kernel wrapping = code_for(state, "", body, v42).kernel,
                        straight = code_for(state, "", body, v71).kernel;
    assert_int_equal(count_constant(&wrapping, 0xfffffffa), 2);
    assert_int_equal(count_constant(&straight, 0xfffffffc), 1);
}

static void p5_the_kernel_has_what_a_driver_needs(void **state)
{
    const struct kernel idle = code_for(state, "", "", v42).kernel;
    assert_true(idle.single_segment);
    assert_false(idle.uses_barrier || idle.uses_subgroups);
    assert_int_equal(idle.code_count, 3);

    const struct kernel kernel =
        code_for(state, "shared uint s[17];", "s[i] = p.n; barrier(); b[i] = s[gl_SubgroupInvocationID ^ 1u];", v42)
            .kernel;
    assert_false(kernel.single_segment || kernel.packs_workgroups);
    assert_true(kernel.uses_barrier && kernel.uses_subgroups);
    assert_int_equal(kernel.shared_bytes, 80);
    assert_int_equal(kernel.workgroup_size[0], 16);
    assert_int_equal(kernel.push_bytes, 8);
    assert_int_equal(kernel.descriptor_count, 1);
}

static void only_a_uniform_condition_or_a_long_arm_gets_a_branch(void **state)
{
    const char *arm = "{ for (uint k = 0u; k < 12u; k++) x = x * x ^ k; b[i] = x; }";
    struct text uniform = { .arena = ((struct bench *)*state)->arena }, varying = uniform;
    text_printf(&uniform, "uint x = i; if (p.m < p.n) %s", arm);
    text_printf(&varying, "uint x = i; if (i < p.n) %s", arm);
    const char *branched = code_for(state, "", text_string(&uniform), v42).assembly;
    const char *masked = code_for(state, "", text_string(&varying), v42).assembly;
    assert_int_equal(count_occurrences(branched, "bu.all"), 1);
    assert_int_equal(count_occurrences(branched, ".if"), 0);
    assert_int_equal(count_occurrences(masked, "bu.all"), 1);
    assert_int_equal(count_occurrences(masked, ".ifa tmua"), 1);
}

/* Each product and sum reads three file registers between them, which V3D 4.2 can pair only through accumulators. */
static void products_and_sums_pair_on_both_versions(void **state)
{
    const char *shader = shader_with(*state, "layout(binding = 1) buffer F { vec4 f[]; };",
                                     "mat4 sum = mat4(0.0);\n"
                                     "for (uint k = 0u; k < p.n; k++) sum += outerProduct(f[i + k], f[i + k + 64u]);\n"
                                     "f[i] = sum[0] * sum[1] * sum[2] * sum[3];");
    const struct compile_options versions[] = { v42, v71 };
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        uint32_t pairs = 0;
        for (const char *line = must_compile(*state, shader, versions[i]).assembly; *line;
             line = strchr(line, '\n') + 1)
            pairs += !strncmp(line, "fadd", 4) && !strncmp(strchr(line, ';'), "; fmul", 6);
        assert_in_range(pairs, 11, 16);
    }
}

/* What a phi that takes any value leaves on one of its paths: a read of an accumulator that nothing wrote. */
static void an_accumulator_is_never_read_straight_after_a_barrier(void **state)
{
    struct bench *bench = *state;
    struct vir_instruction instructions[] = {
        { .kind = VIR_BARRIER },
        { .op = QPU_OP_MOV,
          .result_count = 1,
          .registers = { 5 },
          .operands = { { VIR_REGISTER, 0, QPU_REGISTER_R0 + 2 } } },
    };
    struct vir_block block = { .instructions = { instructions, COUNT_OF(instructions), COUNT_OF(instructions) } };
    struct vir_program program = { .target = target_for(QPU_V42), .arena = bench->arena, .blocks = { &block, 1, 1 } };
    struct kernel kernel = { 0 };
    assert_true(emit_kernel(&program, &(struct emit_options){ .threads = 2 }, bench->arena, &kernel, &bench->error));
    if (!emit_validate_kernel(&kernel, &program, bench->arena, &bench->error))
        fail_msg("%s", bench->error.message);
}

static void the_first_load_switches_threads_however_early_it_is_launched(void **state)
{
    const char *body =
        "uint x = i; for (uint k = 0u; k < 16u; k++) { x = x * x ^ k; x = x * x + 3u; } b[i] = x ^ b[0];";
    const char *assembly = code_for(state, "", body, v71).assembly;
    assert_true(strstr(assembly, "thrsw") < strstr(assembly, "ldtmu"));
}

/* `inner` is given up across the peak, and so is `outer`, from which it is made in the same loop. */
static void a_recomputed_value_may_rest_on_another(void **state)
{
    struct bench *bench = *state;
    for (uint32_t loads = 10; loads < 30; loads++) {
        struct text body = { .arena = bench->arena };
        text_printf(&body, "uint first = b[i], outer = first ^ 0x55u, sum = b[outer];\n"
                           "for (uint k = 0u; k < p.n; k++) {\n"
                           "uint inner = outer | k; sum += b[inner];\n");
        for (uint32_t k = 0; k < loads; k++)
            text_printf(&body, "uint v%u = b[sum + %uu];\n", k, 16 * k);
        for (uint32_t k = 0; k < loads; k++)
            text_printf(&body, "b[sum + %uu] = v%u;\n", 16 * k + 1, k);
        text_printf(&body, "b[sum] = inner; b[sum + 2u] = inner; b[sum + 4u] = inner; }\nb[first] = sum;");
        const struct compile_options capped = { .version = QPU_V71, .max_registers = 20 };
        assert_int_equal(code_for(state, "", text_string(&body), capped).kernel.threads, 4);
    }
}

static void uniforms_that_take_turns_are_each_loaded_once(void **state)
{
    const char *body = "for (uint k = 0u; k < 4u; k++) i = (i ^ 0x1234u) + 0x5678u; b[0] = i;";
    for (uint32_t version = 0; version < 2; version++) {
        const char *assembly = code_for(state, "", body, version ? v71 : v42).assembly;
        assert_non_null(strstr(assembly, "0x1234"));
        assert_null(strstr(strstr(assembly, "0x1234") + 1, "0x1234"));
    }
}

static void a_clamp_or_a_half_word_is_one_move_where_the_gpu_has_that(void **state)
{
    const char *body = "b[i] = floatBitsToUint(clamp(uintBitsToFloat(b[i]), 0.0, 1.0)) ^ (b[i + 16u] >> 16);";
    const char *assembly = code_for(state, "", body, v71).assembly;
    assert_true(strstr(assembly, ".sat") && strstr(assembly, ".uh") && !strstr(assembly, "fmin"));
    assembly = code_for(state, "", body, v42).assembly;
    assert_true(!strstr(assembly, ".sat") && strstr(assembly, "fmin"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(p1_copies_dead_code_and_constants_leave_no_trace),
        BENCH_TEST(p1_small_constants_are_immediates),
        BENCH_TEST(p1_one_flag_write_serves_all_users_of_a_condition),
        BENCH_TEST(p1_a_carry_comes_from_the_addition),
        BENCH_TEST(p2_a_uniform_that_is_still_loaded_is_not_loaded_again),
        BENCH_TEST(p3_one_address_serves_a_run_of_uniform_loads),
        BENCH_TEST(p3_memory_that_may_change_never_goes_through_the_stream),
        BENCH_TEST(p4_an_array_is_in_scratch_only_if_its_index_varies),
        BENCH_TEST(p4_a_vector_never_crosses_16_bytes_where_it_would_wrap),
        BENCH_TEST(p5_the_kernel_has_what_a_driver_needs),
        BENCH_TEST(only_a_uniform_condition_or_a_long_arm_gets_a_branch),
        BENCH_TEST(products_and_sums_pair_on_both_versions),
        BENCH_TEST(an_accumulator_is_never_read_straight_after_a_barrier),
        BENCH_TEST(the_first_load_switches_threads_however_early_it_is_launched),
        BENCH_TEST(a_recomputed_value_may_rest_on_another),
        BENCH_TEST(uniforms_that_take_turns_are_each_loaded_once),
        BENCH_TEST(a_clamp_or_a_half_word_is_one_move_where_the_gpu_has_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
