/* The public interface to graphics: from Vulkan's numbers to the runtime's terms, in memory that the user gives. */
#include "library/internal.h"

#include "runtime/graphics.h"

_Static_assert((int)QPURIG_MAX_TARGETS == GRAPHICS_MAX_TARGETS && (int)QPURIG_MAX_ATTRIBUTES == GRAPHICS_MAX_ATTRIBUTES,
               "the public limits are the compiler's");

enum {
    FRAME_HEAP_BYTES = 256 << 20, /* for the runtime's own description of the draws, and for a rehearsal's output */
    SMALL_ALIGNMENT = 256,        /* of code, uniforms, records and lists: more than any of them needs */
};

struct qpurig_pipeline {
    struct arena *arena;
    struct graphics_pipeline compiled;
    struct graphics_source source; /* without its shaders */
    enum v3d_primitive_mode topology;
    struct runtime_attribute attributes[GRAPHICS_MAX_ATTRIBUTES]; /* without their buffers */
};

struct pipeline_request {
    const struct qpurig_pipeline_source *source;
    const struct qpurig_options *options;
    struct arena *arena;
    struct qpurig_pipeline *pipeline;
};

static struct graphics_shader take_shader(const struct qpurig_shader *given, struct arena *arena)
{
    return (struct graphics_shader){ given->spirv, given->word_count, given->entry,
                                     library_take_constants(given->specializations, given->specialization_count, arena),
                                     given->specialization_count };
}

static bool take_state(const struct qpurig_pipeline_source *given, struct qpurig_pipeline *pipeline,
                       struct error *error)
{
    /* By VkPrimitiveTopology. */
    static const enum v3d_primitive_mode topologies[] = { V3D_POINTS,
                                                          V3D_LINES,
                                                          V3D_LINE_STRIP,
                                                          V3D_TRIANGLES,
                                                          V3D_TRIANGLE_STRIP,
                                                          V3D_TRIANGLE_FAN,
                                                          V3D_LINES_ADJACENCY,
                                                          V3D_LINE_STRIP_ADJACENCY,
                                                          V3D_TRIANGLES_ADJACENCY,
                                                          V3D_TRIANGLE_STRIP_ADJACENCY };
    if (!given->vertex.spirv)
        return error_set(error, ERROR_INVALID, "the pipeline has no vertex shader");
    if (given->topology >= COUNT_OF(topologies))
        return error_set(error, ERROR_GPU_LIMIT, "the GPU has no topology %u", given->topology);
    struct graphics_source *source = &pipeline->source;
    pipeline->topology = topologies[given->topology];
    source->primitive = runtime_primitive_of(pipeline->topology);
    source->multisampled = given->multisampled;
    source->alpha_to_coverage = given->alpha_to_coverage;
    source->alpha_to_one = given->alpha_to_one;
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++) {
        const struct runtime_format *format = NULL;
        if (given->target_formats[i] && !library_take_format(given->target_formats[i], &format, error))
            return false;
        source->targets[i] = (uint8_t)runtime_target_kind(format);
    }
    for (uint32_t i = 0; i < GRAPHICS_MAX_ATTRIBUTES; i++) {
        struct runtime_attribute *attribute = &pipeline->attributes[i];
        if (given->attributes[i].format && !library_take_format(given->attributes[i].format, &attribute->format, error))
            return false;
        attribute->stride = given->attributes[i].stride;
        attribute->per_instance = given->attributes[i].per_instance;
        if (attribute->format && attribute->format->channels->swap_red_blue)
            source->bgra_attributes |= (uint16_t)(1u << i);
    }
    return true;
}

static bool compile_pipeline(void *context, struct error *error)
{
    struct pipeline_request *request = context;
    struct qpurig_pipeline *pipeline = request->pipeline = ARENA_NEW(request->arena, struct qpurig_pipeline);
    struct compile_options options;
    pipeline->arena = request->arena;
    if (!library_take_options(request->options, request->arena, &options, error) ||
        !take_state(request->source, pipeline, error))
        return false;
    struct graphics_source source = pipeline->source;
    source.vertex = take_shader(&request->source->vertex, request->arena);
    source.geometry = take_shader(&request->source->geometry, request->arena);
    source.fragment = take_shader(&request->source->fragment, request->arena);
    return graphics_compile(&source, &options, request->arena, &pipeline->compiled, error);
}

const struct qpurig_pipeline *qpurig_compile_pipeline(const struct qpurig_pipeline_source *source,
                                                      const struct qpurig_options *options, struct qpurig_error *error)
{
    struct pipeline_request request = { .source = source, .options = options, .arena = library_create_arena(options) };
    struct error cause = { ERROR_NO_MEMORY, "out of memory" };
    if (request.arena && arena_guard(request.arena, compile_pipeline, &request, &cause))
        return request.pipeline;
    arena_destroy(request.arena);
    library_publish_error(&cause, error);
    return NULL;
}

void qpurig_free_pipeline(const struct qpurig_pipeline *pipeline)
{
    if (pipeline)
        arena_destroy(pipeline->arena);
}

struct frame_request {
    const struct qpurig_frame *given;
    struct qpurig_memory workspace;
    bool rehearsal; /* only `used` is wanted, and the workspace has no data */
    uint64_t used;
    struct runtime_pool pool;
    struct runtime_frame frame;
    struct runtime_job job;
};

static bool take_from_workspace(void *context, const struct runtime_request *wanted, struct runtime_memory *memory,
                                struct error *error)
{
    struct frame_request *request = context;
    const bool written_by_cpu = wanted->use == RUNTIME_USE_CODE || wanted->use == RUNTIME_USE_READ_ONLY;
    const uint64_t alignment = written_by_cpu ? SMALL_ALIGNMENT : V3D_PAGE_BYTES;
    const uint64_t start = (request->used + alignment - 1) / alignment * alignment;
    const uint32_t bytes = wanted->bytes + wanted->spare_bytes + RUNTIME_READ_AHEAD_BYTES;
    request->used = start + bytes;
    if (request->used > request->workspace.bytes)
        return error_set(error, ERROR_TOO_LARGE, "the frame needs more than %u bytes of workspace",
                         request->workspace.bytes);
    *memory =
        (struct runtime_memory){ .address = request->workspace.address + (uint32_t)start, .bytes = wanted->bytes };
    if (!request->rehearsal)
        memory->data = memset((uint8_t *)request->workspace.data + start, 0, bytes);
    else if (written_by_cpu)
        memory->data = ARENA_ARRAY(request->pool.arena, uint8_t, bytes);
    return true;
}

static bool take_surface(const struct qpurig_attachment *given, const struct runtime_frame *frame, bool multisampled,
                         struct runtime_surface *surface, struct error *error)
{
    if (!given->address)
        return true;
    if (!given->image) {
        *surface = (struct runtime_surface){ .address = given->address,
                                             .tiling = V3D_MEMORY_RASTER,
                                             .stride = given->row_bytes,
                                             .layer_bytes = given->row_bytes * frame->height };
        return library_take_format(given->format, &surface->format, error) &&
               ((!multisampled && !surface->format->channels->depth &&
                 given->row_bytes / surface->format->channels->bytes >= frame->width) ||
                error_set(error, ERROR_INVALID,
                          "plain rows must be as wide as the frame, and hold no depth or samples"));
    }
    struct runtime_image image = { 0 };
    if (!library_plan_image(given->image, &image, error))
        return false;
    const struct runtime_image_shape *shape = &image.shape;
    if (given->address % RUNTIME_IMAGE_ALIGNMENT != 0 || shape->dimension != DIMENSION_2D ||
        (shape->samples > 1) != multisampled || given->level >= shape->levels ||
        max_u32(shape->width >> given->level, 1) < frame->width ||
        max_u32(shape->height >> given->level, 1) < frame->height ||
        (uint64_t)given->first_layer + frame->layers > shape->layers)
        return error_set(error, ERROR_INVALID,
                         "an attachment must be an aligned 2D image with the frame's samples, and at least its size");
    *surface = runtime_surface_of_image(&image, given->address, given->level, given->first_layer);
    return true;
}

static bool take_frame(const struct qpurig_frame *given, struct runtime_frame *frame, struct error *error)
{
    *frame = (struct runtime_frame){ .width = given->width,
                                     .height = given->height,
                                     .layers = max_u32(given->layers, 1),
                                     .multisampled = given->multisampled,
                                     .clear_depth = given->depth.clear,
                                     .depth_value = given->depth.clear_to.floats[0],
                                     .stencil_value = given->depth.clear_to.integers[1] };
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++) {
        struct runtime_target *target = &frame->targets[i];
        if (!take_surface(&given->targets[i], frame, frame->multisampled, &target->surface, error) ||
            !take_surface(&given->resolves[i], frame, false, &target->resolve, error))
            return error_prefix(error, "location %u", i);
        target->clear = given->targets[i].clear && target->surface.format;
        memcpy(target->colour, &given->targets[i].clear_to, sizeof target->colour);
    }
    return take_surface(&given->depth, frame, frame->multisampled, &frame->depth, error) ||
           error_prefix(error, "depth");
}

/* VkStencilOp has keep and zero the other way round. The packet's writer refuses unknown numbers. */
static enum v3d_stencil_op take_stencil_op(uint32_t op)
{
    return (enum v3d_stencil_op)(op <= V3D_STENCIL_KEEP ? V3D_STENCIL_KEEP - op : op);
}

static struct runtime_stencil take_stencil(const struct qpurig_stencil *given)
{
    return (struct runtime_stencil){ .compare = (enum v3d_comparison)given->compare_op,
                                     .on_fail = take_stencil_op(given->fail_op),
                                     .on_depth_fail = take_stencil_op(given->depth_fail_op),
                                     .on_pass = take_stencil_op(given->pass_op),
                                     .reference = given->reference,
                                     .test_mask = given->compare_mask,
                                     .write_mask = given->write_mask };
}

static bool take_equation(const struct qpurig_blend_equation *given, struct v3d_blend_equation *equation,
                          struct error *error)
{
    *equation = (struct v3d_blend_equation){ given->op, given->source_factor, given->destination_factor };
    return (given->op < V3D_BLEND_MODES && max_u32(equation->source, equation->destination) < V3D_BLEND_FACTORS) ||
           error_set(error, ERROR_GPU_LIMIT, "the GPU has no blend operation %u with the factors %u and %u", given->op,
                     equation->source, equation->destination);
}

static bool take_draw_state(const struct qpurig_draw_state *given, const struct runtime_frame *frame,
                            struct runtime_draw_state *state, struct error *error)
{
    const struct runtime_viewport whole = { .width = (float)frame->width,
                                            .height = (float)frame->height,
                                            .most_depth = 1 };
    const struct runtime_viewport viewport = { given->viewport.x,         given->viewport.y,
                                               given->viewport.width,     given->viewport.height,
                                               given->viewport.min_depth, given->viewport.max_depth };
    const struct v3d_window scissor = { given->scissor.x, given->scissor.y, given->scissor.width,
                                        given->scissor.height };
    *state = (struct runtime_draw_state){
        .viewport = viewport.width != 0 ? viewport : whole,
        .scissor = scissor.width ? scissor : (struct v3d_window){ .width = frame->width, .height = frame->height },
        .cull_front = given->cull_front,
        .cull_back = given->cull_back,
        .clockwise_is_front = given->clockwise_is_front,
        .polygon_mode = (enum runtime_polygon_mode)given->polygon_mode,
        .line_width = given->line_width > 0 ? given->line_width : 1,
        .depth_test = given->depth_test,
        .depth_write = given->depth_write,
        .depth_clamp = given->depth_clamp,
        .depth_bias = given->bias_constant != 0 || given->bias_slope != 0,
        .depth_compare = (enum v3d_comparison)given->depth_compare_op,
        .bias = { .factor = given->bias_slope, .units = given->bias_constant, .limit = given->bias_clamp },
        .stencil_test = given->stencil_test,
        .front = take_stencil(&given->front),
        .back = take_stencil(&given->back),
    };
    memcpy(state->blend_constant, given->blend_constant, sizeof state->blend_constant);
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++) {
        const struct qpurig_blend *blend = &given->blends[i];
        state->blend[i] = (struct runtime_blend){ .enabled = blend->enabled, .kept_channels = blend->kept_channels };
        if (!take_equation(&blend->colour, &state->blend[i].colour, error) ||
            !take_equation(&blend->alpha, &state->blend[i].alpha, error))
            return false;
    }
    return given->polygon_mode < RUNTIME_POLYGON_MODES ||
           error_set(error, ERROR_INVALID, "there is no polygon mode %u", given->polygon_mode);
}

static bool check_draw(const struct frame_request *request, const struct qpurig_draw *given, struct error *error)
{
    const struct qpurig_pipeline *pipeline = given->pipeline;
    bool suits = pipeline && pipeline->compiled.programs[STAGE_VERTEX]->version == request->given->v3d &&
                 pipeline->source.multisampled == request->frame.multisampled;
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS && suits; i++)
        suits = pipeline->source.targets[i] == runtime_target_kind(request->frame.targets[i].surface.format);
    if (!suits)
        return error_set(error, ERROR_INVALID, "it has no pipeline for this GPU and the frame's targets and samples");
    if (given->push_bytes > KERNEL_MAX_PUSH_BYTES || given->index_bytes > 4 || given->index_bytes == 3)
        return error_set(error, ERROR_INVALID, "it has %u bytes of push constants, and indices of %u bytes",
                         given->push_bytes, given->index_bytes);
    return true;
}

static bool take_draw(struct frame_request *request, const struct qpurig_draw *given, struct runtime_draw *draw,
                      struct error *error)
{
    struct runtime_memory records = { 0 };
    if (!check_draw(request, given, error) ||
        (given->binding_count &&
         !runtime_pool_take(&request->pool, "records", RUNTIME_USE_READ_ONLY,
                            (uint64_t)QPURIG_RECORD_BYTES * given->binding_count, &records, error)))
        return false;
    struct library_bindings *bindings = ARENA_NEW(request->pool.arena, struct library_bindings);
    *bindings = (struct library_bindings){ .version = (enum qpu_version)request->given->v3d,
                                           .items = given->bindings,
                                           .count = given->binding_count,
                                           .records = { records.data, records.address, records.bytes } };
    *draw = (struct runtime_draw){ .pipeline = &given->pipeline->compiled,
                                   .bindings = { .descriptor = library_find_descriptor,
                                                 .context = bindings,
                                                 .push_constants = given->push_constants,
                                                 .push_bytes = given->push_bytes },
                                   .topology = given->pipeline->topology,
                                   .count = given->count,
                                   .first = given->first,
                                   .instances = max_u32(given->instances, 1),
                                   .first_instance = given->first_instance,
                                   .index_bytes = given->index_bytes,
                                   .index_address = given->index_address,
                                   .restart = given->restart };
    for (uint32_t i = 0; i < GRAPHICS_MAX_ATTRIBUTES; i++) {
        draw->attributes[i] = given->pipeline->attributes[i];
        draw->attributes[i].address = given->attributes[i].address;
        draw->attributes[i].bytes = given->attributes[i].bytes;
    }
    return take_draw_state(&given->state, &request->frame, &draw->state, error);
}

static bool prepare_frame(void *context, struct error *error)
{
    struct frame_request *request = context;
    const struct qpurig_frame *given = request->given;
    if ((given->v3d != QPU_V42 && given->v3d != QPU_V71) || !given->qpus || !given->revision)
        return error_set(error, ERROR_INVALID, "the frame lacks the GPU's v3d, qpus or revision");
    if (!take_frame(given, &request->frame, error))
        return false;
    struct runtime_draw *draws = ARENA_ARRAY(request->pool.arena, struct runtime_draw, given->draw_count);
    for (uint32_t i = 0; i < given->draw_count; i++)
        if (!take_draw(request, &given->draws[i], &draws[i], error))
            return error_prefix(error, "draw %u", i);
    return runtime_frame_job(&request->pool, &request->frame, draws, given->draw_count, &request->job, NULL, error);
}

static bool serve(struct frame_request *request, struct qpurig_error *error)
{
    static const struct runtime_backend backend = { .allocate = take_from_workspace };
    const struct v3d_identity identity = { .version = (enum qpu_version)request->given->v3d,
                                           .revision = request->given->revision,
                                           .qpus = request->given->qpus };
    const struct runtime_device device = { .backend = &backend, .context = request, .identity = &identity };
    request->pool = (struct runtime_pool){ .device = &device, .arena = arena_create(FRAME_HEAP_BYTES) };
    struct error cause = { ERROR_NO_MEMORY, "out of memory" };
    const bool done = request->pool.arena && arena_guard(request->pool.arena, prepare_frame, request, &cause);
    arena_destroy(request->pool.arena);
    request->pool = (struct runtime_pool){ 0 };
    return done || library_publish_error(&cause, error);
}

uint32_t qpurig_frame_bytes(const struct qpurig_frame *frame, struct qpurig_error *error)
{
    struct frame_request request = { .given = frame,
                                     .workspace = { .address = V3D_PAGE_BYTES, .bytes = INT32_MAX },
                                     .rehearsal = true };
    return serve(&request, error) ? (uint32_t)request.used : 0;
}

bool qpurig_prepare_frame(const struct qpurig_frame *frame, const struct qpurig_memory *workspace,
                          struct qpurig_frame_job *job, struct qpurig_error *error)
{
    if (!workspace->data || !workspace->address || workspace->address % V3D_PAGE_BYTES != 0) {
        struct error cause;
        (void)error_set(&cause, ERROR_INVALID,
                        "the workspace is at 0x%x; wanted data, at a multiple of %u other than 0", workspace->address,
                        V3D_PAGE_BYTES);
        return library_publish_error(&cause, error);
    }
    struct frame_request request = { .given = frame, .workspace = *workspace };
    if (!serve(&request, error))
        return false;
    const struct v3d_frame *words = &request.job.frame;
    *job =
        (struct qpurig_frame_job){ words->bin_start,   words->bin_end,           words->render_start, words->render_end,
                                   words->tile_memory, words->tile_memory_bytes, words->tile_state };
    return true;
}
