#include "harness/bringup/kernels.h"

#include "qpu/assembly.h"
#include "runtime/pool.h"
#include "runtime/texture.h"

enum {
    INVOCATIONS = 64,
    OUTPUT_WORDS = 2 * INVOCATIONS, /* with room for a batch too many to show */
    SCRATCH_BYTES = 64,             /* of one thread */
    LIMIT_US = 1000000,
    RED_ONLY = 0x1,    /* in the first config word of a lookup */
    WHOLE_WORDS = 0x1, /* in the second */
};

#define UNTOUCHED 0xa5a5a5a5u
#define FIRST_VALUE 0x600d0000u
#define WHOLE_QUADS 0xffffff7fu /* the TMU config of a spill or a fill */

/* Leaves the invocation's index in rf4, 4 times that in rf5, its place in the output in rf6, FIRST_VALUE + index in
 * rf7, and the address of the working memory in rf8. */
#define START                                                                                                          \
    "shr rf4, rf2, -6; nop\n"                                                                                          \
    "shl rf5, rf4, 2; nop\n"                                                                                           \
    "nop; nop; ldunifrf.rf6\n"                                                                                         \
    "add rf6, rf6, rf5; nop; ldunifrf.rf7\n"                                                                           \
    "add rf7, rf7, rf4; nop; ldunifrf.rf8\n"

/* Follows an instruction, and makes it the first of a switch. */
#define SWITCH "; thrsw\nnop; nop\nnop; nop\n"

#define STORE_AND_END                                                                                                  \
    "mov tmud, rf7; nop\n"                                                                                             \
    "mov tmua, rf6; nop; thrsw\n"                                                                                      \
    "nop; nop; thrsw\n"                                                                                                \
    "nop; nop\n"                                                                                                       \
    "tmuwt -; nop\n"                                                                                                   \
    "nop; nop" SWITCH

/* clang-format off */
static const char only_end[] =
    "nop; nop; thrsw\n"
    "nop; nop; thrsw\n"
    "nop; nop\n"
    "nop; nop" SWITCH;

/* Each invocation takes the value of one in another batch. */
static const char exchange[] =
    START
    "mov tmud, rf7; nop\n"
    "add tmua, rf8, rf5; nop" SWITCH
    "tmuwt -; nop\n"
    "barrierid syncb; nop" SWITCH
    "mov rf9, 3; nop\n"
    "shl rf9, rf9, 6; nop\n"
    "xor rf9, rf9, rf5; nop\n"
    "add tmua, rf8, rf9; nop" SWITCH
    "nop; nop; ldtmu.rf7\n"
    STORE_AND_END;

static const char spill[] =
    START
    "tidx rf9; nop\n"
    "shl rf9, rf9, 4; nop\n"
    "eidx rf10; nop\n"
    "add rf9, rf9, rf10; nop\n"
    "shl rf9, rf9, 2; nop\n"
    "mov tmud, rf7; nop\n"
    "add tmuau, rf8, rf9; nop" SWITCH
    "tmuwt -; nop\n"
    "mov rf7, 0; nop\n"
    "add tmuau, rf8, rf9; nop" SWITCH
    "nop; nop; ldtmu.rf7\n"
    STORE_AND_END;

/* Invocation i samples the centre of texel (i, i). Its uniforms go on with 0.5, one over the side, and two config words. */
static const char sample[] =
    START
    "itof rf9, rf4; nop; ldunifrf.rf10\n"
    "fadd rf9, rf9, rf10; nop; ldunifrf.rf11\n"
    "nop; fmul rf9, rf9, rf11\n"
    "nop; nop; wrtmuc\n"
    "nop; nop; wrtmuc\n"
    "mov tmut, rf9; nop\n"
    "mov tmub, 0; nop\n"
    "mov tmuslod, rf9; nop" SWITCH
    "nop; nop; ldtmu.rf7\n"
    STORE_AND_END;
/* clang-format on */

static const struct ladder_kernel {
    const char *text;
    uint32_t invocations, stored_words;
    uint32_t partner; /* invocation i stores FIRST_VALUE + (i ^ partner) */
    bool uses_scratch, uses_texture;
} kernels[BRING_UP_KERNEL_COUNT] = {
    [BRING_UP_END] = { .text = only_end, .invocations = QPU_LANES },
    [BRING_UP_STORE] = { .text = START STORE_AND_END, .invocations = QPU_LANES, .stored_words = QPU_LANES },
    [BRING_UP_BARRIER] = { .text = exchange, .invocations = INVOCATIONS, .stored_words = INVOCATIONS, .partner = 48 },
    [BRING_UP_SPILL] = { .text = spill, .invocations = INVOCATIONS, .stored_words = INVOCATIONS, .uses_scratch = true },
    [BRING_UP_TEXTURE] = { .text = sample,
                           .invocations = INVOCATIONS,
                           .stored_words = INVOCATIONS,
                           .uses_texture = true },
};

static bool check_output(const struct ladder_kernel *kernel, const uint32_t *output, struct error *error)
{
    for (uint32_t i = 0; i < OUTPUT_WORDS; i++) {
        const uint32_t wanted = i < kernel->stored_words ? FIRST_VALUE + (i ^ kernel->partner) : UNTOUCHED;
        if (output[i] != wanted)
            return error_set(error, ERROR_DEVICE, "word %u of the output is 0x%08x%s, wanted 0x%08x", i, output[i],
                             output[i] == UNTOUCHED ? ", as before the job" : "", wanted);
    }
    return true;
}

/* An image that is large enough for the deepest tiling, whose texel (x, y) is FIRST_VALUE + x + 256 (x ^ y). Gives the
 * four uniforms with which `sample` reads it. */
static bool make_texture(struct runtime_pool *pool, uint32_t uniforms[4], struct error *error)
{
    const struct runtime_image_shape shape = { .format = runtime_format_of_vector(1, 4, RUNTIME_UINT),
                                               .dimension = DIMENSION_2D,
                                               .width = INVOCATIONS,
                                               .height = INVOCATIONS,
                                               .depth = 1,
                                               .layers = 1,
                                               .levels = 1,
                                               .samples = 1 };
    struct runtime_image image = { 0 };
    struct runtime_memory memory = { 0 };
    struct runtime_texture texture = { 0 };
    if (!runtime_image_plan(&shape, &image, error) ||
        !runtime_pool_take(pool, "the image", RUNTIME_USE_READ_ONLY, image.bytes, &memory, error) ||
        !runtime_texture_of_image(pool->device->identity->version, &image, memory.address, &(struct runtime_view){ 0 },
                                  &texture, error))
        return false;
    for (uint32_t y = 0; y < shape.height; y++) {
        uint32_t row[INVOCATIONS];
        for (uint32_t x = 0; x < shape.width; x++)
            row[x] = FIRST_VALUE + x + 256 * (x ^ y);
        runtime_image_write_row(&image, memory.data, (struct runtime_row){ .y = y }, (const uint8_t *)row);
    }
    uint32_t records[2][RUNTIME_RECORD_WORDS], address = 0;
    memcpy(records[0], texture.record, sizeof texture.record);
    runtime_sampler_record(&(struct runtime_sampler){ 0 }, records[1]);
    if (!runtime_pool_copy(pool, "the records", records, sizeof records, &address, error))
        return false;
    uniforms[0] = float_to_bits(0.5f);
    uniforms[1] = float_to_bits(1.0f / INVOCATIONS);
    uniforms[2] = address | RED_ONLY;
    uniforms[3] = (address + RUNTIME_RECORD_BYTES) | WHOLE_WORDS;
    return true;
}

bool bring_up_run_kernel(struct harness_device *device, enum bring_up_kernel index, struct arena *arena,
                         struct error *error)
{
    const struct ladder_kernel *kernel = &kernels[index];
    const struct v3d_identity *identity = device->gpu.identity;
    const struct qpu_source source = { .text = kernel->text, .length = strlen(kernel->text), .first_line = 1 };
    struct qpu_code words;
    struct runtime_pool pool = { .device = &device->gpu, .arena = arena };
    struct runtime_memory output, memory;
    struct v3d_launch launch = { .workgroup_size = { kernel->invocations, 1, 1 },
                                 .workgroups = { 1, 1, 1 },
                                 .threads = 4 };
    harness_device_begin_test(device, MODEL_OWN_CODE, 0, 0);
    if (!qpu_assemble(identity->version, &source, arena, &words, error) ||
        !runtime_pool_copy_code(&pool, words.words, words.count, &launch.code, error) ||
        !runtime_pool_take(&pool, "the output", RUNTIME_USE_BUFFER, 4 * OUTPUT_WORDS, &output, error) ||
        !runtime_pool_take(&pool, "memory", kernel->uses_scratch ? RUNTIME_USE_SCRATCH : RUNTIME_USE_SHARED,
                           max_u32(4 * identity->qpus * SCRATCH_BYTES, 4 * INVOCATIONS), &memory, error))
        return false;
    memset(output.data, UNTOUCHED & 0xff, output.bytes);

    uint32_t stream[7] = { output.address, FIRST_VALUE, memory.address, WHOLE_QUADS, WHOLE_QUADS };
    struct runtime_job job = { .kind = RUNTIME_JOB_COMPUTE };
    return (!kernel->uses_texture || make_texture(&pool, &stream[3], error)) &&
           runtime_pool_copy(&pool, "the uniforms", stream, sizeof stream, &launch.uniforms, error) &&
           v3d_build_dispatch(identity, &launch, &job.compute, error) &&
           runtime_submit(&device->gpu, &job, LIMIT_US, error) &&
           check_output(kernel, (const uint32_t *)(void *)output.data, error);
}
