/* Primitive assembly: from one draw to its primitives, in Vulkan's order of vertices.
 *
 * Restart indices cut the vertices into strands. With 16-bit indices 7 8 9 10 ffff 3 4 5, a triangle strip has the
 * strands 7 8 9 10 and 3 4 5, and gives (7 8 9), (8 10 9) and (3 4 5) if the first vertex provokes. */
#ifndef MODEL_GRAPHICS_ASSEMBLY_H
#define MODEL_GRAPHICS_ASSEMBLY_H

#include "model/graphics/draw.h"

/* What the shaders before rasterisation are run for: one primitive, and one invocation of a geometry shader. */
struct model_input {
    uint32_t vertices[GRAPHICS_MOST_INPUT_VERTICES]; /* their IDs; the unused are 0 */
    uint32_t instance, primitive_id, invocation;
};

struct model_assembly {
    enum v3d_primitive_mode mode;
    bool first_provokes;
    uint32_t count, instances;
    uint32_t first_vertex;               /* added to each index, or to each position if there are none */
    uint32_t index_address, index_bytes; /* of the first index; of each, or 0 */
    bool restarts;

    /* Zero at the start. Positions count vertices or indices from the draw's first. */
    uint32_t instance, primitive_id;
    uint32_t strand_start, strand_length, next_strand, place_in_strand;
};

/* The vertices of one primitive, or 0 if there is no such mode. */
uint32_t model_mode_vertices(uint32_t mode);

/* Where in its strand each vertex of the `number`th primitive lies. */
void model_mode_positions(enum v3d_primitive_mode mode, bool first_provokes, uint32_t strand_length, uint32_t number,
                          uint32_t positions[GRAPHICS_MOST_INPUT_VERTICES]);

static inline bool model_assembly_is_done(const struct model_assembly *assembly)
{
    return assembly->instance >= assembly->instances;
}

/* Takes one step, and returns whether it gave a primitive. */
bool model_assembly_step(struct model_run *run, struct model_assembly *assembly, struct model_input *input);

#endif
