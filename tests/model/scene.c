#include "tests/model/scene.h"

#include "base/text.h"
#include "hal/v3d/memory.h"
#include "qpu/assembly.h"

struct builder {
    const struct scene *scene;
    const struct v3d_identity *identity;
    struct arena *arena;
    struct scene_memory *memory;
    struct error *error;
    bool failed;
    uint32_t units; /* of Xs, to a pixel */
    struct v3d_program_fields programs[SCENE_PROGRAMS];
};

/* The attributes are the output rows, so the vertex stages only copy. */
struct attributes {
    float clip[4];
    int32_t xs, ys;
    float zs, inverse_w, colour[4];
};

#define VARYING(rf) "nop; nop; ldvary." #rf "\nnop; fmul " #rf ", " #rf ", $W\nfadd " #rf ", " #rf ", $C; nop\n"

static const char fragment_shader[] = VARYING(rf4) VARYING(rf5) VARYING(rf6) VARYING(
    rf7) "# work\n"
         "nop; nop; thrsw\nnop; nop; thrsw\nnop; nop\n# locked\n"
         "vfpack tlb, rf4, rf5; nop\nvfpack tlb, rf6, rf7; nop\n# written\nnop; nop; thrsw\nnop; nop\nnop; nop\n";

static void write_geometry_shader(struct text *text, uint32_t rows)
{
    text_printf(text,
                "mov rf5, 3; nop\nshl rf5, rf5, 8; nop\nshl rf5, rf5, 8; nop\nor rf5, rf5, 4; nop\nstvpmv 0, rf5; nop\n"
                "mov rf5, %u; nop\nshl rf5, rf5, 8; nop\n# header\nstvpmv 2, rf5; nop\nstvpmv 3, rf5; nop\n"
                "or rf5, rf5, 1; nop\nstvpmv 1, rf5; nop\nmov rf6, 4; nop\n",
                rows);
    for (uint32_t word = 0; word < 3 * rows; word++)
        text_printf(text, "mov rf7, %u; nop\nldvpmg_in rf4, %u, rf7; nop\nstvpmd rf6, rf4; nop\nadd rf6, rf6, 1; nop\n",
                    word / rows, word % rows);
}

static const char *write_program(const struct builder *builder, enum scene_program program)
{
    const uint32_t rows = program == SCENE_COORDINATE || program == SCENE_BIN_GEOMETRY ? 6 : 8;
    struct text text = { .arena = builder->arena };
    if (program == SCENE_FRAGMENT)
        return fragment_shader;
    if (program >= SCENE_BIN_GEOMETRY)
        write_geometry_shader(&text, rows);
    for (uint32_t row = 0; row < rows && program < SCENE_BIN_GEOMETRY; row++)
        text_printf(&text, "ldvpmv_in rf4, %u; nop\nstvpmv %u, rf4; nop\n", row, row);
    text_printf(&text, "# work\nvpmwt -; nop\nnop; nop; thrsw\nnop; nop\nnop; nop\n");
    return arena_string(builder->arena, text.bytes.items, text.bytes.count);
}

static const char *replace(struct arena *arena, const char *source, const char *old, const char *new)
{
    const char *found = strstr(source, old);
    struct text text = { .arena = arena };
    INVARIANT(arena, found);
    text_printf(&text, "%.*s%s%s", (int)(found - source), source, new, found + strlen(old));
    return arena_string(arena, text.bytes.items, text.bytes.count);
}

static void add_program(struct builder *builder, enum scene_program program, uint32_t uniforms)
{
    const struct scene *scene = builder->scene;
    struct scene_memory *memory = builder->memory;
    const bool is_42 = builder->identity->version == QPU_V42;
    const char *text = write_program(builder, program);
    if (scene->text && scene->program == program)
        text = replace(builder->arena, text, scene->text, scene->replacement);
    while (strstr(text, "$W"))
        text = replace(builder->arena, text, "$W", is_42 ? "rf0" : "rf3");
    while (strstr(text, "$C"))
        text = replace(builder->arena, text, "$C", is_42 ? "r5" : "rf0");
    const struct qpu_source source = { .text = text, .length = strlen(text), .first_line = 1 };
    struct qpu_code code;
    builder->failed =
        builder->failed || !qpu_assemble(builder->identity->version, &source, builder->arena, &code, builder->error);
    if (builder->failed)
        return;
    builder->programs[program] = (struct v3d_program_fields){
        (SCENE_CODE + memory->code_bytes) | (is_42 ? 4 : 0) | (program == SCENE_FRAGMENT ? 0 : 2), uniforms
    };
    memcpy(memory->code + memory->code_bytes, code.words, sizeof *code.words * code.count);
    memory->code_bytes += (uint32_t)sizeof *code.words * code.count;
}

static uint32_t here(const struct builder *builder)
{
    return SCENE_LISTS + builder->memory->list_bytes;
}

static uint32_t add_bytes(struct builder *builder, const void *bytes, uint32_t count)
{
    memcpy(builder->memory->lists + builder->memory->list_bytes, bytes, count);
    builder->memory->list_bytes += count;
    return here(builder) - count;
}

static void add(struct builder *builder, struct v3d_packet packet)
{
    const enum v3d_dialect dialect = v3d_dialect(builder->identity->version, builder->identity->revision);
    const enum v3d_packet_kind kind = packet.kind;
    uint8_t bytes[V3D_PACKET_MOST_BYTES];
    for (size_t i = 0; i < COUNT_OF(builder->scene->edits); i++)
        if (builder->scene->edits[i].kind == kind)
            memcpy((char *)&packet + builder->scene->edits[i].member, &builder->scene->edits[i].value,
                   sizeof(uint32_t));
    if (builder->failed || !v3d_packet_length(dialect, packet.kind))
        return;
    builder->failed = !v3d_packet_pack(dialect, &packet, bytes, builder->error);
    add_bytes(builder, bytes, v3d_packet_length(dialect, packet.kind));
}

#define ADD(name, ...) add(builder, (struct v3d_packet){ .kind = V3D_##name, __VA_ARGS__ })
#define ADD_BARE(name) add(builder, (struct v3d_packet){ .kind = V3D_PACKET_##name })

static uint32_t vertex_count(const struct scene *scene)
{
    return scene->vertex_count ? scene->vertex_count : 3;
}

static uint32_t add_vertices(struct builder *builder)
{
    static const struct scene_vertex triangle[] = { { 0, 0, .colour = { 1, 0, 0, 1 } },
                                                    { 64, 0, .colour = { 1, 0, 0, 1 } },
                                                    { 0, 64, .colour = { 1, 0, 0, 1 } } };
    const struct scene *scene = builder->scene;
    const uint32_t first = here(builder);
    for (uint32_t i = 0; i < vertex_count(scene); i++) {
        const struct scene_vertex *vertex = scene->vertex_count ? &scene->vertices[i] : &triangle[i];
        const float w = vertex->w != 0 ? vertex->w : 1, x = vertex->x - SCENE_SIDE / 2.0f,
                    y = vertex->y - SCENE_SIDE / 2.0f;
        struct attributes attributes = { { 2 * x / SCENE_SIDE * w, 2 * y / SCENE_SIDE * w, vertex->z * w, w },
                                         (int32_t)(x * (float)builder->units),
                                         (int32_t)(y * (float)builder->units),
                                         vertex->z,
                                         1 / w };
        memcpy(attributes.colour, vertex->colour, sizeof attributes.colour);
        add_bytes(builder, &attributes, sizeof attributes);
    }
    return first;
}

static uint32_t add_records(struct builder *builder, uint32_t vertices)
{
    const struct v3d_program_fields *programs = builder->programs;
    const uint32_t input_size = builder->identity->version == QPU_V42;
    builder->memory->list_bytes = round_up(builder->memory->list_bytes, V3D_SHADER_RECORD_ALIGNMENT);
    const uint32_t start = here(builder);
    if (builder->scene->has_geometry) {
        ADD(RECORD_GEOMETRY, .geometry = { programs[SCENE_BIN_GEOMETRY], programs[SCENE_GEOMETRY] });
        ADD(RECORD_GEOMETRY_COMMON, .geometry_common = { V3D_TYPE_TRIANGLES, 1, V3D_COMMON_WITHOUT_TESSELLATION });
        for (uint32_t pass = 0; pass < V3D_PASSES; pass++)
            ADD(RECORD_GEOMETRY_SEGMENTS, .geometry_segments = { 4, 0, 0, 1, V3D_SEGMENTS_WITHOUT_TESSELLATION });
    }
    struct v3d_shader_record record = {
        .fragment = programs[SCENE_FRAGMENT], .varyings = 4, .clipping = 1, .centre_w = 1, .no_implicit_varyings = 1
    };
    for (uint32_t pass = 0; pass < V3D_PASSES; pass++)
        record.vertex[pass] = (struct v3d_vertex_fields){ programs[pass], .input_size = input_size, .input_segments = 1,
                                                          .output_size = 1 };
    ADD(RECORD_SHADER, .shader = record);
    static const uint32_t values_read[3][V3D_PASSES] = { { 4, 0 }, { 2, 4 }, { 0, 4 } };
    for (uint32_t i = 0; i < 3; i++)
        ADD(RECORD_ATTRIBUTE, .attribute = { vertices + 16 * i, 4, V3D_ATTRIBUTE_FLOAT,
                                             .values_read = { values_read[i][0], values_read[i][1] },
                                             .stride = sizeof(struct attributes), .highest_index = 0xffffff });
    return start;
}

#define MODE .width = SCENE_SIDE, .height = SCENE_SIDE, .targets = 1, .tile_width_code = 3, .tile_height_code = 3

static void add_bin_list(struct builder *builder, uint32_t records, uint32_t indices)
{
    const float scale = (float)builder->units * SCENE_SIDE / 2;
    const enum v3d_packet_kind shaders =
        builder->scene->has_geometry ? V3D_PACKET_SHADERS_WITH_GEOMETRY : V3D_PACKET_SHADERS;
    ADD(PACKET_LAYERS, .count = 1);
    ADD(PACKET_BIN_MODE, .mode = { MODE });
    ADD_BARE(FLUSH_VERTEX_CACHE);
    ADD_BARE(START_BINNING);
    ADD(PACKET_VERTEX_CACHE_SIZE, .vertex_cache = { 4, 4 });
    add(builder, (struct v3d_packet){ shaders, .shaders = { records, 3 } });
    ADD(PACKET_SWITCHES, .switches = { 1, 1, 1, .line_shape = V3D_LINE_RECTANGLE, .depth_function = V3D_ALWAYS,
                                       .first_provokes = 1, .z_clipping = V3D_Z_CLIP_FROM_ZERO });
    ADD_BARE(ZERO_FLAT_FLAGS);
    ADD_BARE(ZERO_NO_PERSPECTIVE_FLAGS);
    ADD_BARE(ZERO_CENTROID_FLAGS);
    ADD(PACKET_CLIP_WINDOW, .window = { 0, 0, SCENE_SIDE, SCENE_SIDE });
    ADD(PACKET_XY_SCALE, .xy_scale = { scale, scale });
    ADD(PACKET_Z_TRANSFORM, .z_transform = { 1, 0 });
    ADD(PACKET_Z_PLANES, .range = { 0, 1 });
    ADD(PACKET_VIEWPORT_OFFSET, .viewport_offset = { 128 * SCENE_SIDE, 128 * SCENE_SIDE });
    ADD(PACKET_OCCLUSION_COUNTER, .address = SCENE_COUNTER);
    ADD(PACKET_LINE_WIDTH, .size = 2);
    ADD(PACKET_POINT_SIZE, .size = 3);
    ADD(PACKET_SAMPLE_STATE, .samples = { 15, 1 });
    ADD(PACKET_WRITE_MASKS, .mask = 0xfff0);
    ADD(PACKET_INDEX_BUFFER, .index_buffer = { indices, sizeof builder->scene->indices });
    ADD(PACKET_DRAW_INSTANCED, .draw = { V3D_TRIANGLES, vertex_count(builder->scene), 1, .index_type = V3D_INDEX_16 });
    ADD_BARE(FLUSH);
}

static void add_generic_list(struct builder *builder)
{
    ADD_BARE(IMPLICIT_TILE);
    ADD_BARE(END_OF_LOADS);
    ADD(PACKET_LIST_FORMAT, .list_format = { V3D_TYPE_TRIANGLES });
    ADD_BARE(INSTANCE_ID);
    ADD_BARE(DRAW_TILE);
    ADD(PACKET_STORE,
        .transfer = { .image_format = V3D_IMAGE_RGBA8, .stride = 4 * SCENE_SIDE, .address = SCENE_IMAGE, .clear = 1 });
    ADD_BARE(END_OF_TILE);
    ADD_BARE(RETURN);
}

/* As bytes, so that a test's changes to the real tile do not reach them. */
static void add_dummy_tiles(struct builder *builder)
{
    static const uint8_t start[18] = { 124, 0, 0, 0, 26, 29, V3D_BUFFER_NONE }, end[] = { 27 };
    for (uint32_t i = 0; i < 2; i++) {
        add_bytes(builder, start, sizeof start);
        if (i == 0)
            ADD(PACKET_CLEAR, .clear = { 1, 1 });
        add_bytes(builder, end, sizeof end);
    }
}

static void add_render_list(struct builder *builder, uint32_t generic_start, uint32_t generic_end)
{
    ADD(PACKET_RENDER_MODE, .mode = { MODE, .no_early_z = 1 });
    ADD(PACKET_TARGET_PART_1,
        .target = { .clear = { (uint32_t)SCENE_BLUE }, .stride = SCENE_SIDE / 2, .type_and_clamp = 8 });
    ADD(PACKET_COLOUR_TYPES, .colours = { { .type = V3D_INTERNAL_8 } });
    ADD(PACKET_ZS_CLEAR, .zs_clear = { 1 });
    ADD(PACKET_LIST_BLOCK_SIZE, .list_blocks = { .chained = 1 });
    ADD(PACKET_SUPERTILES, .supertiles = { 1, 1, 1, 1, 1, 1 });
    if (!builder->scene->lacks_dummy_tiles)
        add_dummy_tiles(builder);
    ADD(PACKET_LIST_BASE, .address = SCENE_TILE_MEMORY);
    ADD(PACKET_GENERIC_LIST, .generic_list = { generic_start, generic_end });
    ADD_BARE(SUPERTILE);
    ADD_BARE(END_OF_RENDERING);
}

static bool build(void *context, struct error *error)
{
    (void)error;
    struct builder *builder = context;
    struct v3d_frame *frame = &builder->memory->frame;
    const uint32_t uniforms = add_bytes(builder, &builder->scene->uniform, sizeof(uint32_t));
    for (enum scene_program program = 0; program < SCENE_PROGRAMS; program++)
        add_program(builder, program, uniforms);
    const uint32_t indices = add_bytes(builder, builder->scene->indices, sizeof builder->scene->indices);
    const uint32_t records = add_records(builder, add_vertices(builder));
    frame->bin_start = here(builder);
    add_bin_list(builder, records, indices);
    frame->bin_end = here(builder);
    add_generic_list(builder);
    frame->render_start = here(builder);
    add_render_list(builder, frame->bin_end, frame->render_start);
    frame->render_end = here(builder);
    return !builder->failed;
}

bool scene_load(const struct scene *scene, struct v3d *v3d, struct model *model, struct arena *arena,
                struct scene_memory *memory, struct error *error)
{
    static const struct {
        const char *name;
        uint32_t address, bytes;
        enum model_region_kind kind;
    } regions[] = {
        { "lists", SCENE_LISTS, 0x1000, MODEL_REGION_READ_ONLY },
        { "code", SCENE_CODE, 0x1000, MODEL_REGION_CODE },
        { "image", SCENE_IMAGE, 4 * SCENE_SIDE * SCENE_SIDE, MODEL_REGION_BUFFER },
        { "counter", SCENE_COUNTER, 4, MODEL_REGION_BUFFER },
        { "tile memory", SCENE_TILE_MEMORY, 0x3000, MODEL_REGION_BUFFER },
        { "tile state", SCENE_TILE_STATE, 0x1000, MODEL_REGION_BUFFER },
    };
    struct v3d_region mapped[COUNT_OF(regions)];
    v3d_unmap_all(v3d);
    model_forget_regions(model);
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        if (!v3d_map_at(v3d, regions[i].address, regions[i].bytes, &mapped[i], error) ||
            !model_describe(model, regions[i].address, regions[i].bytes, regions[i].kind, regions[i].name, error))
            return false;
    *memory = (struct scene_memory){
        .frame = { .tile_memory = SCENE_TILE_MEMORY, .tile_memory_bytes = 0x3000, .tile_state = SCENE_TILE_STATE },
        .lists = mapped[0].data,
        .code = mapped[1].data,
        .pixels = (const uint32_t *)(void *)mapped[2].data,
        .counter = (const uint32_t *)(void *)mapped[3].data,
    };
    struct builder builder = { scene,  &v3d->identity, arena,
                               memory, error,          .units = v3d->identity.version == QPU_V42 ? 256 : 64 };
    return arena_guard(arena, build, &builder, error);
}
