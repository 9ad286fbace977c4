/* AmberScript's images and graphics: what is refused, what a failed check says, and which suite they need. */
#include "host_tools/formats/load.h"
#include "host_tools/formats/png.h"
#include "host_tools/support/files.h"
#include "tests/harness/bench.h"

#include <stdlib.h>
#include <unistd.h>

#define PIXELS                                                                                                         \
    "IMAGE i FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 2 HEIGHT 2 DATA 0 0 0 0  0 0 0 0  0 0 0 0  30 20 10 255 END\n"
#define VERTEX "SHADER vertex v PASSTHROUGH\n"
#define FRAME "BUFFER f FORMAT R8G8B8A8_UNORM\n"
#define GRAPHICS(name, lines) "PIPELINE graphics " name "\nATTACH v\n" lines "\nEND\n"
#define DRAWING(lines) VERTEX FRAME GRAPHICS("p", "BIND BUFFER f AS color LOCATION 0\n" lines)
#define KERNEL(declaration, statement, binding)                                                                        \
    "SHADER compute c GLSL\n#version 450\n" declaration "\nvoid main() { " statement " }\nEND\n" PIXELS                \
    "PIPELINE compute p\nATTACH c\nBIND BUFFER i AS " binding " DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1\n"

static void what_cannot_run_gets_its_line_and_cause(void **state)
{
    static const struct {
        const char *script;
        enum error_kind kind;
        const char *words;
    } cases[] = {
        { "IMAGE i FORMAT R8_UINT DIM_2D WIDTH 4", ERROR_INVALID, "t:2: image i needs a HEIGHT" },
        { "IMAGE i FORMAT R8_UINT WIDTH 0", ERROR_INVALID, "at least 1" },
        { "IMAGE i FORMAT RGBA WIDTH 1", ERROR_INVALID, "a format such as" },
        { "IMAGE i FORMAT R8_UINT WIDTH 4 MIP_LEVELS 4", ERROR_INVALID, "its size of 4 allows 3" },
        { "IMAGE i FORMAT R8_UINT WIDTH 2 DATA 1 2 3 END", ERROR_INVALID, "its contents have 3" },
        { "IMAGE i FORMAT R8_UINT WIDTH 4097", ERROR_GPU_LIMIT, "4096" },
        { "IMAGE i FORMAT R8_UINT WIDTH 4 SAMPLES 2", ERROR_GPU_LIMIT, "1 or 4" },
        { "IMAGE i FORMAT R32G32B32_SFLOAT WIDTH 1", ERROR_GPU_LIMIT, "no images of the format R32G32B32_SFLOAT" },
        { "IMAGE i FORMAT R32_UINT DIM_3D WIDTH 512 HEIGHT 512 DEPTH 512", ERROR_TOO_LARGE, "128 MiB" },
        { "BUFFER d FORMAT D32_SFLOAT_S8_UINT", ERROR_GPU_LIMIT, "no format D32_SFLOAT_S8_UINT" },
        { "SAMPLER s MAG_FILTER cubic", ERROR_INVALID, "wanted nearest or linear, found 'cubic'" },
        { "SAMPLER s MIN_LOD 2.0", ERROR_INVALID, "below the MIN_LOD" },
        { PIXELS "EXPECT i IDX 1 1 SIZE 2 1 EQ_RGB 0 0 0", ERROR_INVALID,
          "t:3: the rectangle reaches beyond the 2 x 2" },
        { PIXELS "EXPECT i IDX 0 0 SIZE 1 1 EQ_RGB 0 0 256", ERROR_INVALID, "from 0 to 255" },
        { FRAME "EXPECT f IDX 0 0 SIZE 1 1 EQ_RGB 0 0 0", ERROR_INVALID, "no image or attachment" },
        { "SHADER tessellation_control s GLSL", ERROR_UNSUPPORTED, "needs tessellation" },
        { "SHADER mesh s GLSL", ERROR_UNSUPPORTED, "needs mesh shading" },
        { "SHADER ray_generation s GLSL", ERROR_UNSUPPORTED, "needs ray tracing" },
        { "PIPELINE graphics p\nEND", ERROR_INVALID, "has no vertex shader" },
        { VERTEX "PIPELINE compute p\nATTACH v\nEND", ERROR_INVALID, "a compute pipeline cannot have a vertex shader" },
        { DRAWING("FRAMEBUFFER_SIZE 4097 1"), ERROR_GPU_LIMIT, "4096" },
        { DRAWING("BIND BUFFER f AS depth_stencil"), ERROR_INVALID, "no format for a depth_stencil" },
        { DRAWING("BLEND\nCOLOR_OP overlay\nEND"), ERROR_GPU_LIMIT, "overlay" },
        { DRAWING("DEPTH\nTEST maybe\nEND"), ERROR_INVALID, "t:8: wanted on or off" },
        { DRAWING("") GRAPHICS("q", "FRAMEBUFFER_SIZE 8 8\nBIND BUFFER f AS color LOCATION 0"), ERROR_INVALID,
          "8 x 8" },
        { DRAWING("") "RUN p 1 1 1", ERROR_INVALID, "DRAW_ARRAY, DRAW_RECT or DRAW_GRID" },
        { DRAWING("") "RUN p DRAW_ARRAY AS PATCH_LIST", ERROR_UNSUPPORTED, "tessellation" },
        { DRAWING("") "RUN p DRAW_ARRAY AS POINT_LIST INDEXED", ERROR_INVALID, "no INDEX_DATA" },
        { PIXELS DRAWING("VERTEX_DATA i LOCATION 0") "RUN p DRAW_ARRAY AS POINT_LIST START_IDX 2 COUNT 3",
          ERROR_INVALID, "reach 5, and buffer i has 4 elements" },
    };
    struct bench *bench = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct test test;
        if (bench_parse(bench, cases[i].script, &test))
            fail_msg("this was taken: %s", cases[i].script);
        assert_contains(bench->error.message, cases[i].words);
        assert_int_equal(bench->error.kind, cases[i].kind);
    }
}

static void checks_of_images_decide_and_name_the_texel(void **state)
{
    static const struct {
        const char *script, *words;
    } cases[] = {
        { PIXELS "EXPECT i IDX 1 1 SIZE 1 1 EQ_RGBA 10 20 30 255", "\nok 1" },
        { PIXELS "EXPECT i IDX 1 1 SIZE 1 1 EQ_RGB 10 20 30", "\nok 1" },
        { PIXELS "EXPECT i IDX 1 1 SIZE 1 1 EQ_RGBA 10 20 30 254", "x 1, y 1, channel alpha: wanted 254, found 255" },
        { PIXELS "EXPECT i IDX 0 0 SIZE 2 2 EQ_RGB 0 0 0", "channel red: wanted 0, found 10; 1 of the 4 pixels" },
        { PIXELS "EXPECT i IDX 0 0 SIZE 2 2 EQ_RGB 0 0 0", "\n  x: 1\n  y: 1\n  channel: red\n" },
        { PIXELS "EXPECT i IDX 0 0 SIZE 2 2 EQ_RGB 0 0 0 TOLERANCE 0.12", "\nok 1" },
        { PIXELS "EXPECT i IDX 0 0 SIZE 2 2 EQ_RGB 0 0 0 TOLERANCE 0.11", "channel blue" },
        { PIXELS "EXPECT i IDX 1 1 SIZE 1 1 EQ_RGBA 11 20 30 0 TOLERANCE 11% 0 0 1", "\nok 1" },
        { PIXELS "EXPECT i IDX 1 1 SIZE 1 1 EQ_RGBA 11 20 30 0 TOLERANCE 9.5% 0.01 0.01 1", "channel red" },
        { PIXELS "EXPECT i IDX 8 EQ 0 1", "index 9, x 0, y 1, channel green: wanted 1, found 0" },
        { PIXELS "IMAGE j FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 2 HEIGHT 2\nEXPECT i EQ_BUFFER j",
          "x 1, y 1, channel blue" },
        { PIXELS "BUFFER j FORMAT B8G8R8A8_UNORM\nCOPY i TO j\nEXPECT j IDX 1 1 SIZE 1 1 EQ_RGB 10 20 30", "\nok 1" },
        { PIXELS
          "IMAGE j FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 2 HEIGHT 2\nEXPECT i EQ_HISTOGRAM_EMD_BUFFER j TOLERANCE 0.25",
          "\nok 1" },
        { PIXELS
          "IMAGE j FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 2 HEIGHT 2\nEXPECT i EQ_HISTOGRAM_EMD_BUFFER j TOLERANCE 0.24",
          "0.249023 apart" },
        { "IMAGE i FORMAT R5G6B5_UNORM_PACK16 DIM_3D WIDTH 1 HEIGHT 1 DEPTH 2 FILL 32\nEXPECT i IDX 2 EQ 0",
          "x 0, y 0, z 1, channel green" },
        { "IMAGE i FORMAT R8G8B8A8_SRGB WIDTH 1 FILL 188\nEXPECT i IDX 0 0 SIZE 1 1 EQ_RGBA 128 128 128 188",
          "\nok 1" },
        { "IMAGE i FORMAT B10G11R11_UFLOAT_PACK32 WIDTH 1 FILL 960\nEXPECT i IDX 0 0 SIZE 1 1 EQ_RGBA 255 0 0 9",
          "\nok 1" },
        { "IMAGE i FORMAT R32_SFLOAT WIDTH 1 DATA NaN END\nEXPECT i IDX 0 0 SIZE 1 1 EQ_RGB 0 0 0", "\nnot ok 1" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *report = bench_run(*state, cases[i].script, NULL);
        if (!strstr(report, cases[i].words))
            fail_msg("%s\ngives\n%s", cases[i].script, report);
    }
}

static void a_binding_must_suit_the_shader(void **state)
{
    assert_contains(bench_run(*state,
                              KERNEL("layout(binding = 0, rgba8) uniform image3D m;",
                                     "imageStore(m, ivec3(0), vec4(1));", "storage_image"),
                              NULL),
                    "set 0 binding 0: the shader takes a 3D image, and a 2D image is bound");
    assert_contains(bench_run(*state,
                              KERNEL("layout(binding = 0, rgba16f) uniform image2D m;",
                                     "imageStore(m, ivec2(0), vec4(1));", "storage_image"),
                              NULL),
                    "stores texels of 8 bytes, and the image's have 4");
    assert_contains(bench_run(*state,
                              KERNEL("layout(binding = 0, rgba8) uniform image2D m;",
                                     "imageStore(m, ivec2(0), vec4(1));", "storage"),
                              NULL),
                    "pipeline p has a storage buffer, and its shader a storage image");
}

static uint32_t version_of(struct bench *bench, const char *script)
{
    const struct test test = bench_test(bench, script);
    return bench_pack(bench, &test, 1, NULL).bytes[strlen("QPUSUITE")];
}

/* An older image reads only version 1, so no more than need be may ask for version 2. */
static void only_new_features_need_the_new_suite(void **state)
{
    assert_int_equal(version_of(*state, increment_script), 1);
    assert_int_equal(version_of(*state, store_job), 1);
    assert_int_equal(version_of(*state, PIXELS "EXPECT i IDX 0 0 SIZE 1 1 EQ_RGB 0 0 0"), 2);
    assert_int_equal(version_of(*state, KERNEL("", "", "sampled_image")), 2);
    assert_int_equal(version_of(*state, DRAWING("")), 2);
}

static void a_pipeline_gets_a_kernel_for_each_kind_of_primitive(void **state)
{
    const struct test test = bench_test(*state, DRAWING("") "RUN p DRAW_RECT POS 0 0 SIZE 1 1\n"
                                                            "RUN p DRAW_ARRAY AS LINE_LIST COUNT 2\n"
                                                            "RUN p DRAW_ARRAY AS TRIANGLE_FAN COUNT 3\n"
                                                            "RUN p DRAW_ARRAY AS LINE_STRIP COUNT 2\n");
    assert_int_equal(test.kernels.count, 2);
    assert_string_equal(test.kernels.items[0].name, "t");
    assert_string_equal(test.kernels.items[1].name, "t@p/lines");
    for (uint32_t i = 0; i < test.commands.count; i++)
        assert_int_equal(test.pipelines.items[test.commands.items[i].draw.pipeline].kernel, i % 2);
}

static void a_png_file_fills_an_image(void **state)
{
    struct bench *bench = *state;
    char folder[] = "/tmp/qpurig-png-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    static const char script[] = "#!amber\nBUFFER i FORMAT R8G8B8A8_UNORM FILE PNG p.png\n"
                                 "EXPECT i IDX 0 1 SIZE 1 1 EQ_RGBA 5 6 7 8\n";
    struct test_blob file;
    assert_true(picture_to_png(&(struct picture){ 1, 2, (uint8_t[]){ 1, 2, 3, 4, 5, 6, 7, 8 } }, bench->arena, &file,
                               &bench->error) &&
                file_write("t.amber", script, strlen(script), &bench->error));
    test_list tests = { 0 };
    for (uint32_t cut = 0; cut < 2; cut++) {
        assert_true(file_write("p.png", file.bytes, file.size >> cut, &bench->error));
        load_tests("t.amber", &bench->builder, &tests);
    }
    assert_true(unlink("p.png") == 0 && unlink("t.amber") == 0 && rmdir(folder) == 0);
    const char *report = bench_run_suite(bench, bench_pack(bench, tests.items, tests.count, NULL));
    assert_contains(report, "\nok 1");
    assert_contains(strstr(report, "\nnot ok 2"), "t.amber:2: p.png: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(what_cannot_run_gets_its_line_and_cause),
        BENCH_TEST(checks_of_images_decide_and_name_the_texel),
        BENCH_TEST(a_binding_must_suit_the_shader),
        BENCH_TEST(only_new_features_need_the_new_suite),
        BENCH_TEST(a_pipeline_gets_a_kernel_for_each_kind_of_primitive),
        BENCH_TEST(a_png_file_fills_an_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
