/* Runs what the public library gives, through the driver, on the model. */
#include "hal/v3d/job.h"
#include "hal/v3d/memory.h"
#include "host_tools/formats/shader.h"
#include "library/qpurig.h"
#include "model/model.h"
#include "tests/unit.h"

/* It needs every kind of region and of uniform. */
static const char source[] = "#version 450\n"
                             "layout(local_size_x = 24) in;\n"
                             "layout(constant_id = 5) const uint scale = 1;\n"
                             "layout(push_constant) uniform P { uint offset; uint steps[4]; };\n"
                             "layout(set = 1, binding = 2) buffer B { uint b[]; };\n"
                             "const uint primes[32] = { 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53,\n"
                             "    59, 61, 67, 71, 73, 79, 83, 89, 97, 101, 103, 107, 109, 113, 127, 131 };\n"
                             "shared uint tile[24];\n"
                             "void main() {\n"
                             "    uint i = gl_LocalInvocationID.x, large[300];\n"
                             "    for (uint k = 0; k < offset; k++) large[k] = k * scale;\n"
                             "    tile[i] = primes[i];\n"
                             "    barrier();\n"
                             "    b[gl_GlobalInvocationID.x] = tile[23 - i] + large[i] + steps[i % 4]\n"
                             "        + gl_NumWorkGroups.x * 1000 + b.length() * 10000;\n"
                             "}\n";

static const uint32_t push[32] = { 100, 1, 2, 3, 4 };

enum {
    GROUPS = 3,
    WORDS = GROUPS * 24,
    RAM_BYTES = 16 << 20,
};

static struct arena *arena;
static struct test_blob spirv;
static struct v3d v3d;
static struct model *model;
static struct error error;

static int build_module(void **state)
{
    (void)state;
    arena = arena_create(256 << 20);
    const struct shader_source shader = {
        .language = SHADER_GLSL, .target = "vulkan1.1", .text = source, .path = "source", .first_line = 1
    };
    return !shader_build(&(struct shader_builder){ .arena = arena }, &shader, &spirv, &error);
}

static int free_module(void **state)
{
    (void)state;
    arena_destroy(arena);
    return 0;
}

static const struct qpurig_kernel *compile_module(struct qpurig_options options, struct qpurig_error *cause)
{
    return qpurig_compile((const uint32_t *)spirv.bytes, spirv.size / 4, &options, cause);
}

static struct v3d_region map(enum model_region_kind kind, const void *contents, uint64_t bytes)
{
    struct v3d_region region;
    assert_true(v3d_map(&v3d, bytes, &region, &error));
    assert_true(model_describe(model, region.address, bytes, kind, "a region", &error));
    if (contents)
        memcpy(region.data, contents, bytes);
    return region;
}

static void start_gpu(enum qpu_version version)
{
    const struct model_config config = { .version = version,
                                         .ram = { arena_zeroed(arena, RAM_BYTES, 1), 1 << 28, RAM_BYTES } };
    assert_true(model_create(arena, &config, &model, &error) && v3d_open(&v3d, model_bus(model), version, &error) &&
                v3d_bring_up(&v3d, &error));
}

static void run_on(enum qpu_version version)
{
    start_gpu(version);
    struct qpurig_error cause;
    const struct qpurig_specialization scale = { 5, 7 };
    const struct qpurig_kernel *kernel = compile_module(
        (struct qpurig_options){ .v3d = version, .specializations = &scale, .specialization_count = 1 }, &cause);
    assert_non_null(kernel);
    assert_true(kernel->descriptor_count == 1 && kernel->descriptors[0].set == 1 &&
                kernel->descriptors[0].binding == 2);

    const struct v3d_region buffer = map(MODEL_REGION_BUFFER, NULL, 4 * WORDS);
    const struct v3d_region uniforms = map(MODEL_REGION_READ_ONLY, NULL, kernel->uniform_bytes);
    struct qpurig_launch launch = {
        .qpus = v3d.identity.qpus,
        .revision = v3d.identity.revision,
        .workgroups = { GROUPS, 1, 1 },
        .buffers = &(struct qpurig_buffer){ buffer.address, buffer.bytes },
        .push_constants = push,
        .uniform_address = uniforms.address,
    };
    launch.code_address = map(MODEL_REGION_CODE, kernel->code, kernel->code_bytes).address;
    launch.table_address = map(MODEL_REGION_READ_ONLY, kernel->table, kernel->table_bytes).address;
    launch.push_address = map(MODEL_REGION_READ_ONLY, push, sizeof push).address;
    launch.shared_address = map(MODEL_REGION_SHARED, NULL, qpurig_shared_bytes(kernel, &launch)).address;

    struct v3d_dispatch dispatch;
    assert_false(qpurig_prepare(kernel, &launch, (uint32_t *)uniforms.data, dispatch.words, &cause));
    assert_contains(cause.message, "scratch_address is 0x0");
    launch.scratch_address = map(MODEL_REGION_SCRATCH, NULL, qpurig_scratch_bytes(kernel, &launch)).address;
    assert_true(qpurig_prepare(kernel, &launch, (uint32_t *)uniforms.data, dispatch.words, &cause));
    if (!v3d_run(&v3d, &dispatch, 1000000, &(struct v3d_measurement){ 0 }, &error))
        fail_msg("%s", error.message);

    static const uint32_t primes[] = { 2,  3,  5,  7,  11, 13, 17, 19, 23, 29, 31, 37,
                                       41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89 };
    for (uint32_t index = 0; index < WORDS; index++) {
        const uint32_t i = index % 24;
        assert_int_equal(((uint32_t *)buffer.data)[index],
                         primes[23 - i] + 7 * i + push[1 + i % 4] + GROUPS * 1000 + WORDS * 10000);
    }
    qpurig_free(kernel);
}

static void its_code_runs_on_both_gpus(void **state)
{
    (void)state;
    run_on(QPU_V42);
    run_on(QPU_V71);
}

static void a_readonly_alias_sees_stores(void **state)
{
    (void)state;
    static const char in_place[] = "#version 450\n"
                                   "layout(binding = 0) readonly buffer In { uint source[]; };\n"
                                   "layout(binding = 1) buffer Out { uint target[]; };\n"
                                   "void main() { target[0] = 7u; target[1] = source[0]; }\n";
    const struct shader_source shader = {
        .language = SHADER_GLSL, .target = "vulkan1.1", .text = in_place, .path = "source", .first_line = 1
    };
    struct test_blob module;
    assert_true(shader_build(&(struct shader_builder){ .arena = arena }, &shader, &module, &error));
    const struct qpurig_descriptor aliases[] = { { .binding = 0 }, { .binding = 1 } };
    struct qpurig_error cause;
    const struct qpurig_kernel *kernel = qpurig_compile_aliased(
        (const uint32_t *)module.bytes, module.size / 4, &(struct qpurig_options){ .v3d = 42 }, aliases, 2, &cause);
    assert_non_null(kernel);

    start_gpu(QPU_V42);
    const struct v3d_region buffer = map(MODEL_REGION_BUFFER, (uint32_t[]){ 1, 2 }, 8);
    const struct v3d_region uniforms = map(MODEL_REGION_READ_ONLY, NULL, kernel->uniform_bytes);
    const struct qpurig_launch launch = {
        .qpus = v3d.identity.qpus,
        .revision = v3d.identity.revision,
        .workgroups = { 1, 1, 1 },
        .buffers = (struct qpurig_buffer[]){ { buffer.address, 8 }, { buffer.address, 8 } },
        .uniform_address = uniforms.address,
        .code_address = map(MODEL_REGION_CODE, kernel->code, kernel->code_bytes).address,
    };
    struct v3d_dispatch dispatch;
    assert_true(qpurig_prepare(kernel, &launch, (uint32_t *)uniforms.data, dispatch.words, &cause));
    assert_true(v3d_run(&v3d, &dispatch, 1000000, &(struct v3d_measurement){ 0 }, &error));
    assert_int_equal(((uint32_t *)buffer.data)[1], 7);
    qpurig_free(kernel);
}

static void a_refusal_has_a_status_and_a_cause(void **state)
{
    (void)state;
    static const struct {
        struct qpurig_options options;
        enum qpurig_status status;
        const char *words;
    } cases[] = {
        { { .v3d = 33 }, QPURIG_INVALID, "42 or 71" },
        { { .v3d = 42, .threads = 3 }, QPURIG_INVALID, "threads" },
        { { .v3d = 42, .entry = "other" }, QPURIG_INVALID, "other" },
        { { .v3d = 42, .memory_limit = 50000 }, QPURIG_NO_MEMORY, "out of memory" },
    };
    struct qpurig_error cause;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(compile_module(cases[i].options, &cause));
        assert_int_equal(cause.status, cases[i].status);
        assert_contains(cause.message, cases[i].words);
    }
    assert_null(qpurig_compile(push, COUNT_OF(push), &(struct qpurig_options){ .v3d = 71 }, &cause));
    assert_int_equal(cause.status, QPURIG_INVALID);
    qpurig_free(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_code_runs_on_both_gpus),
        cmocka_unit_test(a_readonly_alias_sees_stores),
        cmocka_unit_test(a_refusal_has_a_status_and_a_cause),
    };
    return cmocka_run_group_tests(tests, build_module, free_module);
}
