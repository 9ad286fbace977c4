/* Images through the library, with the shapes that AmberScript cannot make: arrays, cubes, views and swizzles. */
#include "tests/library/user.h"

enum {
    SIDE = 20,
    LAYERS = 12,
    LEVELS = 3,
    RESULTS = 7,
    SWIZZLE_RED = 3, /* VkComponentSwizzle */
    SWIZZLE_GREEN,
};

/* Bindings 1 to 3 are views of one image, each texel of which is (x, y, layer, level). */
static const char source[] = "#version 450\n"
                             "layout(binding = 0, rgba8) uniform writeonly image2DArray results;\n"
                             "layout(binding = 1) uniform sampler2DArray layers;\n"
                             "layout(binding = 2) uniform samplerCube cube;\n"
                             "layout(binding = 3) uniform samplerCubeArray cubes;\n"
                             "layout(binding = 4) uniform usamplerBuffer numbers;\n"
                             "void put(int index, vec4 value) { imageStore(results, ivec3(index, 0, 1), value); }\n"
                             "void main() {\n"
                             "    put(0, texelFetch(layers, ivec3(7, 9, 2), 0));\n"
                             "    put(1, textureLod(layers, vec3(0.7, 0.3, 4), 1));\n"
                             "    put(2, textureLod(cube, vec3(-0.15, -1, 0.25), 0));\n"
                             "    put(3, textureLod(cubes, vec4(0.15, 0.25, 1, 1), 0));\n"
                             "    put(4, vec4(textureSize(layers, 0), textureQueryLevels(layers)) / 255);\n"
                             "    put(5, vec4(textureSize(cubes, 1), textureSize(numbers)) / 255);\n"
                             "    put(6, vec4(texelFetch(numbers, 2)) / 255);\n"
                             "}\n";

static const uint8_t wanted[RESULTS][4] = {
    { 7, 9, 5, 1 },   { 3, 1, 7, 2 },   { 7, 8, 9, 0 },  { 11, 7, 10, 0 },
    { 10, 10, 9, 2 }, { 10, 10, 2, 3 }, { 33, 0, 0, 1 },
};

static const struct qpurig_image source_image = { FORMAT_RGBA8, 2, SIDE, SIDE, .layers = LAYERS, .levels = LEVELS };
static const struct qpurig_image result_image = { FORMAT_RGBA8, 2, RESULTS, .layers = 2 };

static struct qpurig_memory make_source(struct user *user)
{
    const struct qpurig_memory memory =
        user_map(user, RUNTIME_USE_BUFFER, NULL, qpurig_image_bytes(&source_image, &user->error));
    for (uint32_t slice = 0; slice < LAYERS * LEVELS; slice++) {
        const uint32_t layer = slice % LAYERS, level = slice / LAYERS, side = SIDE >> level;
        uint32_t texels[SIDE * SIDE];
        for (uint32_t i = 0; i < side * side; i++)
            texels[i] = i % side | i / side << 8 | layer << 16 | level << 24;
        assert_library(user, qpurig_image_write(&source_image, memory.data, level, layer, texels, &user->error));
    }
    return memory;
}

static void run_on(enum qpu_version version)
{
    struct user *user = user_start(version);
    const struct qpurig_shader shader = user_shader(user, NULL, source);
    const struct qpurig_kernel *kernel =
        qpurig_compile(shader.spirv, shader.word_count, &(struct qpurig_options){ .v3d = version }, &user->error);
    assert_library(user, kernel);
    for (uint32_t i = 0; i < kernel->descriptor_count; i++)
        assert_int_equal(qpurig_descriptor_kind(kernel, i) == QPURIG_STORAGE_IMAGE,
                         kernel->descriptors[i].binding == 0);

    const uint32_t texels = make_source(user).address;
    const struct qpurig_memory results =
        user_map(user, RUNTIME_USE_BUFFER, NULL, qpurig_image_bytes(&result_image, &user->error));
    const struct qpurig_memory numbers = user_map(user, RUNTIME_USE_BUFFER, (uint32_t[]){ 11, 22, 33 }, 12);
    const struct qpurig_sampler sampler = { .max_lod = LEVELS };
    const struct qpurig_binding bindings[] = {
        { .binding = 0, .address = results.address, .image = &result_image },
        { .binding = 1,
          .address = texels,
          .image = &source_image,
          .sampler = &sampler,
          .first_level = 1,
          .first_layer = 3 },
        { .binding = 2,
          .address = texels,
          .image = &source_image,
          .sampler = &sampler,
          .first_layer = 6,
          .swizzle = { SWIZZLE_GREEN, SWIZZLE_RED } },
        { .binding = 3, .address = texels, .image = &source_image, .sampler = &sampler },
        { .binding = 4, .address = numbers.address, .bytes = numbers.bytes, .format = FORMAT_R32_UINT },
    };
    const struct qpurig_memory records =
        user_map(user, RUNTIME_USE_READ_ONLY, NULL, QPURIG_RECORD_BYTES * COUNT_OF(bindings));
    const struct qpurig_memory uniforms = user_map(user, RUNTIME_USE_READ_ONLY, NULL, kernel->uniform_bytes);
    const struct qpurig_launch launch = {
        .qpus = user->device.gpu.identity->qpus,
        .revision = user->device.gpu.identity->revision,
        .workgroups = { 1, 1, 1 },
        .buffers = (struct qpurig_buffer[COUNT_OF(bindings)]){ { 0 } },
        .code_address = user_map(user, RUNTIME_USE_CODE, kernel->code, kernel->code_bytes).address,
        .uniform_address = uniforms.address,
    };
    struct runtime_job job = { .kind = RUNTIME_JOB_COMPUTE };
    assert_false(qpurig_prepare(kernel, &launch, uniforms.data, job.compute.words, &user->error));
    assert_contains(user->error.message, "needs qpurig_prepare_bound");
    assert_false(
        qpurig_prepare_bound(kernel, &launch, bindings, 4, &records, uniforms.data, job.compute.words, &user->error));
    assert_contains(user->error.message, "no uniform texel buffer is bound to descriptor set 0 binding 4");
    assert_library(user, qpurig_prepare_bound(kernel, &launch, bindings, COUNT_OF(bindings), &records, uniforms.data,
                                              job.compute.words, &user->error));
    user_submit(user, job);

    uint8_t found[RESULTS][4];
    assert_library(user, qpurig_image_read(&result_image, results.data, 0, 1, found, &user->error));
    assert_memory_equal(found, wanted, sizeof wanted);
    qpurig_free(kernel);
    arena_destroy(user->arena);
}

static void arrays_cubes_and_views_work_on_both_gpus(void **state)
{
    (void)state;
    run_on(QPU_V42);
    run_on(QPU_V71);
}

static void an_impossible_image_has_a_status_and_a_cause(void **state)
{
    (void)state;
    struct qpurig_error error;
    assert_int_equal(qpurig_image_bytes(&(struct qpurig_image){ FORMAT_RGB32_FLOAT, 1, .width = 1 }, &error), 0);
    assert_int_equal(error.status, QPURIG_LIMIT);
    assert_int_equal(qpurig_image_bytes(&(struct qpurig_image){ FORMAT_RGBA8, 3, 4, .layers = 2 }, &error), 0);
    assert_int_equal(error.status, QPURIG_INVALID);
    assert_false(qpurig_image_write(&source_image, NULL, LEVELS, 0, NULL, &error));
    assert_contains(error.message, "no level 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_cubes_and_views_work_on_both_gpus),
        cmocka_unit_test(an_impossible_image_has_a_status_and_a_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
