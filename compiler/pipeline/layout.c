#include "compiler/pipeline/layout.h"

#include "compiler/ir/stages.h"

bool layout_check_inputs(const struct vir_program *program, struct error *error)
{
    uint32_t count = 0;
    for (uint32_t i = program->implicit_inputs; i < program->inputs.count; i++)
        count += program->stage == STAGE_FRAGMENT || program->inputs.items[i].slot < IR_SLOT_POSITION;
    return count <= GRAPHICS_MAX_VARYINGS ||
           error_set(error, ERROR_GPU_LIMIT, "it reads %u scalars of the stage before (the GPU's limit is %u)", count,
                     GRAPHICS_MAX_VARYINGS);
}

uint8_t layout_first_location(const struct vir_program *program)
{
    for (uint32_t i = 0; i < program->inputs.count; i++)
        if (program->inputs.items[i].slot < IR_SLOT_POSITION)
            return program->inputs.items[i].slot / 4;
    return GRAPHICS_NO_LOCATION;
}

/* Adds up the rows of each location in `values`. Returns whether there is any. */
static bool count_values(const struct vir_program *program, uint8_t *values, struct graphics_vpm *vpm)
{
    for (uint32_t i = 0; i < program->inputs.count; i++) {
        const uint32_t slot = program->inputs.items[i].slot;
        vpm->reads_instance_id |= slot == IR_SLOT_INSTANCE_ID;
        vpm->reads_base_instance |= slot == IR_SLOT_BASE_INSTANCE;
        vpm->reads_vertex_id |= slot == IR_SLOT_VERTEX_ID;
        if (slot < IR_SLOT_POSITION)
            values[slot / 4]++;
    }
    return layout_first_location(program) != GRAPHICS_NO_LOCATION;
}

void layout_attributes(const struct vir_program *bin, const struct vir_program *render,
                       struct graphics_pipeline *pipeline, uint32_t rows[GRAPHICS_JOBS])
{
    const struct vir_program *programs[GRAPHICS_JOBS] = { [GRAPHICS_BIN] = bin, [GRAPHICS_RENDER] = render };
    uint8_t values[GRAPHICS_JOBS][GRAPHICS_MAX_ATTRIBUTES] = { { 0 } };
    bool reads_any[GRAPHICS_JOBS];
    for (uint32_t job = 0; job < GRAPHICS_JOBS; job++)
        reads_any[job] = count_values(programs[job], values[job], &pipeline->vpm[job]);
    for (uint32_t location = 0; location < GRAPHICS_MAX_ATTRIBUTES; location++)
        if (values[GRAPHICS_BIN][location] || values[GRAPHICS_RENDER][location])
            pipeline->attributes[pipeline->attribute_count++] =
                (struct graphics_attribute){ (uint8_t)location,
                                             { values[GRAPHICS_BIN][location], values[GRAPHICS_RENDER][location] } };
    if (!pipeline->attribute_count)
        pipeline->attributes[pipeline->attribute_count++].location = GRAPHICS_NO_LOCATION;
    /* Each copy must read some attribute (GFXH-930). That row comes last, so it moves no other. */
    for (uint32_t job = 0; job < GRAPHICS_JOBS; job++) {
        pipeline->attributes[pipeline->attribute_count - 1].values_read[job] |= !reads_any[job];
        rows[job] = programs[job]->inputs.count + !reads_any[job];
    }
}

void layout_varyings(const struct vir_program *program, struct graphics_fragment *fragment)
{
    fragment->writes_z = program->writes_z;
    fragment->uses_centre_w = program->uses_centre_w;
    for (uint32_t i = 0; i < program->implicit_inputs; i++) {
        fragment->inserts_primitive_id |= program->inputs.items[i].slot == IR_SLOT_PRIMITIVE_ID;
        fragment->reads_point_coord |= program->inputs.items[i].slot == IR_SLOT_POINT_COORD;
    }
    for (uint32_t i = program->implicit_inputs; i < program->inputs.count; i++) {
        const uint64_t bit = UINT64_C(1) << fragment->varying_count++;
        const enum ir_interpolation interpolation = (enum ir_interpolation)program->inputs.items[i].interpolation;
        fragment->flat |= interpolation == IR_FLAT ? bit : 0;
        fragment->noperspective |= interpolation == IR_NOPERSPECTIVE ? bit : 0;
        fragment->centroid |= interpolation == IR_CENTROID ? bit : 0;
    }
}
