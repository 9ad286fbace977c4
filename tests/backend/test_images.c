/* The lookups that image operations become, against the words that docs/hardware/textures.md records of Mesa. That they
 * give the right texels is for kernels/images. */
#include "tests/backend/kernels.h"

#define FLOATS "layout(binding = 1) buffer F { vec4 f[]; };\n"
#define SAMPLED(type) FLOATS "layout(binding = 2) uniform " type " t;\n"
#define STORAGE(format, type) FLOATS "layout(binding = 2, " format ") uniform " type " t;\n"

static struct compiled code_for(void **state, const char *declarations, const char *body,
                                struct compile_options options)
{
    return must_compile(*state, shader_with(*state, declarations, body), options);
}

static uint32_t count_uniform(const struct kernel *kernel, enum kernel_uniform_kind kind, uint32_t addend)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < kernel->uniform_count; i++)
        count += kernel->uniforms[i].kind == kind && kernel->uniforms[i].addend == addend;
    return count;
}

static void each_operation_has_mesas_registers_and_config_words(void **state)
{
    static const struct {
        const char *declarations, *body, *registers[4];
        uint32_t mask, third_word;
    } cases[] = {
        { SAMPLED("sampler2D"),
          "f[i] = textureLodOffset(t, f[i].xy, f[i].z, ivec2(1, -2));",
          { "tmut,", "tmub,", "tmuslod," },
          15,
          0x00f0e100 },
        { SAMPLED("samplerCube"),
          "f[i] = textureLod(t, f[i].xyz, 1.0);",
          { "tmut,", "tmur,", "tmub,", "tmuscm," },
          15,
          0x00f00002 },
        { SAMPLED("sampler2D"), "f[i] = textureGather(t, f[i].xy, 2);", { "tmut,", "tmus," }, 15, 0x00f000c2 },
        { SAMPLED("sampler2D"),
          "f[i] = textureGatherOffset(t, f[i].xy, ivec2(p.m, p.n));",
          { "tmuoff,", "tmus," },
          15,
          0x00f00082 },
        { SAMPLED("sampler2DArrayShadow"),
          "f[i] = textureGather(t, f[i].xyz, 0.5);",
          { "tmui,", "tmudref,", "tmus," },
          15,
          0x00f00082 },
        { SAMPLED("sampler2DShadow"), "f[i].x = textureLod(t, f[i].xyz, 0.0);", { "tmudref,", "tmuslod," }, 1, 0 },
        { SAMPLED("sampler3D"), "f[i].x = texelFetch(t, ivec3(i), 1).b;", { "tmur,", "tmub,", "tmusf," }, 4, 0 },
        { STORAGE("rg16f", "imageCube"), "f[i] = imageLoad(t, ivec3(i));", { "tmut,", "tmui,", "tmusf," }, 3, 0 },
        { STORAGE("rgba8", "image1D"), "imageStore(t, int(i), f[i]);", { "tmusf," }, 0, 0 },
        { STORAGE("r32ui", "uimage2D"),
          "b[i] = imageAtomicCompSwap(t, ivec2(i), p.m, p.n);",
          { "tmusf," },
          1,
          0x00300000 },
        { STORAGE("r32ui", "uimageBuffer"), "b[i] = imageAtomicAdd(t, int(i), 1u);", { "tmusf," }, 1, 0x00800000 },
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const struct compile_options options = { .version = i % 2 ? QPU_V71 : QPU_V42 };
        const struct compiled compiled = code_for(state, cases[i / 2].declarations, cases[i / 2].body, options);
        for (size_t k = 0; k < COUNT_OF(cases->registers) && cases[i / 2].registers[k]; k++)
            assert_int_equal(count_occurrences(compiled.assembly, cases[i / 2].registers[k]), 1);
        assert_int_equal(count_uniform(&compiled.kernel, UNIFORM_TEXTURE_RECORD, cases[i / 2].mask), 1);
        if (cases[i / 2].third_word)
            assert_int_equal(count_uniform(&compiled.kernel, UNIFORM_CONSTANT, cases[i / 2].third_word), 1);
        else
            assert_in_range(count_occurrences(compiled.assembly, "wrtmuc"), 1, 2);
    }
}

static void lookups_share_a_switch_and_return_only_what_is_used(void **state)
{
    const struct compiled compiled = code_for(state, SAMPLED("sampler2D"),
                                              "ivec2 at = ivec2(i, p.m);\n"
                                              "f[i].x = texelFetch(t, at, 0).g + texelFetch(t, at + 1, 0).g;\n"
                                              "f[i].y = texelFetch(t, at + 2, 0).a;\n"
                                              "texelFetch(t, at + 3, 0);",
                                              (struct compile_options){ 0 });
    assert_int_equal(count_occurrences(compiled.assembly, "tmusf,"), 3);
    assert_int_equal(count_occurrences(compiled.assembly, "ldtmu"), 3);
    assert_int_equal(count_occurrences(compiled.assembly, "thrsw"), 1 + 2 + 1); /* theirs, the last, and the end */
}

static void a_lookup_with_five_operands_takes_two_threads(void **state)
{
    struct bench *bench = *state;
    const char *shader = shader_with(bench, SAMPLED("samplerCubeArray"), "f[i] = textureLod(t, f[i], 1.0);");
    struct compiled compiled = must_compile(bench, shader, (struct compile_options){ 0 });
    assert_int_equal(compiled.kernel.threads, 2);
    assert_string_equal(compiled.kernel.attempts[0].outcome, "did not fit");
    assert_false(try_compile(bench, shader, (struct compile_options){ .threads = 4 }, &compiled));
    assert_int_equal(bench->error.kind, ERROR_REGISTERS);
    assert_contains(bench->error.message, "takes 5 operands, and 4 threads allow 4");
}

/* The checkers, which are on, hold each lookup to its switch and each value to its register. */
static void spills_may_fall_among_lookups(void **state)
{
    struct bench *bench = *state;
    struct text body = { .arena = bench->arena };
    for (uint32_t k = 0; k < 12; k++)
        text_printf(&body, "vec4 v%u = textureLod(t, f[i].xy + %u.0, 0.0);\n", k, k);
    text_printf(&body, "for (uint k = 0u; k < p.n; k++) {\n");
    for (uint32_t k = 0; k < 12; k++)
        text_printf(&body, "v%u += textureLod(t, v%u.zw, v%u.x).xyyx;\n", k, (k + 5) % 12, (k + 7) % 12);
    text_printf(&body, "}\nf[i] = v0 + v1 + v2 + v3 + v4 + v5 + v6 + v7 + v8 + v9 + v10 + v11;");
    for (uint32_t choice = 0; choice < 4; choice++) {
        const struct compile_options options = { .version = choice & 1 ? QPU_V71 : QPU_V42,
                                                 .allocator = choice & 2 ? RA_GRAPH : RA_SSA,
                                                 .max_registers = 12 };
        assert_true(code_for(state, SAMPLED("sampler2D"), text_string(&body), options).kernel.statistics.fills > 0);
    }
}

static void descriptors_say_what_the_shader_declares(void **state)
{
    const struct kernel kernel =
        code_for(state,
                 "layout(set = 1, binding = 0) uniform texture2DArray pictures[2];\n"
                 "layout(set = 1, binding = 1) uniform sampler filtering;\n"
                 "layout(set = 1, binding = 2, rgba16f) uniform imageBuffer row;\n",
                 "imageStore(row, int(i), textureLod(sampler2DArray(pictures[p.m], filtering), vec3(i), 0.0));",
                 (struct compile_options){ 0 })
            .kernel;
    uint32_t seen = 0;
    for (const struct kernel_descriptor *descriptor = kernel.descriptors;
         descriptor < kernel.descriptors + kernel.descriptor_count; descriptor++) {
        static const enum kernel_descriptor_kind kinds[] = { DESCRIPTOR_SAMPLED_IMAGE, DESCRIPTOR_SAMPLER,
                                                             DESCRIPTOR_STORAGE_TEXEL_BUFFER };
        static const enum kernel_dimension dimensions[] = { DIMENSION_2D, DIMENSION_NONE, DIMENSION_TEXEL_BUFFER };
        assert_int_equal(descriptor->kind, kinds[descriptor->binding]);
        assert_int_equal(descriptor->dimension, dimensions[descriptor->binding]);
        assert_int_equal(descriptor->arrayed, descriptor->binding == 0);
        assert_int_equal(descriptor->stored_bytes, descriptor->binding == 2 ? 8 : 0);
        seen |= 1u << (2 * descriptor->binding + descriptor->element);
    }
    assert_int_equal(seen, 0x17);
}

static void robust_compares_coordinates_with_the_size(void **state)
{
    const char *body = "imageStore(t, ivec2(i), f[i]);";
    const struct compiled plain = code_for(state, STORAGE("r32f", "image2D"), body, (struct compile_options){ 0 });
    const struct compiled robust =
        code_for(state, STORAGE("r32f", "image2D"), body, (struct compile_options){ .robust = true });
    assert_int_equal(count_uniform(&plain.kernel, UNIFORM_IMAGE_HEIGHT, 0), 0);
    assert_int_equal(count_uniform(&robust.kernel, UNIFORM_IMAGE_HEIGHT, 0), 1);
    assert_int_equal(count_uniform(&robust.kernel, UNIFORM_IMAGE_WIDTH, 0), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(each_operation_has_mesas_registers_and_config_words),
        BENCH_TEST(lookups_share_a_switch_and_return_only_what_is_used),
        BENCH_TEST(a_lookup_with_five_operands_takes_two_threads),
        BENCH_TEST(spills_may_fall_among_lookups),
        BENCH_TEST(descriptors_say_what_the_shader_declares),
        BENCH_TEST(robust_compares_coordinates_with_the_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
