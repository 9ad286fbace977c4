/* The pipeline for a set of graphics shaders. Each is read once. Then its programs are linked and given registers, from
 * the last stage to the first, so that each knows what the next one reads. Only then is any emitted, because all share
 * one stride in scratch memory. */
#include "compiler/graphics.h"

#include "compiler/ir/builder.h"
#include "compiler/link/link.h"
#include "compiler/link/vpm.h"
#include "compiler/pipeline/layout.h"
#include "compiler/pipeline/program.h"
#include "compiler/report/spill_report.h"

/* What a fragment shader holds at its last switch cannot be spilled, so a cap on the registers leaves room for that,
 * and for the spill base, the uniform register and one more. */
enum {
    BESIDE_TILE_WORDS = 3,
    LEAST_FRAGMENT_REGISTERS = 6,
};

struct graphics_program {
    bool exists;
    struct compile_options options;
    struct link_result linked;
    struct ladder_result ladder;
};

struct graphics_build {
    struct graphics_source source;
    const struct compile_options *options;
    struct arena *arena, *work;
    struct graphics_pipeline *pipeline;
    struct ir_program shaders[STAGE_COUNT]; /* as read, under the stage of the render copy; no module if absent */
    struct graphics_program *programs;      /* by stage */
};

static const struct vir_program *vir_of(const struct graphics_build *build, enum kernel_stage stage)
{
    return build->programs[stage].exists ? &build->programs[stage].ladder.best.vir : NULL;
}

static bool read_shader(struct graphics_build *build, const struct graphics_shader *shader, enum kernel_stage stage,
                        struct error *error)
{
    struct compile_options options = *build->options;
    options.entry = shader->entry;
    options.specializations = shader->specializations;
    options.specialization_count = shader->specialization_count;
    const struct spirv_target target = { stage, build->source.multisampled, build->source.bgra_attributes };
    return !shader->words ||
           program_read(shader->words, shader->word_count, target, &options, build->work, &build->shaders[stage],
                        error) ||
           error_prefix(error, "%s shader", kernel_stage_names[stage]);
}

static void make_empty_shader(struct arena *arena, struct ir_program *program)
{
    struct ir_module *module =
        arena_copy(arena, &(struct ir_module){ .workgroup_size = { QPU_LANES, 1, 1 } }, 1, sizeof *module);
    struct ir_builder builder;
    LIST_PUSH(arena, &module->objects, (struct ir_object){ 0 });
    ir_builder_start(&builder, module, 1, arena);
    *program = builder.program;
}

static bool read_shaders(struct graphics_build *build, struct error *error)
{
    struct graphics_source *source = &build->source;
    const struct target *target = target_for(build->options->version);
    if (!source->vertex.words && !source->unlinked)
        return error_set(error, ERROR_INVALID, "a graphics pipeline needs a vertex shader");
    if (!read_shader(build, &source->vertex, STAGE_VERTEX, error) ||
        !read_shader(build, &source->geometry, STAGE_GEOMETRY, error) ||
        !read_shader(build, &source->fragment, STAGE_FRAGMENT, error))
        return false;
    if (!source->fragment.words && !source->unlinked)
        make_empty_shader(build->work, &build->shaders[STAGE_FRAGMENT]);
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++) {
        if (source->unlinked && source->fragment.words && i < target->colour_targets)
            source->targets[i] = build->shaders[STAGE_FRAGMENT].module->graphics.flat_locations >> i & 1
                                     ? GRAPHICS_TARGET_WORDS
                                     : GRAPHICS_TARGET_HALVES;
        if (source->targets[i] != GRAPHICS_TARGET_NONE && i >= target->colour_targets)
            return error_set(error, ERROR_GPU_LIMIT, "the pipeline needs %u colour targets (the GPU's limit is %u)",
                             i + 1, target->colour_targets);
    }
    return true;
}

static bool allocate(struct graphics_build *build, enum kernel_stage shader, struct link_request *request,
                     struct error *error)
{
    struct graphics_program *program = &build->programs[request->stage];
    if (!build->shaders[shader].module)
        return true;
    request->target = target_for(build->options->version);
    request->source = &build->source;
    link_program(&build->shaders[shader], request, build->work, &program->linked);
    program->exists = true;
    program->options = *build->options;
    program->options.report = build->options->report ? &build->options->report[request->stage] : NULL;
    if (program->options.max_registers && request->stage == STAGE_FRAGMENT)
        program->options.max_registers = max_u32(max_u32(program->options.max_registers, LEAST_FRAGMENT_REGISTERS),
                                                 program->linked.tile_registers + BESIDE_TILE_WORDS);
    if (build->options->dump_after && build->options->dump_after < PASS_ALLOCATE)
        text_printf(build->options->listing, "# stage %s\n", kernel_stage_names[request->stage]);
    return ((!build->options->check || ir_verify(&program->linked.program, build->work, error)) &&
            ladder_climb(&program->linked.program, &program->options, build->work, &program->ladder, error) &&
            layout_check_inputs(vir_of(build, request->stage), error)) ||
           error_prefix(error, "%s shader", kernel_stage_names[request->stage]);
}

/* The shader whose vertices are rasterised, or NULL. */
static const struct ir_graphics *last_before_rasterising(const struct graphics_build *build)
{
    const struct ir_module *module =
        build->shaders[build->source.geometry.words ? STAGE_GEOMETRY : STAGE_VERTEX].module;
    return module ? &module->graphics : NULL;
}

static bool allocate_fragment_shader(struct graphics_build *build, struct error *error)
{
    const struct ir_graphics *before = last_before_rasterising(build);
    struct link_request request = { .stage = STAGE_FRAGMENT, .primitive = build->source.primitive };
    if (build->source.geometry.words)
        request.primitive = (enum graphics_primitive)before->output_primitive;
    for (uint32_t i = 0; before && i < IR_MAX_CLIP_DISTANCES; i++)
        request.clip_distances = before->written[IR_SLOT_CLIP_DISTANCE + i] ? i + 1 : request.clip_distances;
    return allocate(build, STAGE_FRAGMENT, &request, error);
}

/* Asks for what `reader` reads. Where an unlinked source lacks it, asks for every location that is written. */
static void ask_for_inputs(const struct graphics_build *build, const struct vir_program *reader,
                           struct link_request *request)
{
    uint8_t *slots = ARENA_UNINITIALISED(build->work, uint8_t, IR_SLOT_COUNT);
    const struct ir_graphics *writer = last_before_rasterising(build);
    request->slots = slots;
    for (uint32_t i = reader ? reader->implicit_inputs : 0; reader && i < reader->inputs.count; i++)
        slots[request->slot_count++] = reader->inputs.items[i].slot;
    for (uint32_t slot = 0; !reader && writer && slot < IR_SLOT_POSITION; slot++)
        if (writer->written[slot])
            slots[request->slot_count++] = (uint8_t)slot;
}

static bool allocate_job(struct graphics_build *build, enum graphics_job job, struct error *error)
{
    const bool has_geometry = build->source.geometry.words != NULL;
    struct link_request geometry = { .stage = graphics_geometry_stage(job), .feeds_rasteriser = true };
    struct link_request vertex = { .stage = graphics_vertex_stage(job), .feeds_rasteriser = !has_geometry };
    if (job == GRAPHICS_RENDER)
        ask_for_inputs(build, vir_of(build, STAGE_FRAGMENT), has_geometry ? &geometry : &vertex);
    else if (vir_of(build, STAGE_VERTEX))
        vertex.first_location = layout_first_location(vir_of(build, STAGE_VERTEX));
    if (!allocate(build, STAGE_GEOMETRY, &geometry, error))
        return false;
    if (has_geometry)
        ask_for_inputs(build, vir_of(build, geometry.stage), &vertex);
    return allocate(build, STAGE_VERTEX, &vertex, error);
}

static bool describe_pipeline(struct graphics_build *build, struct error *error)
{
    struct graphics_pipeline *pipeline = build->pipeline;
    const struct graphics_program *programs = build->programs;
    const struct ir_graphics *before = last_before_rasterising(build);
    pipeline->writes_point_size = before && before->written[IR_SLOT_POINT_SIZE];
    if (build->source.geometry.words) {
        pipeline->geometry_output = (enum graphics_primitive)before->output_primitive;
        pipeline->geometry_invocations = before->invocations;
        pipeline->reads_primitive_id =
            vir_of(build, STAGE_GEOMETRY)->reads_primitive_id || vir_of(build, STAGE_GEOMETRY_BIN)->reads_primitive_id;
    }
    if (programs[STAGE_FRAGMENT].exists) {
        layout_varyings(vir_of(build, STAGE_FRAGMENT), &pipeline->fragment);
        pipeline->fragment.disables_early_z = programs[STAGE_FRAGMENT].linked.disables_early_z;
        pipeline->fragment.per_sample =
            build->source.multisampled && build->shaders[STAGE_FRAGMENT].module->graphics.per_sample;
        pipeline->reads_primitive_id |= pipeline->fragment.inserts_primitive_id;
    }
    uint32_t input_rows[GRAPHICS_JOBS] = { 0 };
    if (programs[STAGE_VERTEX].exists)
        layout_attributes(vir_of(build, STAGE_VERTEX_BIN), vir_of(build, STAGE_VERTEX), pipeline, input_rows);
    for (enum graphics_job job = GRAPHICS_BIN; job < GRAPHICS_JOBS; job++) {
        const struct vpm_demand demand = { max_u32(input_rows[job],
                                                   programs[graphics_vertex_stage(job)].linked.output_rows),
                                           programs[graphics_geometry_stage(job)].linked.output_rows };
        if (!vpm_configure(demand, build->source.vpm_sectors ? build->source.vpm_sectors : GRAPHICS_VPM_SECTORS,
                           &pipeline->vpm[job], error))
            return false;
    }
    return true;
}

static bool emit_programs(struct graphics_build *build, struct error *error)
{
    uint32_t scratch_bytes = 0;
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++)
        if (build->programs[stage].exists)
            scratch_bytes = max_u32(scratch_bytes, program_scratch_bytes(&build->programs[stage].ladder));
    for (uint32_t stage = 0; stage < STAGE_COUNT; stage++) {
        const struct graphics_program *program = &build->programs[stage];
        if (!program->exists)
            continue;
        struct kernel *kernel = ARENA_NEW(build->arena, struct kernel);
        build->pipeline->programs[stage] = kernel;
        if (program->options.dump != DUMP_NOTHING || program->options.dump_after >= PASS_ALLOCATE)
            text_printf(program->options.listing, "# stage %s\n", kernel_stage_names[stage]);
        if (!program_emit(&program->ladder, &program->options, scratch_bytes, build->arena, kernel, error))
            return error_prefix(error, "%s shader", kernel_stage_names[stage]);
    }
    return true;
}

static bool run_pipeline(void *context, struct error *error)
{
    struct graphics_build *build = context;
    build->work = arena_child(build->arena);
    build->programs = ARENA_ARRAY(build->work, struct graphics_program, STAGE_COUNT);
    return read_shaders(build, error) && allocate_fragment_shader(build, error) &&
           allocate_job(build, GRAPHICS_RENDER, error) && allocate_job(build, GRAPHICS_BIN, error) &&
           describe_pipeline(build, error) && emit_programs(build, error);
}

bool graphics_compile(const struct graphics_source *source, const struct compile_options *options, struct arena *arena,
                      struct graphics_pipeline *pipeline, struct error *error)
{
    struct graphics_build build = { .source = *source, .options = options, .arena = arena, .pipeline = pipeline };
    *pipeline = (struct graphics_pipeline){ 0 };
    const bool compiled = program_check_options(options, error) && arena_guard(arena, run_pipeline, &build, error);
    arena_destroy(build.work);
    return compiled;
}
