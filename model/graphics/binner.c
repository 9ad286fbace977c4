/* The bin job: reads its list, runs the coordinate shader on each draw, and lists each primitive in the tiles that it
 * may cover (docs/hardware/control-lists.md, sections 3, 5 and 10).
 *
 * A job must stop whenever it waits for threads or for memory, so it is a loop of small steps:
 *
 *     READING -> OPENING -> GATHERING -> SHADING -> BINNING
 *        ^        |   ^        ^                       |
 *        +--------+   +--------+-----------------------+      to the next group, indirect record or packet */
#include "model/core/floats.h"
#include "model/graphics/frames.h"
#include "model/graphics/group.h"
#include "model/graphics/registers.h"
#include "model/graphics/shapes.h"
#include "model/graphics/stages.h"

#include <math.h>

enum phase {
    READING,
    OPENING,
    GATHERING,
    SHADING,
    BINNING,
    FLUSHED,
};

struct binner {
    struct model_run *run;
    enum phase phase;
    struct model_list list;
    uint32_t layers;
    struct model_frame *frame;
    bool has_started;

    struct model_draw state;
    uint32_t index_address, index_buffer_bytes;
    uint32_t base_vertex, base_instance; /* for the next draw alone */
    uint32_t depth_writes;               /* see `earlier_depth_writes` */

    /* Of the draw in the list's latest packet. */
    uint32_t draws_opened;
    const struct model_draw *kept_state; /* the frame's copy, once a primitive needs one */
    struct model_shaders shaders;
    struct model_shaper shaper;
    struct model_assembly assembly;
    struct model_input input; /* whose invocations are being added, if `invocation` is not 0 */
    struct model_group *group;
    uint32_t inputs_binned;
    struct model_shapes shapes;
};

static bool is_draw(enum v3d_packet_kind kind)
{
    return kind >= V3D_PACKET_DRAW && kind <= V3D_PACKET_DRAW_INDEXED_INDIRECT;
}

static void take_set_up(struct binner *binner)
{
    const struct model_list *list = &binner->list;
    const enum v3d_packet_kind kind = list->packet.kind;
    if (binner->has_started || (kind != V3D_PACKET_START_BINNING && binner->frame))
        model_list_object(list, RULE_FIRM, "the set-up is out of order: layers, mode and start come once, as named");
    else if (kind == V3D_PACKET_LAYERS)
        binner->layers = list->packet.count;
    else if (kind == V3D_PACKET_BIN_MODE)
        binner->frame = model_frame_begin(list, binner->layers);
    else if (binner->frame)
        binner->has_started = true;
    else
        model_list_object(list, RULE_FIRM, "no Tile Binning Mode Cfg comes before it");
}

static void read_packet(struct binner *binner)
{
    struct model_list *list = &binner->list;
    const struct v3d_packet *packet = &list->packet;
    if (!model_list_advance(list)) {
        if (model_run_goes_on(binner->run))
            model_object(binner->run->model, RULE_FIRM, "bin list: it ends at 0x%x with no Flush", list->end);
    } else if (packet->kind == V3D_PACKET_NOP || packet->kind == V3D_PACKET_FLUSH_VERTEX_CACHE) {
        return;
    } else if (packet->kind >= V3D_PACKET_RENDER_MODE) {
        model_list_object(list, RULE_FIRM, "it belongs in a render list");
    } else if (packet->kind >= V3D_PACKET_LAYERS && packet->kind <= V3D_PACKET_START_BINNING) {
        take_set_up(binner);
    } else if (!binner->has_started) {
        model_list_object(list, RULE_FIRM, "it comes before Start Tile Binning");
    } else if (packet->kind == V3D_PACKET_FLUSH) {
        binner->frame->is_binned = true;
        binner->phase = FLUSHED;
    } else if (packet->kind == V3D_PACKET_INDEX_BUFFER) {
        binner->index_address = packet->index_buffer.address;
        binner->index_buffer_bytes = packet->index_buffer.bytes;
    } else if (packet->kind == V3D_PACKET_BASES) {
        binner->base_vertex = packet->bases.vertex;
        binner->base_instance = packet->bases.instance;
    } else if (is_draw(packet->kind)) {
        binner->draws_opened = 0;
        binner->phase = OPENING;
    } else {
        model_draw_set_state(&binner->state, list);
    }
}

/* Replaces what an indirect draw takes from its next record. `first` becomes bytes, as in a direct draw. */
static bool read_indirect(struct binner *binner, bool is_indexed, struct v3d_draw_fields *draw)
{
    uint32_t words[5];
    if (!model_read_bytes(binner->run, draw->address + 4 * draw->stride_words * binner->draws_opened, words,
                          is_indexed ? 20 : 16, "an indirect draw"))
        return false;
    draw->count = words[0];
    draw->instances = words[1];
    draw->first = is_indexed ? words[2] << draw->index_type : words[2];
    binner->base_vertex = is_indexed ? words[3] : 0;
    binner->base_instance = words[is_indexed ? 4 : 3];
    return true;
}

static bool find_indices(struct binner *binner, const struct v3d_draw_fields *draw)
{
    struct model_assembly *assembly = &binner->assembly;
    const uint32_t bytes = binner->index_buffer_bytes;
    if (draw->index_type > V3D_INDEX_32)
        return model_list_object(&binner->list, RULE_FIRM, "there is no index type 3");
    assembly->index_address = binner->index_address + draw->first;
    assembly->index_bytes = 1u << draw->index_type;
    assembly->restarts = draw->restart;
    assembly->first_vertex = binner->base_vertex;
    assembly->count = min_u32(draw->count, draw->first < bytes ? (bytes - draw->first) >> draw->index_type : 0);
    return assembly->count == draw->count ||
           model_list_object(&binner->list, RULE_OPEN, "%u indices from byte %u pass the index buffer's %u bytes",
                             draw->count, draw->first, bytes);
}

static bool check_draw(struct binner *binner)
{
    const struct model_draw *state = &binner->state;
    if (!model_draw_check(state, &binner->list, &binner->frame->size) ||
        !model_shaders_read(binner->run, state, V3D_BIN_PASS, &binner->shaders))
        return false;
    const enum v3d_primitive_type type = binner->shaders.type;
    const bool has_lines = type == V3D_TYPE_LINES ||
                           (type == V3D_TYPE_TRIANGLES && state->switches.wireframe && !state->switches.point_fill);
    return !has_lines || model_draw_has(state, V3D_PACKET_LINE_WIDTH) ||
           model_list_object(&binner->list, RULE_OPEN, "the draw needs Line Width, which this job has not sent");
}

static void open_group(struct binner *binner)
{
    model_group_open(binner->group, &binner->state, &binner->shaders);
    binner->inputs_binned = 0;
    binner->phase = GATHERING;
}

static void open_draw(struct binner *binner)
{
    const enum v3d_packet_kind kind = binner->list.packet.kind;
    struct v3d_draw_fields draw = binner->list.packet.draw;
    struct model_draw *state = &binner->state;
    const bool is_indirect = kind == V3D_PACKET_DRAW_INDIRECT || kind == V3D_PACKET_DRAW_INDEXED_INDIRECT;
    const bool is_indexed = kind == V3D_PACKET_DRAW_INDEXED || kind == V3D_PACKET_DRAW_INDEXED_INSTANCED ||
                            kind == V3D_PACKET_DRAW_INDEXED_INDIRECT;
    if (binner->draws_opened == (is_indirect ? draw.count : 1)) {
        binner->base_vertex = binner->base_instance = 0;
        binner->phase = READING;
        return;
    }
    if (kind == V3D_PACKET_DRAW || kind == V3D_PACKET_DRAW_INDEXED)
        draw.instances = 1;
    if (is_indirect && !read_indirect(binner, is_indexed, &draw))
        return;
    binner->draws_opened++;
    state->input_vertices = model_mode_vertices(draw.mode);
    state->base_instance = binner->base_instance;
    state->earlier_depth_writes = binner->depth_writes;
    binner->depth_writes |= state->switches.z_updates ? state->switches.depth_function : 0;
    binner->assembly = (struct model_assembly){ .mode = draw.mode,
                                                .first_provokes = state->switches.first_provokes,
                                                .count = draw.count,
                                                .instances = draw.instances,
                                                .first_vertex = draw.first };
    if (!state->input_vertices)
        model_list_object(&binner->list, RULE_FIRM, "there is no primitive mode %u", draw.mode);
    if (!state->input_vertices || (is_indexed && !find_indices(binner, &draw)) || !check_draw(binner))
        return;
    if (!binner->group)
        binner->group = model_group_create(binner->run);
    binner->kept_state = NULL;
    model_shaper_set(&binner->shaper, binner->run, state, binner->shaders.type);
    open_group(binner);
}

static bool draw_has_more(const struct binner *binner)
{
    return binner->input.invocation || !model_assembly_is_done(&binner->assembly);
}

static void gather(struct binner *binner)
{
    if (!draw_has_more(binner) || !model_group_has_room(binner->group)) {
        binner->phase = SHADING;
    } else if (binner->input.invocation || model_assembly_step(binner->run, &binner->assembly, &binner->input)) {
        model_group_add(binner->group, &binner->input);
        binner->input.invocation = (binner->input.invocation + 1) % binner->shaders.invocations;
    }
}

static void read_vertices(const struct binner *binner, const struct model_primitive *primitive,
                          struct model_screen_vertex vertices[3])
{
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t *rows = primitive->rows[i];
        vertices[i] = (struct model_screen_vertex){
            .xs = (int32_t)rows[BIN_ROW_XS],
            .ys = (int32_t)rows[BIN_ROW_YS],
            .point_size =
                binner->shaders.record.point_size ? bits_to_float(rows[BIN_ROW_POINT_SIZE]) : binner->state.point_size,
        };
        memcpy(vertices[i].clip, &rows[BIN_ROW_CLIP], sizeof vertices[i].clip);
    }
}

/* The shader and the clipper each apply the viewport's scale. If the two differ, only clipped primitives show it. */
static bool check_scale(const struct binner *binner, const struct model_screen_vertex *vertex)
{
    const int32_t given[2] = { vertex->xs, vertex->ys };
    for (uint32_t axis = 0; axis < 2; axis++) {
        const double wanted = (double)vertex->clip[axis] * binner->state.xy_scale[axis] / vertex->clip[3];
        if (fabs(wanted - given[axis]) > model_screen_units(binner->run->version) && vertex->clip[3] < 0x1p100f)
            return model_list_object(&binner->list, RULE_FORGIVEN,
                                     "the shader's %s is %d, where its clip position and Clipper XY Scaling give %d",
                                     axis ? "Ys" : "Xs", (int)given[axis], (int)model_float_to_signed((float)wanted));
    }
    return true;
}

static const struct model_binned *keep(struct binner *binner, uint32_t end,
                                       const struct model_screen_vertex vertices[3], bool clips)
{
    struct arena *arena = binner->frame->arena;
    if (!binner->kept_state)
        binner->kept_state = arena_copy(arena, &binner->state, 1, sizeof binner->state);
    struct model_binned *binned = ARENA_NEW(arena, struct model_binned);
    float(*clip)[4] = clips ? arena_uninitialised(arena, 3, sizeof *clip) : NULL;
    *binned = (struct model_binned){ .draw = binner->kept_state,
                                     .input = binner->group->inputs[binner->inputs_binned],
                                     .end = end,
                                     .clip = (const float(*)[4])clip };
    for (uint32_t i = 0; i < 3; i++) {
        binned->screen[i][0] = vertices[i].xs;
        binned->screen[i][1] = vertices[i].ys;
        if (clips)
            memcpy(clip[i], vertices[i].clip, sizeof clip[i]);
    }
    return binned;
}

static void list_shape(struct binner *binner, const struct model_shape *shape, uint32_t layer,
                       const struct model_binned *binned)
{
    struct model_frame *frame = binner->frame;
    const uint32_t width = frame->size.tile_width, height = frame->size.tile_height;
    for (uint32_t row = shape->box.top / height; row * height < shape->box.bottom; row++) {
        const struct model_box span = model_shape_span(
            shape, (struct model_box){ shape->box.left, row * height, shape->box.right, (row + 1) * height });
        for (uint32_t column = span.left / width; column * width < span.right; column++) {
            const uint32_t tile = (layer * frame->size.tiles_down + row) * frame->size.tiles_across + column;
            const struct model_tile_list *list = &frame->lists[tile];
            const bool has_it = list->primitives.count && list->primitives.items[list->primitives.count - 1] == binned;
            model_spend_steps(binner->run, 1);
            if (!has_it)
                model_frame_add(binner->run, frame, tile, binned);
        }
    }
}

static void bin_primitive(struct binner *binner, uint32_t end)
{
    struct model_primitive primitive;
    struct model_screen_vertex vertices[3];
    model_spend_steps(binner->run, 1);
    if (!model_group_primitive(binner->group, binner->inputs_binned, end, &primitive) || primitive.is_undefined)
        return;
    if (primitive.layer >= binner->frame->layers) {
        model_list_object(&binner->list, RULE_FIRM, "the geometry shader chooses layer %u, and the frame has %u",
                          primitive.layer, binner->frame->layers);
        return;
    }
    read_vertices(binner, &primitive, vertices);
    const bool may_clip = binner->shaders.record.clipping;
    const bool clips = may_clip && model_shaper_must_clip(&binner->shaper, vertices);
    if (may_clip && !clips && !check_scale(binner, &vertices[0]))
        return;
    model_shapes_make(&binner->shaper, vertices, clips, &binner->shapes);
    const struct model_binned *binned = binner->shapes.count ? keep(binner, end, vertices, clips) : NULL;
    for (uint32_t i = 0; i < binner->shapes.count; i++)
        list_shape(binner, &binner->shapes.items[i], primitive.layer, binned);
}

static void bin_input(struct binner *binner)
{
    if (binner->inputs_binned < binner->group->outputs.count) {
        for (uint32_t end = 0; end < model_group_ends(binner->group, binner->inputs_binned); end++)
            bin_primitive(binner, end);
        binner->inputs_binned++;
    } else if (draw_has_more(binner)) {
        open_group(binner);
    } else {
        model_spend_steps(binner->run, 1);
        binner->phase = OPENING;
    }
}

/* False if the job must wait. */
static bool step(struct binner *binner, uint64_t now)
{
    switch (binner->phase) {
    case READING:
        read_packet(binner);
        return true;
    case OPENING:
        open_draw(binner);
        return true;
    case GATHERING:
        gather(binner);
        return true;
    case SHADING:
        if (!model_group_shade(binner->run, binner->group, now))
            return false;
        binner->phase = BINNING;
        return true;
    case BINNING:
        if (!model_frame_take_memory(binner->run, binner->frame))
            return false;
        bin_input(binner);
        return true;
    default:
        return false;
    }
}

static bool feed(struct model_run *run, uint64_t now)
{
    struct binner *binner = run->job;
    const uint64_t enough = run->work + GRAPHICS_STEPS_AT_ONCE;
    while (run->work < enough && model_run_goes_on(run) && step(binner, now))
        continue;
    model_lists_note_position(&binner->list, V3D_BIN_PASS);
    return binner->phase != FLUSHED;
}

static void start(struct model_run *run)
{
    const struct model_list_registers *registers = &run->model->gpu.lists;
    struct binner *binner = run->job = ARENA_NEW(run->arena, struct binner);
    binner->run = run;
    binner->list = (struct model_list){
        .run = run, .name = "bin list", .address = registers->starts[V3D_BIN_PASS], .end = registers->ends[V3D_BIN_PASS]
    };
    binner->layers = 1;
    binner->state.point_size = 1;
}

static void finish(struct model_run *run)
{
    model_lists_finish(run->model, V3D_BIN_PASS);
}

const struct model_launcher model_bin_launcher = {
    .name = "bin",
    .start = start,
    .feed = feed,
    .thread_ended = model_vertex_thread_ended,
    .locate = model_stage_locate,
    .finish = finish,
};
