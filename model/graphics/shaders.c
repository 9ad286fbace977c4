#include "model/graphics/shaders.h"

enum {
    VPM_SECTORS = 128,
    MOST_GEOMETRY_SECTORS = 16,
};

static const char *const pass_names[V3D_PASSES] = { "coordinate shader", "vertex shader" };

static bool read_geometry(struct model_run *run, uint32_t *address, struct model_shaders *shaders,
                          struct v3d_geometry_segments *segments)
{
    static const uint8_t lanes_by_pack_mode[] = { 16, 8, 4, 1 };
    struct v3d_packet record;
    if (!model_read_record(run, V3D_RECORD_GEOMETRY, address, &record))
        return false;
    shaders->geometry = record.geometry[shaders->pass];
    if (!model_read_record(run, V3D_RECORD_GEOMETRY_COMMON, address, &record))
        return false;
    if (record.geometry_common.output_type > V3D_TYPE_TRIANGLES)
        return model_object(run->model, RULE_FIRM, "record: a geometry shader has no output format 3");
    shaders->type = record.geometry_common.output_type;
    shaders->invocations = record.geometry_common.instances;
    for (enum v3d_pass pass = 0; pass < V3D_PASSES; pass++) {
        if (!model_read_record(run, V3D_RECORD_GEOMETRY_SEGMENTS, address, &record))
            return false;
        if (pass == shaders->pass)
            *segments = record.geometry_segments;
    }
    if (segments->output_size - 1 >= MOST_GEOMETRY_SECTORS)
        return model_object(run->model, RULE_FIRM,
                            "record: the geometry shader's segment has %u sectors, wanted 1 to 16",
                            segments->output_size);
    shaders->geometry_lanes = lanes_by_pack_mode[segments->pack_mode];
    shaders->geometry_rows = VPM_SECTOR_ROWS * segments->output_size * (QPU_LANES / shaders->geometry_lanes);
    return true;
}

static bool read_attributes(struct model_run *run, uint32_t address, struct model_shaders *shaders)
{
    const struct v3d_vertex_fields *vertex = &shaders->vertex;
    const uint32_t ids = vertex->reads_instance_id + vertex->reads_base_instance + vertex->reads_vertex_id;
    if (shaders->attribute_count > V3D_MOST_ATTRIBUTES)
        return model_object(run->model, RULE_FIRM, "record: there are %u attribute records, and 16 at most",
                            shaders->attribute_count);
    shaders->input_rows = ids;
    for (uint32_t i = 0; i < shaders->attribute_count; i++) {
        struct v3d_packet record;
        if (!model_read_record(run, V3D_RECORD_ATTRIBUTE, &address, &record))
            return false;
        const uint32_t values = record.attribute.values_read[shaders->pass];
        if (values > 4 || (values && !record.attribute.type))
            return model_object(run->model, RULE_FIRM, "record: attribute %u gives the %s %u values of type %u", i,
                                pass_names[shaders->pass], values, record.attribute.type);
        shaders->attributes[i] = record.attribute;
        shaders->input_rows += values;
    }
    if (shaders->input_rows == ids)
        return model_object(run->model, RULE_FIRM, "record: the %s reads no attribute (erratum GFXH-930)",
                            pass_names[shaders->pass]);
    return shaders->pass != V3D_BIN_PASS || !ids || shaders->attributes[0].values_read[V3D_BIN_PASS] ||
           model_object(run->model, RULE_FIRM,
                        "record: the coordinate shader reads an ID, and nothing of attribute 0 (erratum GFXH-1602)");
}

/* docs/hardware/shader-stages.md, section 5. */
static bool check_segments(struct model_run *run, const struct model_draw *draw, const struct model_shaders *shaders,
                           const struct v3d_geometry_segments *geometry)
{
    struct model *model = run->model;
    const struct v3d_vertex_fields *vertex = &shaders->vertex;
    const char *name = pass_names[shaders->pass];
    const uint32_t input_room = VPM_SECTOR_ROWS * (vertex->separate_input ? vertex->input_size : vertex->output_size);
    const uint32_t sectors = (draw->vertex_cache[shaders->pass] + vertex->extra_segments) * vertex->output_size +
                             geometry->output_segments * geometry->output_size;
    if (!shaders->has_geometry && shaders->vertex_rows < shaders->needed_rows)
        return model_object(model, RULE_FIRM, "G8: the %s must give %u rows, and its segment has %u", name,
                            shaders->needed_rows, shaders->vertex_rows);
    if (shaders->input_rows > input_room &&
        !model_object(model, RULE_FORGIVEN, "G8: the %s is given %u rows, and its segment has %u", name,
                      shaders->input_rows, input_room))
        return false;
    if (!vertex->separate_input && vertex->input_size != (run->version == QPU_V42) &&
        !model_object(model, RULE_FORGIVEN, "record: the %s's shared segment has the input size %u", name,
                      vertex->input_size))
        return false;
    if (vertex->extra_segments < geometry->vertex_segments)
        return model_object(model, RULE_FIRM, "record: Gv is %u, and the %s's Ve only %u", geometry->vertex_segments,
                            name, vertex->extra_segments);
    return sectors <= VPM_SECTORS ||
           model_object(model, RULE_FIRM, "record: the %s's segments take %u sectors, and the VPM has %u", name,
                        sectors, (uint32_t)VPM_SECTORS);
}

static bool check_flags(struct model_run *run, const struct model_shaders *shaders)
{
    const struct v3d_shader_record *record = &shaders->record;
    if (record->varyings > GRAPHICS_MOST_VARYINGS)
        return model_object(run->model, RULE_FIRM, "record: there are %u varyings, and 64 at most", record->varyings);
    if (shaders->vertex.reads_base_vertex || shaders->vertex.reads_draw_index)
        return model_object(run->model, RULE_FIRM,
                            "record: the rows of the base vertex and the draw index are unknown");
    return !record->no_scoreboard || model_object(run->model, RULE_OPEN, "record: the scoreboard is turned off");
}

static enum v3d_primitive_type type_without_geometry(const struct model_draw *draw)
{
    if (draw->input_vertices == 1)
        return V3D_TYPE_POINTS;
    return draw->input_vertices % 3 ? V3D_TYPE_LINES : V3D_TYPE_TRIANGLES;
}

bool model_shaders_read(struct model_run *run, const struct model_draw *draw, enum v3d_pass pass,
                        struct model_shaders *shaders)
{
    struct v3d_geometry_segments geometry = { 0 };
    struct v3d_packet record;
    uint32_t address = draw->record_address;
    *shaders = (struct model_shaders){ .pass = pass,
                                       .attribute_count = draw->attribute_count,
                                       .has_geometry = draw->has_geometry,
                                       .invocations = 1,
                                       .type = type_without_geometry(draw) };
    if ((draw->has_geometry && !read_geometry(run, &address, shaders, &geometry)) ||
        !model_read_record(run, V3D_RECORD_SHADER, &address, &record))
        return false;
    shaders->record = record.shader;
    shaders->vertex = record.shader.vertex[pass];
    shaders->vertex_rows = VPM_SECTOR_ROWS * shaders->vertex.output_size;
    shaders->fixed_rows =
        (pass == V3D_BIN_PASS ? (uint32_t)BIN_ROW_POINT_SIZE : RENDER_ROW_POINT_SIZE) + record.shader.point_size;
    shaders->needed_rows = shaders->fixed_rows + (pass == V3D_BIN_PASS ? 0 : record.shader.varyings);
    return check_flags(run, shaders) && read_attributes(run, address, shaders) &&
           check_segments(run, draw, shaders, &geometry);
}

struct model_program *model_shaders_open(struct model_run *run, struct v3d_program_fields fields,
                                         const struct model_stage *stage)
{
    if ((fields.code & CFG5_PROPAGATE_NANS) != run->model->chip->propagate_nans &&
        !model_object(run->model, RULE_FORGIVEN, "record: bit 2 of the %s's code word is not as V3D %u wants it",
                      stage->name, (uint32_t)run->version))
        return NULL;
    return model_program_open(run, (struct model_program_key){ .code_address = fields.code & ~CFG5_FLAGS,
                                                               .threads = fields.code & CFG5_FOUR_THREADS ? 4 : 2,
                                                               .single_segment = fields.code & CFG5_SINGLE_SEGMENT,
                                                               .stage = stage });
}
