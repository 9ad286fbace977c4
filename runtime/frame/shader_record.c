/* The records that name a draw's programs and its attributes (docs/hardware/control-lists.md, section 4). They share
 * one region: the attributes' default values, a vertex of zeros, any geometry records, the shader record, and then a
 * record for each attribute. */
#include "runtime/frame/frame.h"

#include "hal/v3d/chip.h"

enum {
    ALPHA = 3,
    MOST_INDEX_42 = 0xffffff,
};

struct shader_records {
    const struct frame_plan *plan;
    const struct runtime_draw *draw;
    struct v3d_program_fields programs[STAGE_COUNT];
    struct frame_list list;
    uint32_t defaults, zeros; /* addresses */
};

static bool load_programs(struct runtime_pool *pool, struct shader_records *records,
                          struct runtime_placement placements[STAGE_COUNT], struct error *error)
{
    struct runtime_bindings bindings = records->draw->bindings;
    bindings.draw = frame_draw_uniforms(records->plan, records->draw);
    uint32_t scratch = 0, push = 0; /* the stages share them */
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++)
        scratch = scratch ? scratch : placements[stage].scratch;
    for (uint32_t stage = STAGE_VERTEX_BIN; stage < STAGE_COUNT; stage++) {
        const struct kernel *program = records->draw->pipeline->programs[stage];
        struct runtime_placement *placement = &placements[stage];
        if (!program)
            continue;
        placement->scratch = scratch;
        placement->push = push;
        if (!runtime_load_program(pool, program, &bindings, placement, error))
            return false;
        scratch = placement->scratch;
        push = placement->push;
        records->programs[stage] = (struct v3d_program_fields){
            .code = placement->code | v3d_chip(program->version)->propagate_nans |
                    (program->threads == 4 ? CFG5_FOUR_THREADS : 0) |
                    (program->single_segment ? CFG5_SINGLE_SEGMENT : 0),
            .uniforms = placement->uniforms,
        };
    }
    return true;
}

/* What attribute record `index` fetches, or NULL if nothing is bound there. */
static const struct runtime_attribute *bound_attribute(const struct runtime_draw *draw, uint32_t index)
{
    const uint32_t location = draw->pipeline->attributes[index].location;
    return location < GRAPHICS_MAX_ATTRIBUTES && draw->attributes[location].format ? &draw->attributes[location] : NULL;
}

/* 4.2 reads the components that a format lacks from this table; 7.1 knows them. */
static void add_defaults(struct shader_records *records)
{
    records->defaults = frame_list_end(&records->list);
    for (uint32_t i = 0; i < GRAPHICS_MAX_ATTRIBUTES; i++) {
        const struct runtime_attribute *bound =
            i < records->draw->pipeline->attribute_count ? bound_attribute(records->draw, i) : NULL;
        const uint32_t values[RUNTIME_CHANNELS] = { [ALPHA] = bound && runtime_format_is_integer(bound->format)
                                                                  ? 1
                                                                  : float_to_bits(1.0f) };
        frame_list_add_bytes(&records->list, values, sizeof values);
    }
    records->zeros = frame_list_end(&records->list);
    frame_list_add_bytes(&records->list, (const uint8_t[V3D_SHADER_RECORD_ALIGNMENT]){ 0 },
                         V3D_SHADER_RECORD_ALIGNMENT);
}

static void add_geometry_records(struct shader_records *records)
{
    const struct graphics_pipeline *pipeline = records->draw->pipeline;
    FRAME_ADD(&records->list, V3D_RECORD_GEOMETRY,
              .geometry = { records->programs[graphics_geometry_stage(GRAPHICS_BIN)],
                            records->programs[graphics_geometry_stage(GRAPHICS_RENDER)] });
    FRAME_ADD(&records->list, V3D_RECORD_GEOMETRY_COMMON,
              .geometry_common = { .output_type = pipeline->geometry_output,
                                   .instances = pipeline->geometry_invocations,
                                   .tessellation = V3D_COMMON_WITHOUT_TESSELLATION });
    for (uint32_t job = 0; job < GRAPHICS_JOBS; job++) {
        const struct graphics_vpm *vpm = &pipeline->vpm[job];
        const enum v3d_pack_mode mode = vpm->geometry_width == 16  ? V3D_PACK_16_LANES
                                        : vpm->geometry_width == 8 ? V3D_PACK_8_LANES
                                        : vpm->geometry_width == 4 ? V3D_PACK_4_LANES
                                                                   : V3D_PACK_1_LANE;
        FRAME_ADD(&records->list, V3D_RECORD_GEOMETRY_SEGMENTS,
                  .geometry_segments = { .output_size = vpm->geometry_sectors,
                                         .pack_mode = mode,
                                         .vertex_segments = vpm->geometry_limit,
                                         .output_segments = 1,
                                         .tessellation = V3D_SEGMENTS_WITHOUT_TESSELLATION });
    }
}

static void add_shader_record(struct shader_records *records)
{
    const struct graphics_pipeline *pipeline = records->draw->pipeline;
    const struct graphics_fragment *fragment = &pipeline->fragment;
    struct v3d_shader_record record = { .fragment = records->programs[STAGE_FRAGMENT],
                                        .varyings = fragment->varying_count,
                                        .default_attributes = records->defaults,
                                        .point_size = pipeline->writes_point_size,
                                        .clipping = true,
                                        .writes_z = fragment->writes_z,
                                        .no_early_z = fragment->disables_early_z,
                                        .centre_w = fragment->uses_centre_w,
                                        .sample_rate = fragment->per_sample,
                                        .reads_primitive_id = pipeline->reads_primitive_id,
                                        .inserts_primitive_id = fragment->inserts_primitive_id,
                                        .no_implicit_varyings = !fragment->reads_point_coord };
    for (uint32_t job = 0; job < GRAPHICS_JOBS; job++) {
        const struct graphics_vpm *vpm = &pipeline->vpm[job];
        record.vertex[job] = (struct v3d_vertex_fields){
            .program = records->programs[graphics_vertex_stage(job)],
            .reads_vertex_id = vpm->reads_vertex_id,
            .reads_instance_id = vpm->reads_instance_id,
            .reads_base_instance = vpm->reads_base_instance,
            .input_size = records->plan->version == QPU_V42, /* how each says that input shares the output's segment */
            .input_segments = 1,
            .output_size = vpm->vertex_sectors,
            .extra_segments = vpm->extra_segments,
        };
    }
    FRAME_ADD(&records->list, V3D_RECORD_SHADER, .shader = record);
}

/* 0 if the GPU cannot fetch the format. */
static uint32_t attribute_type(const struct runtime_format *format)
{
    const bool real = format->encoding == RUNTIME_SFLOAT;
    if (format->channels->depth || format->encoding == RUNTIME_SRGB)
        return 0;
    switch (format->channels->bits[0]) {
    case 8:
        return V3D_ATTRIBUTE_BYTE;
    case 10:
        return V3D_ATTRIBUTE_10_10_10_2;
    case 16:
        return real ? V3D_ATTRIBUTE_HALF : V3D_ATTRIBUTE_SHORT;
    case 32:
        return real ? V3D_ATTRIBUTE_FLOAT : V3D_ATTRIBUTE_INTEGER;
    default:
        return 0;
    }
}

static bool describe_attribute(const struct runtime_attribute *bound, enum qpu_version version,
                               struct v3d_attribute_record *record, struct error *error)
{
    const struct runtime_format *format = bound->format;
    const enum runtime_encoding encoding = format->encoding;
    record->type = attribute_type(format);
    if (!record->type)
        return error_set(error, ERROR_GPU_LIMIT, "the GPU has no attributes of the format %s", format->name);
    if (bound->bytes < format->channels->bytes)
        return error_set(error, ERROR_INVALID, "its buffer has no room for one element");
    record->address = bound->address;
    record->size = runtime_format_channel_count(format);
    record->is_signed = encoding == RUNTIME_SNORM || encoding == RUNTIME_SSCALED || encoding == RUNTIME_SINT;
    record->normalised = encoding == RUNTIME_UNORM || encoding == RUNTIME_SNORM;
    record->as_integer = runtime_format_is_integer(format);
    record->divisor = bound->per_instance;
    record->stride = bound->stride;
    record->highest_index = bound->stride ? (bound->bytes - format->channels->bytes) / bound->stride : UINT32_MAX;
    if (version == QPU_V42)
        record->highest_index = min_u32(record->highest_index, MOST_INDEX_42);
    return true;
}

static bool add_attribute_record(struct shader_records *records, uint32_t index, struct error *error)
{
    const struct graphics_attribute *wanted = &records->draw->pipeline->attributes[index];
    const struct runtime_attribute *bound = bound_attribute(records->draw, index);
    struct v3d_attribute_record record = { .address = records->zeros,
                                           .size = 1,
                                           .type = V3D_ATTRIBUTE_FLOAT,
                                           .values_read = { wanted->values_read[GRAPHICS_BIN],
                                                            wanted->values_read[GRAPHICS_RENDER] },
                                           .highest_index = MOST_INDEX_42 };
    if (bound && !describe_attribute(bound, records->plan->version, &record, error))
        return error_prefix(error, "the attribute at location %u", wanted->location);
    FRAME_ADD(&records->list, V3D_RECORD_ATTRIBUTE, .attribute = record);
    return true;
}

bool frame_load_shaders(struct runtime_pool *pool, const struct frame_plan *plan, const struct runtime_draw *draw,
                        struct runtime_placement placements[STAGE_COUNT], struct v3d_packet *packet,
                        struct error *error)
{
    const struct graphics_pipeline *pipeline = draw->pipeline;
    struct shader_records records = { .plan = plan, .draw = draw };
    if (!load_programs(pool, &records, placements, error) ||
        !frame_list_open(&records.list, pool, "shader records", FRAME_RECORDS_BYTES, error))
        return false;
    add_defaults(&records);
    const bool has_geometry = pipeline->programs[STAGE_GEOMETRY];
    *packet = (struct v3d_packet){ has_geometry ? V3D_PACKET_SHADERS_WITH_GEOMETRY : V3D_PACKET_SHADERS,
                                   .shaders = { frame_list_end(&records.list), pipeline->attribute_count } };
    if (has_geometry)
        add_geometry_records(&records);
    add_shader_record(&records);
    for (uint32_t i = 0; i < pipeline->attribute_count && !records.list.failed; i++)
        if (!add_attribute_record(&records, i, error))
            return false;
    return !records.list.failed;
}
