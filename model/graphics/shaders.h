/* A draw's shader, attribute and geometry records (docs/hardware/control-lists.md, section 4). */
#ifndef MODEL_GRAPHICS_SHADERS_H
#define MODEL_GRAPHICS_SHADERS_H

#include "model/graphics/draw.h"

enum {
    VPM_SECTOR_ROWS = 8,
    VPM_MOST_INPUT_ROWS = 3 + 4 * V3D_MOST_ATTRIBUTES,
};

/* The fixed output rows of the last stage before rasterisation (docs/hardware/shader-stages.md, section 3). */
enum model_bin_row {
    BIN_ROW_CLIP,
    BIN_ROW_XS = 4,
    BIN_ROW_YS,
    BIN_ROW_POINT_SIZE
};

enum model_render_row {
    RENDER_ROW_XS,
    RENDER_ROW_YS,
    RENDER_ROW_ZS,
    RENDER_ROW_INVERSE_W,
    RENDER_ROW_POINT_SIZE
};

/* The records as one pass sees them. */
struct model_shaders {
    enum v3d_pass pass;
    struct v3d_shader_record record;
    struct v3d_attribute_record attributes[V3D_MOST_ATTRIBUTES];
    uint32_t attribute_count;

    struct v3d_vertex_fields vertex;
    uint32_t input_rows, vertex_rows; /* that the records supply; of the output segment */

    bool has_geometry;
    struct v3d_program_fields geometry;
    uint32_t geometry_rows, geometry_lanes;
    uint32_t invocations; /* for each input primitive; 1 without a geometry shader */

    enum v3d_primitive_type type; /* of what is rasterised */
    uint32_t fixed_rows;          /* of a vertex that is rasterised, with its point size */
    uint32_t needed_rows;         /* those and its varyings */
};

/* Reads and checks the records. False after an objection. */
bool model_shaders_read(struct model_run *run, const struct model_draw *draw, enum v3d_pass pass,
                        struct model_shaders *shaders);

/* NULL after an objection. */
struct model_program *model_shaders_open(struct model_run *run, struct v3d_program_fields fields,
                                         const struct model_stage *stage);

/* attributes.c: writes the `input_rows` of one vertex. False after an objection. */
bool model_attributes_fetch(struct model_run *run, const struct model_shaders *shaders, uint32_t vertex,
                            uint32_t instance, uint32_t base_instance, uint32_t *rows);

#endif
