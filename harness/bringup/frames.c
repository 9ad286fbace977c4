#include "harness/bringup/frames.h"

#include "qpu/assembly.h"
#include "runtime/graphics.h"

enum {
    SIDE = 96, /* two tiles each way, the second cut short */
    MARGIN = 8,
    LIMIT_US = 1000000,
    CORNERS = 3,
};

/* Pixels, with red lowest. */
#define UNTOUCHED 0xa5a5a5a5u
#define BLUE 0xffff0000u
#define YELLOW 0xff00ffffu

/* Pairs of half floats. */
#define ONE_AND_ONE 0x3c003c00u
#define ZERO_AND_ONE 0x3c000000u

/* The vertex data holds all that the GPU wants of a vertex, so both vertex programs only pass their rows on. */
struct ladder_vertex {
    float clip[4];
    int32_t screen[2]; /* from the viewport's centre, in the GPU's fractions of a pixel */
    float depth, inverse_w;
};

#define PASS_ROW(row) "ldvpmv_in rf10, " #row "; nop\nstvpmv " #row ", rf10; nop\n"
#define PASS_FOUR_ROWS PASS_ROW(0) PASS_ROW(1) PASS_ROW(2) PASS_ROW(3)
#define END "nop; nop; thrsw\nnop; nop\nnop; nop\n"
#define WAIT_AND_END "vpmwt -; nop\n" END

/* clang-format off */
static const char *const texts[STAGE_COUNT] = {
    [STAGE_VERTEX_BIN] = PASS_FOUR_ROWS PASS_ROW(4) PASS_ROW(5) WAIT_AND_END,
    [STAGE_VERTEX] = PASS_FOUR_ROWS WAIT_AND_END,
    [STAGE_FRAGMENT] = "nop; nop; ldunifrf.rf10\n"
                       "nop; nop; ldunifrf.rf11\n"
                       "nop; nop; thrsw\n"
                       "nop; nop; thrsw\n"
                       "nop; nop\n"
                       "mov tlb, rf10; nop\n"
                       "mov tlb, rf11; nop\n"
                       END,
};
/* clang-format on */

static bool assemble_pipeline(enum qpu_version version, struct arena *arena, struct graphics_pipeline *pipeline,
                              struct error *error)
{
    static const struct kernel_uniform colour[] = { { .addend = ONE_AND_ONE }, { .addend = ZERO_AND_ONE } };
    const struct graphics_vpm vpm = { .vertex_sectors = 1, .cache_batches = 4 };
    /* The bin program reads the clip position and then the first half of the screen position. */
    *pipeline = (struct graphics_pipeline){ .attributes = { { 0, { 4, 0 } }, { 1, { 2, 4 } } },
                                            .attribute_count = 2,
                                            .vpm = { vpm, vpm } };
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
        if (!texts[stage])
            continue;
        const struct qpu_source source = { .text = texts[stage], .length = strlen(texts[stage]), .first_line = 1 };
        struct qpu_code code;
        if (!qpu_assemble(version, &source, arena, &code, error))
            return false;
        const struct kernel program = { .version = version,
                                        .stage = (enum kernel_stage)stage,
                                        .code = code.words,
                                        .code_count = code.count,
                                        .uniforms = colour,
                                        .uniform_count = stage == STAGE_FRAGMENT ? COUNT_OF(colour) : 0,
                                        .threads = 4,
                                        .single_segment = stage != STAGE_FRAGMENT };
        pipeline->programs[stage] = arena_copy(arena, &program, 1, sizeof program);
    }
    return true;
}

/* A right angle near the top left corner. Its long side passes between the pixels' centres, so no tie rule matters. */
static bool place_triangle(struct runtime_pool *pool, struct runtime_draw *draw, struct error *error)
{
    const float far = SIDE - MARGIN + 0.5f, half = SIDE / 2.0f;
    const float corners[CORNERS][2] = { { MARGIN, MARGIN }, { far, MARGIN }, { MARGIN, far } };
    const float steps = pool->device->identity->version == QPU_V42 ? 256 : 64;
    struct ladder_vertex vertices[CORNERS];
    for (uint32_t i = 0; i < CORNERS; i++) {
        const float x = corners[i][0] - half, y = corners[i][1] - half;
        vertices[i] = (struct ladder_vertex){ .clip = { x / half, y / half, 0.5f, 1 },
                                              .screen = { (int32_t)(x * steps), (int32_t)(y * steps) },
                                              .depth = 0.5f,
                                              .inverse_w = 1 };
    }
    uint32_t address = 0;
    if (!runtime_pool_copy(pool, "the vertices", vertices, sizeof vertices, &address, error))
        return false;
    for (uint32_t location = 0; location < 2; location++) {
        const uint32_t offset = location ? offsetof(struct ladder_vertex, screen) : 0;
        draw->attributes[location] = (struct runtime_attribute){ .format = runtime_format_of_vector(4, 4, RUNTIME_UINT),
                                                                 .address = address + offset,
                                                                 .bytes = (uint32_t)sizeof vertices - offset,
                                                                 .stride = sizeof *vertices };
    }
    return true;
}

static bool check_pixels(const uint32_t *pixels, bool with_triangle, struct error *error)
{
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        const uint32_t x = i % SIDE, y = i / SIDE;
        const uint32_t wanted = with_triangle && x >= MARGIN && y >= MARGIN && x + y < SIDE ? YELLOW : BLUE;
        if (pixels[i] != wanted)
            return error_set(error, ERROR_DEVICE, "the pixel at x %u, y %u is 0x%08x%s, wanted 0x%08x", x, y, pixels[i],
                             pixels[i] == UNTOUCHED ? ", as before the job"
                             : pixels[i] == BLUE    ? ", the clear colour"
                                                    : "",
                             wanted);
    }
    return true;
}

bool bring_up_run_frame(struct harness_device *device, bool with_triangle, struct arena *arena, struct error *error)
{
    struct runtime_pool pool = { .device = &device->gpu, .arena = arena };
    struct runtime_memory pixels = { 0 };
    struct graphics_pipeline pipeline;
    struct runtime_draw draw = { .pipeline = &pipeline,
                                 .state = { .viewport = { .width = SIDE, .height = SIDE, .most_depth = 1 },
                                            .scissor = { .width = SIDE, .height = SIDE },
                                            .line_width = 1 },
                                 .topology = V3D_TRIANGLES,
                                 .count = CORNERS,
                                 .instances = 1 };
    harness_device_begin_test(device, MODEL_OWN_CODE, 0, 0);
    if (!runtime_pool_take(&pool, "the frame", RUNTIME_USE_BUFFER, 4 * SIDE * SIDE, &pixels, error) ||
        !assemble_pipeline(device->gpu.identity->version, arena, &pipeline, error) ||
        !place_triangle(&pool, &draw, error))
        return false;
    memset(pixels.data, UNTOUCHED & 0xff, pixels.bytes);
    const struct runtime_frame frame = {
        .width = SIDE,
        .height = SIDE,
        .layers = 1,
        .targets[0] = { .surface = { .format = runtime_format_of_vector(4, 1, RUNTIME_UNORM),
                                     .address = pixels.address,
                                     .tiling = V3D_MEMORY_RASTER,
                                     .stride = 4 * SIDE },
                        .clear = true,
                        .colour = { 0, 0, float_to_bits(1), float_to_bits(1) } },
    };
    struct runtime_job job;
    return runtime_frame_job(&pool, &frame, &draw, with_triangle, &job, NULL, error) &&
           runtime_submit(&device->gpu, &job, LIMIT_US, error) &&
           check_pixels((const uint32_t *)(void *)pixels.data, with_triangle, error);
}
