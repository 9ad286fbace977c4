/* What linking graphics shaders tells the driver, against docs/hardware/shader-stages.md. That they draw the right
 * pictures is for kernels/graphics. */
#include "compiler/link/vpm.h"
#include "tests/backend/kernels.h"

#define POSITION "layout(location = 0) in vec4 position;\n"
#define COLOUR "layout(location = 0) out vec4 colour;\n"
#define PLAIN_VERTEX POSITION "void main() { gl_Position = position; }"
#define PLAIN_FRAGMENT COLOUR "void main() { colour = vec4(1.0); }"

struct sources {
    const char *vertex, *geometry, *fragment;
};

static struct graphics_shader build(struct bench *bench, const char *stage, const char *text)
{
    if (!text)
        return (struct graphics_shader){ 0 };
    struct text whole = { .arena = bench->arena };
    text_printf(&whole, "#version 450\n%s\n", text);
    const struct shader_source source = { .language = SHADER_GLSL,
                                          .stage = stage,
                                          .target = "spv1.3",
                                          .text = text_string(&whole),
                                          .path = stage,
                                          .first_line = 1 };
    struct test_blob spirv;
    if (!shader_build(&bench->builder, &source, &spirv, &bench->error))
        fail_msg("%s", bench->error.message);
    return (struct graphics_shader){ .words = (const void *)spirv.bytes, .word_count = spirv.size / 4 };
}

static bool try_link(struct bench *bench, struct sources texts, struct graphics_source source,
                     struct compile_options options, struct graphics_pipeline *pipeline)
{
    source.vertex = build(bench, "vert", texts.vertex);
    source.geometry = build(bench, "geom", texts.geometry);
    source.fragment = build(bench, "frag", texts.fragment);
    source.targets[0] = source.targets[0] ? source.targets[0] : GRAPHICS_TARGET_HALVES;
    options.version = options.version ? options.version : QPU_V42;
    options.check = true;
    return graphics_compile(&source, &options, bench->arena, pipeline, &bench->error);
}

static struct graphics_pipeline link_with(struct bench *bench, struct sources texts, struct graphics_source source,
                                          struct compile_options options)
{
    struct graphics_pipeline pipeline;
    if (!try_link(bench, texts, source, options, &pipeline))
        fail_msg("%s", bench->error.message);
    return pipeline;
}

static struct graphics_pipeline link_plainly(void **state, const char *vertex, const char *geometry,
                                             const char *fragment)
{
    return link_with(*state, (struct sources){ vertex, geometry, fragment }, (struct graphics_source){ 0 },
                     (struct compile_options){ 0 });
}

static void what_the_next_stage_does_not_read_is_dropped_all_the_way_back(void **state)
{
    const struct graphics_pipeline pipeline =
        link_plainly(state,
                     POSITION "layout(location = 1) in vec4 wanted;\nlayout(location = 2) in vec4 unwanted;\n"
                              "layout(location = 0) out vec4 a;\nlayout(location = 1) out vec4 b;\n"
                              "void main() { gl_Position = position; a = wanted; b = unwanted; }",
                     "layout(points) in;\nlayout(points, max_vertices = 1) out;\n"
                     "layout(location = 0) in vec4 a[];\nlayout(location = 1) in vec4 b[];\n"
                     "layout(location = 0) out vec4 c;\nlayout(location = 1) out vec4 d;\n"
                     "void main() { gl_Position = gl_in[0].gl_Position; c = a[0]; d = b[0]; EmitVertex(); }",
                     COLOUR "layout(location = 0) in vec4 c;\nlayout(location = 1) in vec4 d;\n"
                            "void main() { vec4 unused = d * 2.0; colour = vec4(c.y); }");
    assert_int_equal(pipeline.fragment.varying_count, 1);
    assert_int_equal(pipeline.attribute_count, 2);
    assert_memory_equal(&pipeline.attributes[0], (&(struct graphics_attribute){ 0, { 4, 4 } }),
                        sizeof *pipeline.attributes);
    assert_memory_equal(&pipeline.attributes[1], (&(struct graphics_attribute){ 1, { 0, 2 } }),
                        sizeof *pipeline.attributes);
    assert_int_equal(pipeline.geometry_output, GRAPHICS_POINTS);
    for (uint32_t stage = STAGE_VERTEX_BIN; stage < STAGE_COUNT; stage++)
        assert_int_equal(pipeline.programs[stage]->stage, stage);
    assert_true(pipeline.programs[STAGE_VERTEX]->single_segment);
    assert_false(pipeline.programs[STAGE_FRAGMENT]->single_segment);
}

static void both_copies_read_the_attributes_that_two_errata_want(void **state)
{
    struct graphics_pipeline pipeline =
        link_plainly(state, "void main() { gl_Position = vec4(gl_VertexIndex); }", NULL, NULL);
    assert_int_equal(pipeline.attribute_count, 1);
    assert_memory_equal(pipeline.attributes, (&(struct graphics_attribute){ GRAPHICS_NO_LOCATION, { 1, 1 } }),
                        sizeof *pipeline.attributes);
    assert_true(pipeline.vpm[GRAPHICS_BIN].reads_vertex_id && !pipeline.vpm[GRAPHICS_BIN].reads_instance_id);

    pipeline = link_plainly(state,
                            "layout(location = 0) in vec4 tint;\nlayout(location = 3) in vec2 place;\n" COLOUR
                            "void main() { gl_Position = vec4(place, gl_InstanceIndex, 1.0); colour = tint; }",
                            NULL, COLOUR "layout(location = 0) in vec4 tint;\nvoid main() { colour = tint; }");
    assert_memory_equal(&pipeline.attributes[0], (&(struct graphics_attribute){ 0, { 1, 4 } }),
                        sizeof *pipeline.attributes);
    assert_memory_equal(&pipeline.attributes[1], (&(struct graphics_attribute){ 3, { 2, 2 } }),
                        sizeof *pipeline.attributes);
    assert_true(pipeline.vpm[GRAPHICS_BIN].reads_instance_id && pipeline.vpm[GRAPHICS_BIN].reads_base_instance);
}

static void the_z_flags_follow_the_table(void **state)
{
    static const struct {
        const char *fragment;
        bool writes_z, disables_early_z;
    } cases[] = {
        { PLAIN_FRAGMENT, false, false },
        { COLOUR "void main() { colour = vec4(1.0); gl_FragDepth = 0.5; }", true, true },
        { COLOUR "void main() { if (gl_FragCoord.x < 2.0) discard; colour = vec4(1.0); }", true, true },
        { COLOUR "void main() { gl_SampleMask[0] = 5; colour = vec4(1.0); }", true, true },
        { COLOUR "layout(binding = 0) buffer B { uint n; };\nvoid main() { n = 1u; colour = vec4(1.0); }", true, true },
        { "void main() {}", true, true },
        { COLOUR
          "layout(early_fragment_tests) in;\nvoid main() { if (gl_FragCoord.z < 0.5) discard; colour = vec4(1.0); }",
          false, false },
        { COLOUR "void main() { colour = gl_FragCoord.zzzz; }", true, false },
        { COLOUR "void main() { colour = gl_FragCoord.xyxy; }", false, false },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct graphics_fragment fragment = link_plainly(state, PLAIN_VERTEX, NULL, cases[i].fragment).fragment;
        assert_int_equal(fragment.writes_z, cases[i].writes_z);
        assert_int_equal(fragment.disables_early_z, cases[i].disables_early_z);
    }
}

static void each_varying_has_the_flag_of_its_interpolation(void **state)
{
    const struct sources texts = {
        PLAIN_VERTEX, NULL,
        COLOUR "layout(location = 0) flat in int a;\nlayout(location = 1) noperspective in vec2 b;\n"
               "layout(location = 2) centroid in vec3 c;\n"
               "void main() { colour = vec4(c, a + gl_PrimitiveID) * b.xyxy + gl_PointCoord.y; }"
    };
    const struct graphics_pipeline pipeline =
        link_with(*state, texts, (struct graphics_source){ .primitive = GRAPHICS_POINTS, .multisampled = true },
                  (struct compile_options){ 0 });
    const struct graphics_fragment *fragment = &pipeline.fragment;
    assert_int_equal(fragment->varying_count, 6);
    assert_int_equal(count_bits(fragment->flat), 1);
    assert_int_equal(count_bits(fragment->noperspective), 2);
    assert_int_equal(fragment->flat | fragment->noperspective | fragment->centroid, 0x3f);
    assert_true(fragment->reads_point_coord && fragment->inserts_primitive_id && pipeline.reads_primitive_id);
    assert_false(fragment->per_sample);
}

/* Sixteen words go to the tile buffer after the last switch, under a cap of 8, while every stage spills. */
static void all_stages_spill_with_one_stride_and_not_after_the_last_switch(void **state)
{
    const struct sources texts = { "layout(location = 0) in vec4 a[8];\nlayout(location = 0) out vec4 b[4];\n"
                                   "void main() { gl_Position = a[0] * a[7].wzyx + a[6] * a[1].wzyx;\n"
                                   "for (int i = 0; i < 4; i++) b[i] = a[7 - i] * a[i] + gl_Position; }",
                                   NULL,
                                   "layout(location = 0) in vec4 b[4];\nlayout(location = 0) out vec4 c[4];\n"
                                   "layout(binding = 0) uniform sampler2D t;\n"
                                   "void main() { for (int i = 0; i < 4; i++) c[i] = texture(t, b[i].xy) * b[3 - i];\n"
                                   "for (int i = 0; i < 4; i++) c[i] += c[(i + 1) % 4].wzyx * b[i]; }" };
    const struct graphics_source source = { .targets = { GRAPHICS_TARGET_WORDS, GRAPHICS_TARGET_WORDS,
                                                         GRAPHICS_TARGET_WORDS, GRAPHICS_TARGET_WORDS } };
    for (uint32_t choice = 0; choice < 4; choice++) {
        const struct compile_options options = { .version = choice & 1 ? QPU_V71 : QPU_V42,
                                                 .allocator = choice & 2 ? RA_GRAPH : RA_SSA,
                                                 .max_registers = 8 };
        const struct graphics_pipeline pipeline = link_with(*state, texts, source, options);
        const struct kernel *vertex = pipeline.programs[STAGE_VERTEX], *fragment = pipeline.programs[STAGE_FRAGMENT];
        assert_true(vertex->statistics.spills > 0 && fragment->statistics.spills > 0);
        assert_false(vertex->single_segment);
        assert_int_equal(vertex->scratch_bytes,
                         max_u32(vertex->statistics.spill_bytes, fragment->statistics.spill_bytes));
        assert_int_equal(fragment->scratch_bytes, vertex->scratch_bytes);
        assert_int_equal(pipeline.programs[STAGE_VERTEX_BIN]->scratch_bytes, vertex->scratch_bytes);
    }
}

static void outputs_that_are_made_early_can_be_spilled(void **state)
{
    const struct sources texts = { "layout(location = 0) in vec4 a;\nlayout(location = 0) out vec4 b[3];\n"
                                   "void main() { gl_Position = a; b[0] = a.yzwx; b[1] = a * a; b[2] = a + 2; }",
                                   NULL,
                                   "layout(location = 0) in vec4 b[3];\nlayout(location = 0) out vec4 c[3];\n"
                                   "layout(binding = 0) buffer B { vec4 v[]; };\n"
                                   "void main() { c = b; for (int i = 0; i < int(b[0].x); i++)\n"
                                   "v[i] = v[i + 1].wzyx * b[0] + v[i + 2] * b[1] + b[2]; }" };
    const struct graphics_source source = { .targets = { GRAPHICS_TARGET_WORDS, GRAPHICS_TARGET_WORDS,
                                                         GRAPHICS_TARGET_WORDS } };
    for (enum ra_allocator allocator = RA_SSA; allocator <= RA_GRAPH; allocator++) {
        const struct compile_options options = { .version = QPU_V71, .allocator = allocator, .max_registers = 8 };
        assert_true(link_with(*state, texts, source, options).programs[STAGE_FRAGMENT]->statistics.spills > 0);
    }
}

static void limits_are_named(void **state)
{
    struct bench *bench = *state;
    static const struct {
        struct sources texts;
        const char *cause;
    } cases[] = {
        { { "layout(location = 16) in vec4 p;\nvoid main() { gl_Position = p; }", NULL, NULL },
          "needs attribute 16 (the GPU's last is 15)" },
        { { PLAIN_VERTEX, NULL,
            COLOUR "layout(location = 0) in vec4 v[17];\nvoid main() { colour = v[int(gl_FragCoord.x)]; }" },
          "fragment shader: it reads 68 scalars of the stage before (the GPU's limit is 64)" },
        { { PLAIN_VERTEX,
            "layout(points) in;\nlayout(points, max_vertices = 256) out;\nlayout(location = 0) out vec4 v;\nvoid "
            "main() { v = vec4(1.0); EmitVertex(); }",
            COLOUR "layout(location = 0) in vec4 v;\nvoid main() { colour = v; }" },
          "output needs 2305 words (the GPU's limit is 2048)" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct graphics_pipeline pipeline;
        assert_false(
            try_link(bench, cases[i].texts, (struct graphics_source){ 0 }, (struct compile_options){ 0 }, &pipeline));
        assert_int_equal(bench->error.kind, ERROR_GPU_LIMIT);
        assert_contains(bench->error.message, cases[i].cause);
    }
}

static void the_vpm_falls_back_as_the_table_says(void **state)
{
    (void)state;
    static const struct {
        uint32_t sectors, vertex_sectors, geometry_rows;
        uint8_t width, geometry_sectors, limit, cache; /* a cache of 0: it fails */
    } cases[] = {
        { 128, 9, 128, 16, 16, 3, 2 }, { 32, 3, 32, 16, 4, 2, 2 }, { 32, 2, 128, 8, 8, 2, 2 },
        { 32, 7, 128, 1, 1, 0, 2 },    { 32, 8, 16, 16, 2, 1, 2 }, { 16, 1, 2048, 0, 0, 0, 0 },
        { 128, 1, 129, 8, 9, 3, 2 },   { 128, 9, 0, 0, 0, 0, 4 },  { 32, 4, 0, 0, 0, 0, 3 },
        { 32, 8, 0, 0, 0, 0, 2 },      { 32, 9, 0, 0, 0, 0, 0 },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct graphics_vpm vpm = { 0 };
        struct error error;
        const struct vpm_demand demand = { 8 * cases[i].vertex_sectors, cases[i].geometry_rows };
        assert_int_equal(vpm_configure(demand, cases[i].sectors, &vpm, &error), cases[i].cache != 0);
        assert_int_equal(vpm.vertex_sectors, cases[i].vertex_sectors);
        assert_int_equal(vpm.cache_batches, cases[i].cache);
        assert_int_equal(vpm.geometry_width, cases[i].width);
        assert_int_equal(vpm.geometry_sectors, cases[i].geometry_sectors);
        assert_int_equal(vpm.geometry_limit, cases[i].limit);
        assert_int_equal(vpm.extra_segments, cases[i].limit);
    }
}

static void a_smaller_vpm_narrows_a_real_geometry_shader(void **state)
{
    const struct sources texts = {
        PLAIN_VERTEX,
        "layout(points) in;\nlayout(line_strip, max_vertices = 24) out;\n"
        "void main() { for (int i = 0; i < 24; i++) { gl_Position = gl_in[0].gl_Position + i; EmitVertex(); } }",
        PLAIN_FRAGMENT
    };
    const struct compile_options options = { 0 };
    const struct graphics_pipeline whole = link_with(*state, texts, (struct graphics_source){ 0 }, options);
    const struct graphics_pipeline small =
        link_with(*state, texts, (struct graphics_source){ .vpm_sectors = 16 }, options);
    assert_int_equal(whole.vpm[GRAPHICS_RENDER].geometry_width, 16); /* 1 + 24 x 5 rows */
    assert_int_equal(whole.vpm[GRAPHICS_BIN].geometry_width, 8);     /* 1 + 24 x 7 */
    assert_int_equal(small.vpm[GRAPHICS_RENDER].geometry_width, 4);
    assert_int_equal(small.vpm[GRAPHICS_RENDER].geometry_limit, 2);
}

static void double_buffering_wants_much_shading_and_few_vertices(void **state)
{
    (void)state;
    const struct kernel vertex = { .code_count = 96, .statistics.lookups = 1 };
    const struct kernel fragment = { .code_count = 88, .statistics = { .lookups = 1, .spills = 1, .fills = 1 } };
    const struct graphics_pipeline pipeline = { .programs = {
                                                    [STAGE_VERTEX] = &vertex, [STAGE_FRAGMENT] = &fragment } };
    struct graphics_score score = { 0 };
    graphics_score_draw(&score, &pipeline, 1000);
    assert_false(graphics_score_favours_double_buffer(&score));
    graphics_score_draw(&score, &pipeline, 1000);
    assert_true(graphics_score_favours_double_buffer(&score));
    graphics_score_draw(&score, &pipeline, UINT64_C(1) << 62);
    assert_false(graphics_score_favours_double_buffer(&score));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(what_the_next_stage_does_not_read_is_dropped_all_the_way_back),
        BENCH_TEST(both_copies_read_the_attributes_that_two_errata_want),
        BENCH_TEST(the_z_flags_follow_the_table),
        BENCH_TEST(each_varying_has_the_flag_of_its_interpolation),
        BENCH_TEST(all_stages_spill_with_one_stride_and_not_after_the_last_switch),
        BENCH_TEST(outputs_that_are_made_early_can_be_spilled),
        BENCH_TEST(limits_are_named),
        cmocka_unit_test(the_vpm_falls_back_as_the_table_says),
        BENCH_TEST(a_smaller_vpm_narrows_a_real_geometry_shader),
        cmocka_unit_test(double_buffering_wants_much_shading_and_few_vertices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
