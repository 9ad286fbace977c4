#include "model/graphics/group.h"

#include "model/graphics/stages.h"

enum {
    VERTEX_WORDS = 16384,
    OUTPUT_WORDS = 32768, /* 16 lanes of the largest segment */
};

struct model_group *model_group_create(struct model_run *run)
{
    struct model_group *group = ARENA_NEW(run->arena, struct model_group);
    group->vertices.words = ARENA_UNINITIALISED(run->arena, uint32_t, VERTEX_WORDS);
    group->vertices.marks = ARENA_UNINITIALISED(run->arena, uint8_t, VERTEX_WORDS);
    group->outputs.words = ARENA_UNINITIALISED(run->arena, uint32_t, OUTPUT_WORDS);
    group->outputs.marks = ARENA_UNINITIALISED(run->arena, uint8_t, OUTPUT_WORDS);
    return group;
}

void model_group_open(struct model_group *group, const struct model_draw *draw, const struct model_shaders *shaders)
{
    struct model_columns *vertices = &group->vertices, *outputs = &group->outputs;
    group->draw = draw;
    group->shaders = shaders;
    vertices->rows = shaders->vertex_rows;
    vertices->first_input = shaders->vertex.separate_input ? vertices->rows : 0;
    vertices->inputs = shaders->input_rows;
    vertices->stride = max_u32(vertices->rows, vertices->first_input + vertices->inputs);
    vertices->room = min_u32(VERTEX_WORDS / vertices->stride, GROUP_MOST_VERTICES);
    outputs->rows = outputs->stride = shaders->geometry_rows;
    outputs->inputs = shaders->record.reads_primitive_id;
    outputs->room = min_u32(OUTPUT_WORDS / max_u32(outputs->stride, 1), GROUP_MOST_INPUTS);
    vertices->count = vertices->started = outputs->count = outputs->started = 0;
}

bool model_group_has_room(const struct model_group *group)
{
    return group->outputs.count < group->outputs.room &&
           group->vertices.count + group->draw->input_vertices <= group->vertices.room;
}

static uint16_t column_of(struct model_group *group, uint32_t id, uint32_t instance)
{
    uint16_t *column = &group->table[(id + 61 * instance) % GROUP_TABLE_PLACES];
    if (*column >= group->vertices.count || group->keys[*column].id != id ||
        group->keys[*column].instance != instance) {
        *column = (uint16_t)group->vertices.count++;
        group->keys[*column].id = id;
        group->keys[*column].instance = instance;
    }
    return *column;
}

void model_group_add(struct model_group *group, const struct model_input *input)
{
    const uint32_t number = group->outputs.count++;
    group->inputs[number] = *input;
    for (uint32_t i = 0; i < group->draw->input_vertices; i++)
        group->input_columns[number][i] = column_of(group, input->vertices[i], input->instance);
}

static bool supply(struct model_run *run, struct model_group *group, struct model_columns *columns, uint32_t column)
{
    uint32_t *words = columns->words + column * columns->stride;
    uint8_t *marks = columns->marks + column * columns->stride;
    memset(marks, MARK_EMPTY, columns->stride);
    memset(marks + columns->first_input, MARK_SUPPLIED, columns->inputs);
    for (uint32_t row = 0; row < columns->stride; row++)
        words[row] = GRAPHICS_JUNK;
    model_spend_steps(run, 1);
    if (columns == &group->vertices)
        return model_attributes_fetch(run, group->shaders, group->keys[column].id, group->keys[column].instance,
                                      group->draw->base_instance, words + columns->first_input);
    words[0] = group->inputs[column].primitive_id;
    return true;
}

/* Returns whether all the columns have been shaded. */
static bool shade_columns(struct model_run *run, struct model_group *group, struct model_columns *columns, uint64_t now)
{
    const struct model_shaders *shaders = group->shaders;
    const bool is_geometry = columns == &group->outputs;
    const struct v3d_program_fields fields = is_geometry ? shaders->geometry : shaders->vertex.program;
    const struct model_stage *stage = &(is_geometry ? model_geometry_stages : model_vertex_stages)[shaders->pass];
    while (columns->started < columns->count) {
        struct model_program *program = model_shaders_open(run, fields, stage);
        if (!program || !model_core_has_room(run, program))
            return false;
        const uint32_t lanes =
            min_u32(columns->count - columns->started, is_geometry ? shaders->geometry_lanes : QPU_LANES);
        for (uint32_t lane = 0; lane < lanes; lane++)
            if (!supply(run, group, columns, columns->started + lane))
                return false;
        struct model_thread *thread = model_core_start_thread(run, program, fields.uniforms, now);
        group->batches[thread->index] =
            (struct model_vertex_batch){ .group = group, .columns = columns, .first_column = columns->started };
        thread->context = &group->batches[thread->index];
        thread->live = (1u << lanes) - 1;
        columns->started += lanes;
    }
    return !run->core.resident;
}

bool model_group_shade(struct model_run *run, struct model_group *group, uint64_t now)
{
    return (group->outputs.started || shade_columns(run, group, &group->vertices, now)) &&
           (!group->shaders->has_geometry || shade_columns(run, group, &group->outputs, now));
}

uint32_t model_group_ends(const struct model_group *group, uint32_t input)
{
    const struct model_columns *outputs = &group->outputs;
    if (!group->shaders->has_geometry)
        return 1;
    return model_output_header(outputs->words[input * outputs->stride]).vertices;
}

static void take_vertex(const struct model_group *group, const struct model_columns *columns, uint32_t first_word,
                        uint32_t corner, struct model_primitive *primitive)
{
    const uint32_t position_rows = group->shaders->fixed_rows - group->shaders->record.point_size;
    primitive->rows[corner] = &columns->words[first_word];
    if (corner == 0)
        primitive->rows[1] = primitive->rows[2] = primitive->rows[0];
    primitive->is_undefined |= memchr(&columns->marks[first_word], MARK_UNDEFINED, position_rows) != NULL;
}

/* Without a geometry shader, adjacent vertices are left out: a line is 1 and 2 of four, and a triangle 0, 2 and 4. */
static void take_input(const struct model_group *group, uint32_t input, struct model_primitive *primitive)
{
    const uint32_t count = group->draw->input_vertices, first = count == 4, step = count == 6 ? 2 : 1;
    for (uint32_t corner = 0; corner <= group->shaders->type; corner++)
        take_vertex(group, &group->vertices,
                    group->input_columns[input][first + step * corner] * group->vertices.stride, corner, primitive);
}

static bool take_output(const struct model_group *group, uint32_t input, uint32_t end,
                        struct model_primitive *primitive)
{
    static const enum v3d_primitive_mode strips[] = { V3D_POINTS, V3D_LINE_STRIP, V3D_TRIANGLE_STRIP };
    const struct model_columns *outputs = &group->outputs;
    const uint32_t first_word = input * outputs->stride, last_corner = group->shaders->type;
    const uint32_t *headers = &outputs->words[first_word + 1];
    const struct model_output_header output = model_output_header(outputs->words[first_word]);
    if (end >= output.vertices)
        return false;
    uint32_t start = end, positions[GRAPHICS_MOST_INPUT_VERTICES];
    while (start && !model_vertex_header(headers[start]).starts_strip)
        start--;
    if (end - start < last_corner)
        return false;
    model_mode_positions(strips[last_corner], group->draw->switches.first_provokes, end - start + 1,
                         end - start - last_corner, positions);
    for (uint32_t corner = 0; corner <= last_corner; corner++) {
        const uint32_t vertex = start + positions[corner];
        const struct model_vertex_header header = model_vertex_header(headers[vertex]);
        take_vertex(group, outputs, first_word + output.rows + vertex * header.rows, corner, primitive);
        if (corner == primitive->provoking)
            primitive->layer = header.layer;
    }
    return true;
}

bool model_group_primitive(const struct model_group *group, uint32_t input, uint32_t end,
                           struct model_primitive *primitive)
{
    *primitive =
        (struct model_primitive){ .provoking = group->draw->switches.first_provokes ? 0 : group->shaders->type };
    if (group->shaders->has_geometry)
        return take_output(group, input, end, primitive);
    take_input(group, input, primitive);
    return true;
}
