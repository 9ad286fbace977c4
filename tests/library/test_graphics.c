/* Frames through the library, with what AmberScript cannot ask for: several draws in one frame, scissors, write masks,
 * restarts, layers, levels and plain rows. */
#include "tests/library/user.h"

enum {
    BAND = 10, /* pixels; each draw is scissored to a band of its own */
    HEIGHT = 72,
    LAYERS = 2,
    MANY_DRAWS = 64,         /* enough shading for the runtime to choose double-buffering */
    FRAME_BYTES = 192 << 10, /* bounds on the workspace */
    DRAW_BYTES = 5 << 10,
    CLEARED = 0x28140a05,
    PAINT = 0x503c64c8, /* the one texel of the texture */
    CLEAR_STENCIL = 7,
    TRIANGLE_STRIP = 4, /* VkPrimitiveTopology */
    LESS = 1,           /* VkCompareOp */
    EQUAL,
    ONE = 1, /* VkBlendFactor */
};

static const char vertex_source[] = "#version 450\n"
                                    "layout(location = 0) in vec2 corner;\n"
                                    "layout(push_constant) uniform Push { float depth; };\n"
                                    "void main() { gl_Position = vec4(corner, depth, 1); }\n";

static const char fragment_source[] = "#version 450\n"
                                      "layout(binding = 0) uniform sampler2D paint;\n"
                                      "layout(location = 0) out vec4 colour;\n"
                                      "void main() { colour = texture(paint, vec2(0.5)); }\n";

/* Two strips, each clockwise on the screen. But for the restart they would cover the middle rows too. */
static const float corners[][2] = { { -1, -1 },   { 1, -1 },   { -1, -0.5f }, { 1, -0.5f },
                                    { -1, 0.5f }, { 1, 0.5f }, { -1, 1 },     { 1, 1 } };
static const uint16_t indices[] = { 0, 1, 2, 3, UINT16_MAX, 4, 5, 6, 7 };

static const struct {
    struct qpurig_draw_state state;
    float depth;
    uint32_t wanted;
} bands[] = {
    { .wanted = PAINT },
    { { .depth_test = true, .depth_compare_op = LESS }, 0.25f, PAINT },
    { { .depth_test = true, .depth_compare_op = LESS }, 0.75f, CLEARED },
    { { .cull_front = true }, .wanted = PAINT },
    { { .cull_back = true }, .wanted = CLEARED },
    { { .cull_back = true, .clockwise_is_front = true }, .wanted = PAINT },
    { { .blends = { { .kept_channels = 3 } } }, .wanted = (PAINT & 0xffff0000) | (CLEARED & 0xffff) },
    { { .blends = { { .enabled = true, { 0, ONE, ONE }, { 0, ONE, ONE } } } }, .wanted = PAINT + CLEARED },
    { { .stencil_test = true, .back = { EQUAL, .reference = CLEAR_STENCIL, .compare_mask = 255 } }, .wanted = PAINT },
    { { .stencil_test = true, .back = { EQUAL, .reference = 6, .compare_mask = 255 } }, .wanted = CLEARED },
};

enum {
    WIDTH = BAND * COUNT_OF(bands)
};

static const struct qpurig_image paint_image = { FORMAT_RGBA8, 2, .width = 1 };
static const struct qpurig_image depth_image = { FORMAT_D24_S8, 2, WIDTH, HEIGHT, .layers = LAYERS };
static const struct qpurig_image colour_image = { FORMAT_RGBA8, 2, 2 * WIDTH, 2 * HEIGHT, .layers = 3, .levels = 2 };

struct scene {
    struct user *user;
    const struct qpurig_pipeline *pipeline;
    struct qpurig_sampler sampler;
    struct qpurig_binding paint;
    struct qpurig_draw draws[MANY_DRAWS]; /* those after the bands repeat the first */
    struct qpurig_frame frame;            /* without its colour target's memory */
};

static struct qpurig_memory map_image(struct user *user, const struct qpurig_image *image)
{
    return user_map(user, RUNTIME_USE_BUFFER, NULL, qpurig_image_bytes(image, &user->error));
}

static void add_draws(struct scene *scene)
{
    const uint32_t corner_address = user_map(scene->user, RUNTIME_USE_BUFFER, corners, sizeof corners).address;
    const uint32_t index_address = user_map(scene->user, RUNTIME_USE_BUFFER, indices, sizeof indices).address;
    for (uint32_t i = 0; i < COUNT_OF(bands); i++) {
        struct qpurig_draw *draw = &scene->draws[i];
        *draw = (struct qpurig_draw){ .pipeline = scene->pipeline,
                                      .state = bands[i].state,
                                      .bindings = &scene->paint,
                                      .binding_count = 1,
                                      .push_constants = &bands[i].depth,
                                      .push_bytes = sizeof bands[i].depth,
                                      .attributes = { { corner_address, sizeof corners } },
                                      .count = COUNT_OF(indices),
                                      .index_bytes = sizeof *indices,
                                      .index_address = index_address,
                                      .restart = true };
        draw->state.scissor.x = i * BAND;
        draw->state.scissor.width = BAND;
        draw->state.scissor.height = HEIGHT;
    }
    for (uint32_t i = COUNT_OF(bands); i < MANY_DRAWS; i++)
        scene->draws[i] = scene->draws[0];
}

static struct scene *start_scene(enum qpu_version version, uint32_t format)
{
    struct user *user = user_start(version);
    struct scene *scene = ARENA_NEW(user->arena, struct scene);
    const struct qpurig_pipeline_source source = { .vertex = user_shader(user, "vert", vertex_source),
                                                   .fragment = user_shader(user, "frag", fragment_source),
                                                   .topology = TRIANGLE_STRIP,
                                                   .attributes = { { FORMAT_RG32_FLOAT, .stride = sizeof *corners } },
                                                   .target_formats = { format } };
    scene->user = user;
    scene->pipeline = qpurig_compile_pipeline(&source, &(struct qpurig_options){ .v3d = version }, &user->error);
    assert_library(user, scene->pipeline);

    const struct qpurig_memory paint = map_image(user, &paint_image);
    assert_library(user, qpurig_image_write(&paint_image, paint.data, 0, 0, &(uint32_t){ PAINT }, &user->error));
    scene->paint =
        (struct qpurig_binding){ .address = paint.address, .image = &paint_image, .sampler = &scene->sampler };
    add_draws(scene);
    scene->frame = (struct qpurig_frame){
        .v3d = version,
        .qpus = user->device.gpu.identity->qpus,
        .revision = user->device.gpu.identity->revision,
        .width = WIDTH,
        .height = HEIGHT,
        .targets = { { .clear = true, .clear_to.floats = { 5 / 255.f, 10 / 255.f, 20 / 255.f, 40 / 255.f } } },
        .depth = { map_image(user, &depth_image).address, &depth_image, .clear = true, .clear_to.floats = { 0.5f } },
        .draws = scene->draws,
        .draw_count = COUNT_OF(bands),
    };
    scene->frame.depth.clear_to.integers[1] = CLEAR_STENCIL;
    return scene;
}

static void end_scene(struct scene *scene)
{
    qpurig_free_pipeline(scene->pipeline);
    arena_destroy(scene->user->arena);
}

static void render(struct scene *scene)
{
    struct user *user = scene->user;
    const uint32_t bytes = qpurig_frame_bytes(&scene->frame, &user->error);
    assert_library(user, bytes);
    assert_in_range(bytes, 1, FRAME_BYTES + DRAW_BYTES * scene->frame.draw_count);
    const struct qpurig_memory workspace = user_map(user, RUNTIME_USE_UNKNOWN, NULL, bytes);
    struct qpurig_frame_job job;
    assert_library(user, qpurig_prepare_frame(&scene->frame, &workspace, &job, &user->error));
    user_submit(user, (struct runtime_job){ .kind = RUNTIME_JOB_FRAME,
                                            .frame = { .bin_start = job.bin_start,
                                                       .bin_end = job.bin_end,
                                                       .render_start = job.render_start,
                                                       .render_end = job.render_end,
                                                       .tile_memory = job.tile_memory,
                                                       .tile_memory_bytes = job.tile_memory_bytes,
                                                       .tile_state = job.tile_state } });
}

static uint32_t wanted_at(uint32_t x, uint32_t y)
{
    return y < HEIGHT / 4 || y >= HEIGHT - HEIGHT / 4 ? bands[x / BAND].wanted : CLEARED;
}

static void draw_into_layers(enum qpu_version version)
{
    struct scene *scene = start_scene(version, FORMAT_RGBA8);
    struct user *user = scene->user;
    const struct qpurig_memory colour = map_image(user, &colour_image);
    struct qpurig_attachment *target = scene->frame.targets;
    target->address = colour.address;
    target->image = &colour_image;
    target->level = target->first_layer = 1;
    scene->frame.layers = LAYERS;
    render(scene);

    /* With no geometry shader, the draws reach only the frame's first layer. */
    static uint32_t pixels[3][HEIGHT][WIDTH];
    for (uint32_t layer = 0; layer < COUNT_OF(pixels); layer++)
        assert_library(user, qpurig_image_read(&colour_image, colour.data, 1, layer, pixels[layer], &user->error));
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH; x++) {
            assert_int_equal(pixels[0][y][x], 0);
            assert_int_equal(pixels[1][y][x], wanted_at(x, y));
            assert_int_equal(pixels[2][y][x], CLEARED);
        }
    end_scene(scene);
}

static void each_draw_has_its_own_state(void **state)
{
    (void)state;
    draw_into_layers(QPU_V42);
    draw_into_layers(QPU_V71);
}

static void draw_into_rows(enum qpu_version version, uint32_t draw_count)
{
    enum {
        ROW = WIDTH + 12
    };
    struct scene *scene = start_scene(version, FORMAT_BGRA8);
    const struct qpurig_memory rows = user_map(scene->user, RUNTIME_USE_BUFFER, NULL, sizeof(uint32_t[HEIGHT][ROW]));
    struct qpurig_attachment *target = scene->frame.targets;
    target->address = rows.address;
    target->format = FORMAT_BGRA8;
    target->row_bytes = sizeof(uint32_t[ROW]);
    scene->frame.draw_count = draw_count;
    render(scene);

    const uint32_t(*pixels)[ROW] = rows.data;
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < ROW; x++) {
            const uint32_t rgba = x < WIDTH ? wanted_at(x, y) : 0;
            assert_int_equal(pixels[y][x], (rgba & 0xff00ff00) | (rgba & 0xff) << 16 | (rgba >> 16 & 0xff));
        }
    end_scene(scene);
}

static void a_frame_can_be_the_rows_of_a_display(void **state)
{
    (void)state;
    draw_into_rows(QPU_V42, COUNT_OF(bands));
    draw_into_rows(QPU_V71, COUNT_OF(bands));
}

static void double_buffering_changes_no_pixel(void **state)
{
    (void)state;
    draw_into_rows(QPU_V42, MANY_DRAWS);
    draw_into_rows(QPU_V71, MANY_DRAWS);
}

static void assert_refused(struct scene *scene, const struct qpurig_memory *workspace, const char *cause)
{
    struct qpurig_frame_job job;
    assert_false(qpurig_prepare_frame(&scene->frame, workspace, &job, &scene->user->error));
    assert_contains(scene->user->error.message, cause);
}

static void a_frame_that_cannot_be_drawn_has_a_cause(void **state)
{
    (void)state;
    struct scene *scene = start_scene(QPU_V42, FORMAT_RGBA8);
    const struct qpurig_memory workspace = user_map(scene->user, RUNTIME_USE_UNKNOWN, NULL, 2 * FRAME_BYTES);
    assert_int_equal(qpurig_frame_bytes(&scene->frame, &scene->user->error), 0);
    assert_refused(scene, &workspace, "draw 0: it has no pipeline");

    struct qpurig_attachment *target = scene->frame.targets;
    target->address = map_image(scene->user, &colour_image).address;
    target->image = &paint_image;
    assert_refused(scene, &workspace, "location 0: an attachment must be");
    target->image = &colour_image;
    assert_refused(scene, &(struct qpurig_memory){ workspace.data, workspace.address, 8192 }, "more than 8192 bytes");
    assert_refused(scene, &(struct qpurig_memory){ workspace.data, workspace.address + 64, 8192 }, "multiple of 4096");
    scene->draws[2].binding_count = 0;
    assert_refused(scene, &workspace, "binding 0");
    end_scene(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_draw_has_its_own_state),
        cmocka_unit_test(a_frame_can_be_the_rows_of_a_display),
        cmocka_unit_test(double_buffering_changes_no_pixel),
        cmocka_unit_test(a_frame_that_cannot_be_drawn_has_a_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
