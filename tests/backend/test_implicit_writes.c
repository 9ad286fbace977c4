/* C4 on V3D 7.1: ldunif writes rf0. The linker sends the compiler's calls of ra/ through here, so that the allocator
 * can be kept from knowing it. */
#include "ra/ra.h"
#include "tests/backend/kernels.h"

static bool hide_constraint, skip_checker;

__typeof__(ra_allocate) __real_ra_allocate, __wrap_ra_allocate;
__typeof__(ra_check) __real_ra_check, __wrap_ra_check;

bool __wrap_ra_allocate(const struct ra_target *target, const struct ra_program *program,
                        const struct ra_options *options, struct arena *arena, struct ra_result *result,
                        struct error *error)
{
    struct ra_target told = *target;
    struct ra_set *sets = arena_copy(arena, target->sets, target->set_count, sizeof *sets);
    for (uint32_t i = 0; i < target->set_count && hide_constraint; i++) {
        /* Sets for operands have the other file registers, and sets of clobbers do not. */
        if (ra_set_has(sets[i], 2))
            ra_set_add(&sets[i], 0);
        else
            ra_set_remove(&sets[i], 0);
        told.spill_clobbers = told.avoided = (struct ra_set){ { 0 } };
    }
    told.sets = sets;
    return __real_ra_allocate(&told, program, options, arena, result, error);
}

bool __wrap_ra_check(const struct ra_target *target, const struct ra_program *program,
                     const struct ra_program *allocated, struct arena *scratch, struct error *error)
{
    return skip_checker || __real_ra_check(target, program, allocated, scratch, error);
}

/* Twelve words, all 1 at first, each adding its neighbour XOR a large constant, once. */
static const char *run_chain(struct bench *bench)
{
    enum {
        WORDS = 12
    };
    struct text script = { .arena = bench->arena };
    text_printf(&script,
                "SHADER compute s GLSL\n%sEND\n"
                "BUFFER b DATA_TYPE uint32 SIZE %u FILL 1\n"
                "BUFFER p DATA_TYPE uint32 DATA 0 1 END\n"
                "PIPELINE compute chain\n"
                "  ATTACH s\n"
                "  BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\n"
                "  BIND BUFFER p AS push_constant\n"
                "END\n"
                "RUN chain 1 1 1\n",
                shader_with(bench, "", body_with_live_values(bench, WORDS)), 16 * WORDS);
    for (uint32_t k = 0; k < WORDS; k++)
        text_printf(&script, "EXPECT b IDX %u EQ %u\n", 64 * k,
                    1 + ((k + 1 < WORDS ? 1 : 1 + (1 ^ 0x1000)) ^ (0x1000 + k)));
    return bench_run(bench, text_string(&script), "v3d=71 max-regs=12");
}

static void with_the_constraint_the_kernel_is_right(void **state)
{
    hide_constraint = skip_checker = false;
    assert_contains(run_chain(*state), "\nok 1");
}

static void without_it_the_checker_objects(void **state)
{
    hide_constraint = true;
    skip_checker = false;
    const char *report = run_chain(*state);
    assert_contains(report, "\nnot ok 1");
    assert_contains(report, "checking the allocation");
}

static void without_it_and_the_checker_the_kernel_fails_on_the_model(void **state)
{
    hide_constraint = skip_checker = true;
    const char *report = run_chain(*state);
    assert_contains(report, "\nnot ok 1");
    assert_contains(report, "MESA_SHADER_COMPUTE");            /* so it compiled */
    assert_contains(report, "buffer b, index 0: wanted 4098"); /* the value that rf0 held is lost */
}

static void rf0_still_holds_values_where_no_uniform_is_loaded(void **state)
{
    hide_constraint = skip_checker = false;
    /* The values need all of rf0 to rf4 in the middle, where every constant is a small immediate. */
    const char *shader = shader_with(*state, "",
                                     "uint x = b[i], y = x >> 1, z = x >> 2, w = x >> 3;\n"
                                     "b[i] = min(min(x, y) ^ z, w) * max(max(x, y) ^ z, w);");
    const struct compile_options options = { .version = QPU_V71, .max_registers = 5, .no_spills = true };
    const char *assembly = must_compile(*state, shader, options).assembly;
    assert_true(strstr(assembly, "shr rf0,") || strstr(assembly, "umin rf0,") || strstr(assembly, "umax rf0,") ||
                strstr(assembly, "xor rf0,"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(with_the_constraint_the_kernel_is_right),
        BENCH_TEST(without_it_the_checker_objects),
        BENCH_TEST(without_it_and_the_checker_the_kernel_fails_on_the_model),
        BENCH_TEST(rf0_still_holds_values_where_no_uniform_is_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
