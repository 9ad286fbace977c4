/* A group's fragments all end before the next group is shaded, since they read its varyings. So the threads that run
 * at one time are all of one draw and one stage. */
#include "model/graphics/tile_drawing.h"

#include "model/graphics/rasteriser.h"

enum phase {
    GATHERING,
    SHADING,
    CHOOSING, /* the next primitive of the group */
    RASTERISING,
    DRAINING,
};

struct model_tile_drawing {
    struct model_run *run;
    enum phase phase;
    const struct model_tile_list *list;
    uint32_t next, group_start, group_end; /* places in the list */
    uint32_t input;                        /* of the group, for the primitive before `next` */

    const struct model_draw *draw; /* that the next two are for */
    struct model_shaders shaders;
    struct model_shaper shaper;
    struct model_group *group;
    struct model_fragments fragments;
    struct model_rasteriser rasteriser;
};

struct model_tile_drawing *model_tile_drawing_create(struct model_run *run, struct model_tile_buffer *tile)
{
    struct model_tile_drawing *drawing = ARENA_NEW(run->arena, struct model_tile_drawing);
    drawing->run = run;
    drawing->group = model_group_create(run);
    drawing->rasteriser.fragments = &drawing->fragments;
    model_fragments_create(&drawing->fragments, run, tile);
    return drawing;
}

void model_tile_drawing_begin(struct model_tile_drawing *drawing, const struct model_tile_list *list)
{
    drawing->list = list;
    drawing->next = 0;
    drawing->phase = GATHERING;
}

bool model_tile_drawing_is_done(const struct model_tile_drawing *drawing)
{
    return drawing->phase == GATHERING && drawing->next == drawing->list->primitives.count;
}

/* A geometry shader's primitives share the input that they came from. */
static bool shares_input(const struct model_tile_drawing *drawing, uint32_t place)
{
    const struct model_binned *const *items = drawing->list->primitives.items;
    return place > drawing->group_start &&
           memcmp(&items[place]->input, &items[place - 1]->input, sizeof items[place]->input) == 0;
}

static void gather(struct model_tile_drawing *drawing)
{
    const struct model_binned *const *items = drawing->list->primitives.items;
    const struct model_draw *draw = items[drawing->next]->draw;
    if (draw != drawing->draw) {
        if (!model_shaders_read(drawing->run, draw, V3D_RENDER_PASS, &drawing->shaders))
            return;
        model_shaper_set(&drawing->shaper, drawing->run, draw, drawing->shaders.type);
        drawing->draw = draw;
    }
    if (!model_fragments_open(&drawing->fragments, draw, &drawing->shaders))
        return;
    model_group_open(drawing->group, draw, &drawing->shaders);
    uint32_t place = drawing->group_start = drawing->next;
    for (; place < drawing->list->primitives.count && items[place]->draw == draw; place++) {
        if (shares_input(drawing, place))
            continue;
        if (!model_group_has_room(drawing->group))
            break;
        model_group_add(drawing->group, &items[place]->input);
    }
    model_spend_steps(drawing->run, place - drawing->next);
    drawing->group_end = place;
    drawing->phase = SHADING;
}

/* The binner chose the tiles by its own copy of the shader, so the two copies must agree. Those vertices of a clipped
 * primitive that lie outside have no place on the screen, and may differ. */
static bool read_vertex(const struct model_tile_drawing *drawing, const struct model_binned *binned,
                        const uint32_t *rows, uint32_t corner, struct model_screen_vertex *vertex)
{
    *vertex = (struct model_screen_vertex){
        .xs = (int32_t)rows[RENDER_ROW_XS],
        .ys = (int32_t)rows[RENDER_ROW_YS],
        .depth = bits_to_float(rows[RENDER_ROW_ZS]),
        .inverse_w = bits_to_float(rows[RENDER_ROW_INVERSE_W]),
        .point_size =
            drawing->shaders.record.point_size ? bits_to_float(rows[RENDER_ROW_POINT_SIZE]) : drawing->draw->point_size,
    };
    if (binned->clip)
        memcpy(vertex->clip, binned->clip[corner], sizeof vertex->clip);
    const int32_t *before = binned->screen[corner];
    return (vertex->xs == before[0] && vertex->ys == before[1]) ||
           (binned->clip && model_clip_outside(&drawing->shaper.volume, vertex->clip)) ||
           model_object(drawing->run->model, RULE_FORGIVEN,
                        "draw: corner %u of primitive %u has Xs and Ys (%d, %d) in the bin job and (%d, %d) here",
                        corner, binned->input.primitive_id, (int)before[0], (int)before[1], (int)vertex->xs,
                        (int)vertex->ys);
}

static void choose(struct model_tile_drawing *drawing)
{
    const uint32_t place = drawing->next++;
    const struct model_binned *binned = drawing->list->primitives.items[place];
    struct model_quad *quad = &drawing->rasteriser.quad;
    struct model_primitive primitive;
    struct model_screen_vertex vertices[3];
    drawing->input = place == drawing->group_start ? 0 : drawing->input + !shares_input(drawing, place);
    model_spend_steps(drawing->run, 1);
    if (!model_group_primitive(drawing->group, drawing->input, binned->end, &primitive)) {
        model_object(drawing->run->model, RULE_FORGIVEN,
                     "draw: the geometry shader's two copies emit different strips for primitive %u",
                     binned->input.primitive_id);
        return;
    }
    if (primitive.is_undefined)
        return;
    for (uint32_t i = 0; i < 3; i++) {
        if (!read_vertex(drawing, binned, primitive.rows[i], i, &vertices[i]))
            return;
        quad->varyings[i] = primitive.rows[i] + drawing->shaders.fixed_rows;
        quad->w[i] = binned->clip ? vertices[i].clip[3] : 1 / vertices[i].inverse_w;
    }
    quad->provoking = quad->varyings[primitive.provoking];
    quad->primitive_id = binned->input.primitive_id;
    model_shapes_make(&drawing->shaper, vertices, binned->clip != NULL, &drawing->rasteriser.shapes);
    model_rasteriser_begin(&drawing->rasteriser);
    drawing->phase = RASTERISING;
}

bool model_tile_drawing_step(struct model_tile_drawing *drawing, uint64_t now)
{
    switch (drawing->phase) {
    case GATHERING:
        gather(drawing);
        return true;
    case SHADING:
        if (!model_group_shade(drawing->run, drawing->group, now))
            return false;
        drawing->phase = CHOOSING;
        return true;
    case CHOOSING:
        if (drawing->next < drawing->group_end)
            choose(drawing);
        else
            drawing->phase = DRAINING;
        return true;
    case RASTERISING:
        if (!model_rasteriser_run(&drawing->rasteriser, now))
            return false;
        drawing->phase = CHOOSING;
        return true;
    default:
        if (!model_fragments_flush(&drawing->fragments, now) || drawing->run->core.resident)
            return false;
        model_fragments_close(&drawing->fragments);
        drawing->phase = GATHERING;
        return true;
    }
}
