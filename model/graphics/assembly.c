#include "model/graphics/assembly.h"

static const struct {
    uint8_t vertices; /* of a primitive */
    uint8_t step;     /* from one primitive to the next */
} modes[V3D_PRIMITIVE_MODES] = {
    [V3D_POINTS] = { 1, 1 },
    [V3D_LINES] = { 2, 2 },
    [V3D_LINE_LOOP] = { 2, 1 },
    [V3D_LINE_STRIP] = { 2, 1 },
    [V3D_TRIANGLES] = { 3, 3 },
    [V3D_TRIANGLE_STRIP] = { 3, 1 },
    [V3D_TRIANGLE_FAN] = { 3, 1 },
    [V3D_LINES_ADJACENCY] = { 4, 4 },
    [V3D_LINE_STRIP_ADJACENCY] = { 4, 1 },
    [V3D_TRIANGLES_ADJACENCY] = { 6, 6 },
    [V3D_TRIANGLE_STRIP_ADJACENCY] = { 6, 2 },
};

uint32_t model_mode_vertices(uint32_t mode)
{
    return mode < V3D_PRIMITIVE_MODES ? modes[mode].vertices : 0;
}

static uint32_t primitives_in(enum v3d_primitive_mode mode, uint32_t length)
{
    if (length < modes[mode].vertices)
        return 0;
    return (length - modes[mode].vertices) / modes[mode].step + 1 + (mode == V3D_LINE_LOOP);
}

static void swap(uint32_t *positions, uint32_t a, uint32_t b)
{
    const uint32_t kept = positions[a];
    positions[a] = positions[b];
    positions[b] = kept;
}

/* Corners and neighbours alternate. A strip's ends have neighbours of their own; inside it, they are corners. */
static void strip_with_adjacency(bool first_provokes, uint32_t length, uint32_t number, uint32_t *positions)
{
    const uint32_t first = 2 * number, before = number ? first - 2 : 1, beside = first + 3;
    const uint32_t after = first + 8 <= length ? first + 6 : first + 5;
    const uint32_t even[] = { first, before, first + 2, after, first + 4, beside };
    const uint32_t odd[] = { first, beside, first + 4, after, first + 2, before };
    for (uint32_t i = 0; i < 6; i++)
        positions[i] = number % 2 ? odd[(i + (first_provokes ? 0 : 4)) % 6] : even[i];
}

void model_mode_positions(enum v3d_primitive_mode mode, bool first_provokes, uint32_t strand_length, uint32_t number,
                          uint32_t positions[GRAPHICS_MOST_INPUT_VERTICES])
{
    for (uint32_t i = 0; i < GRAPHICS_MOST_INPUT_VERTICES; i++)
        positions[i] = number * modes[mode].step + i;
    if (mode == V3D_LINE_LOOP && positions[1] == strand_length) {
        positions[1] = 0;
    } else if (mode == V3D_TRIANGLE_STRIP && number % 2) {
        swap(positions, 1, first_provokes ? 2 : 0);
    } else if (mode == V3D_TRIANGLE_FAN) {
        positions[0] = 0;
        if (first_provokes) {
            swap(positions, 0, 1);
            swap(positions, 1, 2);
        }
    } else if (mode == V3D_TRIANGLE_STRIP_ADJACENCY) {
        strip_with_adjacency(first_provokes, strand_length, number, positions);
    }
}

static uint32_t index_at(struct model_run *run, const struct model_assembly *assembly, uint32_t position)
{
    if (!assembly->index_bytes)
        return position;
    uint32_t index = 0;
    model_read_bytes(run, assembly->index_address + position * assembly->index_bytes, &index, assembly->index_bytes,
                     "an index");
    return index;
}

static void open_strand(struct model_run *run, struct model_assembly *assembly)
{
    uint32_t end = assembly->count;
    if (assembly->restarts) {
        const uint32_t restart = UINT32_MAX >> (32 - 8 * assembly->index_bytes);
        end = assembly->next_strand;
        while (end < assembly->count && index_at(run, assembly, end) != restart && model_run_goes_on(run))
            end++;
        model_spend_steps(run, end - assembly->next_strand);
    }
    assembly->strand_start = assembly->next_strand;
    assembly->strand_length = end - assembly->strand_start;
    assembly->next_strand = end + (end < assembly->count);
    assembly->place_in_strand = 0;
}

bool model_assembly_step(struct model_run *run, struct model_assembly *assembly, struct model_input *input)
{
    model_spend_steps(run, 1);
    if (assembly->place_in_strand == primitives_in(assembly->mode, assembly->strand_length)) {
        if (assembly->next_strand < assembly->count) {
            open_strand(run, assembly);
        } else {
            /* If this instance had no primitive, neither have the rest. */
            assembly->instance = assembly->primitive_id ? assembly->instance + 1 : assembly->instances;
            assembly->primitive_id = assembly->next_strand = 0;
        }
        return false;
    }
    uint32_t positions[GRAPHICS_MOST_INPUT_VERTICES];
    model_mode_positions(assembly->mode, assembly->first_provokes, assembly->strand_length, assembly->place_in_strand++,
                         positions);
    *input = (struct model_input){ .instance = assembly->instance, .primitive_id = assembly->primitive_id++ };
    for (uint32_t i = 0; i < modes[assembly->mode].vertices; i++)
        input->vertices[i] = assembly->first_vertex + index_at(run, assembly, assembly->strand_start + positions[i]);
    return model_run_goes_on(run);
}
