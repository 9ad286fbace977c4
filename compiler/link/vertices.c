/* The rows that vertex and geometry shaders write to the VPM (docs/hardware/shader-stages.md, §3 and §4). */
#include "compiler/link/linker.h"

enum {
    BIN_ROWS = 6,    /* the position in clip space, and x and y on the screen */
    RENDER_ROWS = 4, /* x, y and z on the screen, and 1 / w */
    /* The words of a geometry shader's `emitted` */
    VERTEX_COUNT = 0,
    STARTS_STRIP = 1,
    /* The fields of its headers */
    LENGTH_SHIFT = 8,
    LAYER_SHIFT = 16,
    COUNT_SHIFT = 16,
};

static bool is_for_binning(const struct linker *linker)
{
    return linker->request->stage == STAGE_VERTEX_BIN || linker->request->stage == STAGE_GEOMETRY_BIN;
}

static uint32_t vertex_rows(const struct linker *linker)
{
    const uint32_t fixed =
        (is_for_binning(linker) ? (uint32_t)BIN_ROWS : RENDER_ROWS) + linker->graphics->written[IR_SLOT_POINT_SIZE];
    return (linker->request->feeds_rasteriser ? fixed : 0) + linker->request->slot_count;
}

static ir_value uniform(struct linker *linker, enum kernel_uniform_kind kind, uint32_t index)
{
    return link_detailed(linker, IR_UNIFORM, IR_NONE, kind, index);
}

/* The rows of one vertex, as they are stored. */
struct row_cursor {
    ir_value first;
    uint32_t count;
};

static void store_row(struct linker *linker, struct row_cursor *cursor, ir_value word)
{
    link_op(linker, IR_STORE_ROW, word, link_with_constant(linker, IR_ADD, cursor->first, cursor->count++));
}

static ir_value projected(struct linker *linker, uint32_t axis, ir_value scale, ir_value over_w)
{
    const ir_value scaled = link_op(linker, IR_FLOAT_MULTIPLY, link_output(linker, IR_SLOT_POSITION + axis), scale);
    return link_op(linker, IR_FLOAT_MULTIPLY, scaled, over_w);
}

static void store_fixed_rows(struct linker *linker, struct row_cursor *cursor)
{
    const ir_value over_w = link_op(linker, IR_RECIPROCAL, link_output(linker, IR_SLOT_POSITION + 3), IR_NONE);
    for (uint32_t axis = 0; axis < 4 && is_for_binning(linker); axis++)
        store_row(linker, cursor, link_output(linker, IR_SLOT_POSITION + axis));
    for (uint32_t axis = 0; axis < 2; axis++) {
        const ir_value place = projected(linker, axis, uniform(linker, UNIFORM_VIEWPORT_SCALE, axis), over_w);
        store_row(linker, cursor,
                  linker->request->target->floors_screen_position
                      ? link_op(linker, IR_FLOAT_TO_SIGNED, link_op(linker, IR_FLOAT_FLOOR, place, IR_NONE), IR_NONE)
                      : link_op(linker, IR_FLOAT_TO_SIGNED_NEAREST, place, IR_NONE));
    }
    if (!is_for_binning(linker)) {
        const ir_value depth = projected(linker, 2, uniform(linker, UNIFORM_DEPTH_SCALE, 0), over_w);
        store_row(linker, cursor, link_op(linker, IR_FLOAT_ADD, depth, uniform(linker, UNIFORM_DEPTH_OFFSET, 0)));
        store_row(linker, cursor, over_w);
    }
    if (linker->graphics->written[IR_SLOT_POINT_SIZE])
        store_row(
            linker, cursor,
            link_with_constant(linker, IR_FLOAT_MAX, link_output(linker, IR_SLOT_POINT_SIZE), float_to_bits(1.0f)));
}

static void store_vertex(struct linker *linker, ir_value first_row)
{
    struct row_cursor cursor = { first_row, 0 };
    if (linker->request->feeds_rasteriser)
        store_fixed_rows(linker, &cursor);
    for (uint32_t i = 0; i < linker->request->slot_count; i++)
        store_row(linker, &cursor, link_output(linker, linker->request->slots[i]));
    INVARIANT(linker->builder.arena, cursor.count == vertex_rows(linker));
}

void link_end_vertex_shader(struct linker *linker)
{
    store_vertex(linker, link_constant(linker, 0));
    linker->result->output_rows = vertex_rows(linker);
}

/* A load of that word of `emitted`, or with a `value` a store. */
static ir_value access_state(struct linker *linker, uint32_t word, ir_value value)
{
    const struct ir_instruction access = { .op = value ? IR_STORE : IR_LOAD,
                                           .detail = 4,
                                           .operands = { link_constant(linker, 0), value },
                                           .immediate = 4 * word,
                                           .object = linker->emitted };
    return ir_add(&linker->builder, &access);
}

void link_begin_geometry_shader(struct linker *linker)
{
    struct ir_module *module = linker->builder.program.module;
    linker->emitted = module->objects.count;
    LIST_PUSH(linker->builder.arena, &module->objects, (struct ir_object){ .space = IR_SPACE_LOCAL, .bytes = 8 });
    access_state(linker, VERTEX_COUNT, link_constant(linker, 0));
    link_end_primitive(linker);
}

/* A layer that the frame lacks would send the binner outside its memory. */
static ir_value vertex_header(struct linker *linker)
{
    const ir_value header = link_with_constant(linker, IR_OR, access_state(linker, STARTS_STRIP, IR_NONE),
                                               vertex_rows(linker) << LENGTH_SHIFT);
    if (!linker->graphics->written[IR_SLOT_LAYER])
        return header;
    const ir_value layer = link_output(linker, IR_SLOT_LAYER), none = link_constant(linker, 0);
    const ir_value exists = link_op(linker, IR_LESS_UNSIGNED, layer, uniform(linker, UNIFORM_FRAME_LAYERS, 0));
    const ir_value safe = ir_emit(&linker->builder, IR_SELECT, exists, layer, none);
    return link_op(linker, IR_OR, header, link_with_constant(linker, IR_SHIFT_LEFT, safe, LAYER_SHIFT));
}

/* Vertices beyond the declared number are dropped, as their rows would lie in another batch's segment. */
void link_emit_vertex(struct linker *linker)
{
    const uint32_t most = linker->graphics->max_vertices;
    const ir_value count = access_state(linker, VERTEX_COUNT, IR_NONE);
    link_op(linker, IR_IF, link_with_constant(linker, IR_LESS_UNSIGNED, count, most), IR_NONE);
    store_row(linker, &(struct row_cursor){ count, 1 }, vertex_header(linker));
    store_vertex(linker,
                 link_with_constant(linker, IR_ADD,
                                    link_with_constant(linker, IR_MULTIPLY_24, count, vertex_rows(linker)), 1 + most));
    link_op(linker, IR_ELSE, IR_NONE, IR_NONE);
    link_op(linker, IR_END_IF, IR_NONE, IR_NONE);
    access_state(linker, VERTEX_COUNT, link_with_constant(linker, IR_ADD, count, 1));
    access_state(linker, STARTS_STRIP, link_constant(linker, 0));
}

void link_end_primitive(struct linker *linker)
{
    access_state(linker, STARTS_STRIP, link_constant(linker, 1));
}

void link_end_geometry_shader(struct linker *linker)
{
    const uint32_t most = linker->graphics->max_vertices;
    const ir_value count =
        link_with_constant(linker, IR_MIN_UNSIGNED, access_state(linker, VERTEX_COUNT, IR_NONE), most);
    const ir_value header =
        link_with_constant(linker, IR_OR, link_with_constant(linker, IR_SHIFT_LEFT, count, COUNT_SHIFT), 1 + most);
    link_op(linker, IR_STORE_ROW, header, link_constant(linker, 0));
    linker->result->output_rows = 1 + most + most * vertex_rows(linker);
}
