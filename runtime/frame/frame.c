/* Checks a frame, cuts it into tiles, and writes its bin list. */
#include "runtime/frame/frame.h"

enum {
    SET_UP_BYTES = 32,
    DRAW_BYTES = 512,                    /* of the bin list, with every packet of state */
    SPARE_TILE_MEMORY_BYTES = 128 << 10, /* so that a small frame needs no overflow memory */
    SMALLEST_TILE_SIDE = 8,
    MOST_SUPERTILES = 255,
    PAGES_AROUND_THE_REGIONS = 24,
    /* On 7.1, colour and depth share the tile buffer in one of two ways. */
    SMALL_SHARE_BYTES = 8192,
    EVEN_SHARE_BYTES = 16384,
    LARGE_SHARE_BYTES = 32768,
    DEPTH_BYTES = 4,
};

struct runtime_surface runtime_surface_of_image(const struct runtime_image *image, uint32_t address, uint32_t level,
                                                uint32_t first_layer)
{
    const struct runtime_level *place = &image->levels[level];
    const uint32_t offset = runtime_image_slice_offset(image, level, first_layer);
    return (struct runtime_surface){
        .format = image->shape.format,
        .address = address + offset,
        .tiling = place->tiling,
        .stride = place->tiling == V3D_MEMORY_RASTER ? place->slice_bytes : place->block_rows,
        .layer_bytes = runtime_image_slice_offset(image, level, first_layer + 1) - offset,
    };
}

enum graphics_target runtime_target_kind(const struct runtime_format *format)
{
    if (!format)
        return GRAPHICS_TARGET_NONE;
    const bool words = runtime_format_is_integer(format) || format->channels->bits[0] == 32;
    return words ? GRAPHICS_TARGET_WORDS : GRAPHICS_TARGET_HALVES;
}

enum graphics_primitive runtime_primitive_of(enum v3d_primitive_mode topology)
{
    if (topology == V3D_POINTS)
        return GRAPHICS_POINTS;
    const bool lines =
        topology < V3D_TRIANGLES || topology == V3D_LINES_ADJACENCY || topology == V3D_LINE_STRIP_ADJACENCY;
    return lines ? GRAPHICS_LINES : GRAPHICS_TRIANGLES;
}

static bool check_surface(const struct runtime_surface *surface, bool depth, struct error *error)
{
    const struct runtime_format *format = surface->format;
    if (format && format->channels->depth != depth)
        return error_set(error, ERROR_INVALID, "%s is no format for %s", format->name, depth ? "depth" : "colour");
    return !format || format->target_code != RUNTIME_NO_CODE ||
           error_set(error, ERROR_GPU_LIMIT, "the GPU cannot draw into the format %s", format->name);
}

static bool check_frame(const struct runtime_frame *frame, enum qpu_version version, struct error *error)
{
    if (!frame->width || !frame->height || !frame->layers)
        return error_set(error, ERROR_INVALID, "the frame is empty");
    if (max_u32(frame->width, frame->height) > V3D_MOST_FRAME_SIDE || frame->layers > V3D_MOST_LAYERS)
        return error_set(error, ERROR_GPU_LIMIT, "the frame is %u x %u in %u layers; the limits are %u a side and %u",
                         frame->width, frame->height, frame->layers, V3D_MOST_FRAME_SIDE, V3D_MOST_LAYERS);
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++) {
        const struct runtime_target *target = &frame->targets[i];
        if (!check_surface(&target->surface, false, error))
            return false;
        if (target->surface.format && version == QPU_V42 && i >= V3D_MOST_TARGETS_42)
            return error_set(error, ERROR_GPU_LIMIT, "colour location %u is used, and V3D 4.2 has %u", i,
                             V3D_MOST_TARGETS_42);
        if (target->resolve.format && (!frame->multisampled || target->resolve.format != target->surface.format))
            return error_set(error, ERROR_INVALID, "location %u resolves no multisampled image of its format", i);
    }
    return check_surface(&frame->depth, true, error);
}

/* An index of `v3d_tile_sizes`. On 4.2 the GPU works it out by the same rule. */
static uint32_t choose_tile_size(const struct frame_plan *plan, uint32_t sample_bytes)
{
    const struct v3d_frame_mode *mode = &plan->mode;
    if (plan->version == QPU_V42)
        return min_u32(mode->targets - 1, 2) + mode->most_bpp + 2 * mode->multisample + mode->double_buffer;
    uint32_t index = 0;
    for (; index < V3D_TILE_SIZES - 1; index++) {
        const struct v3d_tile_size size = v3d_tile_sizes[index];
        const uint32_t samples =
            ((uint32_t)SMALLEST_TILE_SIDE * SMALLEST_TILE_SIDE << (size.width_code + size.height_code)) *
            (mode->multisample ? V3D_SAMPLES : 1);
        const uint32_t depth = DEPTH_BYTES * samples, colour = sample_bytes * samples;
        if ((depth <= SMALL_SHARE_BYTES && colour <= LARGE_SHARE_BYTES) ||
            (depth <= EVEN_SHARE_BYTES && colour <= EVEN_SHARE_BYTES))
            break;
    }
    return index + mode->double_buffer;
}

/* The render list names supertiles, which are rectangles of tiles, and there must be few enough of them. */
static struct v3d_supertiles choose_supertiles(const struct v3d_frame_mode *mode)
{
    struct v3d_supertiles cut = { .width = 1,
                                  .height = 1,
                                  .tiles_across =
                                      divide_up(mode->width, (uint32_t)SMALLEST_TILE_SIDE << mode->tile_width_code),
                                  .tiles_down =
                                      divide_up(mode->height, (uint32_t)SMALLEST_TILE_SIDE << mode->tile_height_code) };
    for (;;) {
        cut.across = divide_up(cut.tiles_across, cut.width);
        cut.down = divide_up(cut.tiles_down, cut.height);
        if (cut.across * cut.down <= MOST_SUPERTILES)
            return cut;
        if (cut.width < cut.height)
            cut.width++;
        else
            cut.height++;
    }
}

/* Two tile buffers of half the size let one be stored while the next is shaded. That needs a frame with no loads. */
static bool double_buffering_pays(const struct runtime_frame *frame, const struct runtime_draw *draws, uint32_t count)
{
    bool possible = !frame->multisampled && (!frame->depth.format || frame->clear_depth);
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++)
        possible &= !frame->targets[i].surface.format || frame->targets[i].clear;
    struct graphics_score score = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        possible &= !draws[i].pipeline->programs[STAGE_GEOMETRY];
        graphics_score_draw(&score, draws[i].pipeline, (uint64_t)draws[i].count * draws[i].instances);
    }
    return possible && graphics_score_favours_double_buffer(&score);
}

static void plan_tiles(struct frame_plan *plan, bool double_buffer)
{
    const struct runtime_frame *frame = plan->frame;
    struct v3d_frame_mode *mode = &plan->mode;
    /* Early Z only saves work, and has errata of its own. */
    *mode = (struct v3d_frame_mode){ .width = frame->width,
                                     .height = frame->height,
                                     .targets = 1,
                                     .multisample = frame->multisampled,
                                     .double_buffer = double_buffer,
                                     .no_early_z = true };
    if (frame->depth.format)
        mode->depth_type = v3d_image_formats[frame->depth.format->target_code].type;
    uint32_t sample_bytes = 0;
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++) {
        const struct runtime_format *format = frame->targets[i].surface.format;
        if (!format)
            continue;
        const uint32_t bpp = v3d_image_formats[format->target_code].bpp;
        mode->targets = i + 1;
        mode->most_bpp = max_u32(mode->most_bpp, bpp);
        sample_bytes += 4u << bpp;
    }
    const struct v3d_tile_size size = v3d_tile_sizes[choose_tile_size(plan, sample_bytes)];
    mode->tile_width_code = size.width_code;
    mode->tile_height_code = size.height_code;
    plan->supertiles = choose_supertiles(mode);
}

static uint64_t tile_memory_bytes(uint64_t tiles)
{
    const uint64_t first_blocks = (V3D_FIRST_BLOCK_BYTES * tiles + V3D_LIST_CHUNK_BYTES - 1) / V3D_LIST_CHUNK_BYTES;
    return (first_blocks + V3D_UNASKED_CHUNKS) * V3D_LIST_CHUNK_BYTES + SPARE_TILE_MEMORY_BYTES;
}

uint64_t runtime_frame_bytes(uint32_t width, uint32_t height, const struct graphics_pipeline *pipeline)
{
    const uint64_t tiles = (uint64_t)divide_up(width, SMALLEST_TILE_SIDE) * divide_up(height, SMALLEST_TILE_SIDE);
    uint64_t bytes = tile_memory_bytes(tiles) + V3D_TILE_STATE_BYTES * tiles + 2 * frame_render_list_bytes(1) +
                     PAGES_AROUND_THE_REGIONS * V3D_PAGE_BYTES;
    for (uint32_t stage = 0; pipeline && stage < STAGE_COUNT; stage++)
        if (pipeline->programs[stage])
            bytes += runtime_program_bytes(pipeline->programs[stage], (const uint32_t[]){ 1, 1, 1 });
    return bytes;
}

static bool take_binner_memory(struct runtime_pool *pool, struct frame_plan *plan, struct v3d_frame *job,
                               struct error *error)
{
    const uint64_t tiles = (uint64_t)plan->supertiles.tiles_across * plan->supertiles.tiles_down * plan->frame->layers;
    struct runtime_memory lists = { 0 }, state = { 0 };
    if (!runtime_pool_take(pool, "tile lists", RUNTIME_USE_BUFFER, tile_memory_bytes(tiles), &lists, error) ||
        !runtime_pool_take(pool, "tile state", RUNTIME_USE_BUFFER, V3D_TILE_STATE_BYTES * tiles, &state, error))
        return false;
    job->tile_memory = plan->tile_memory = lists.address;
    job->tile_memory_bytes = lists.bytes;
    job->tile_state = state.address;
    return true;
}

static void add_primitives(struct frame_list *list, const struct runtime_draw *draw)
{
    const bool instanced = draw->instances > 1;
    const uint32_t base_vertex = draw->index_bytes ? draw->first : 0;
    struct v3d_packet packet = { instanced ? V3D_PACKET_DRAW_INSTANCED : V3D_PACKET_DRAW,
                                 .draw = { .mode = draw->topology,
                                           .count = draw->count,
                                           .instances = draw->instances,
                                           .first = draw->first - base_vertex } };
    if (draw->index_bytes) {
        FRAME_ADD(list, V3D_PACKET_INDEX_BUFFER,
                  .index_buffer = { .address = draw->index_address, .bytes = draw->count * draw->index_bytes });
        packet.kind = instanced ? V3D_PACKET_DRAW_INDEXED_INSTANCED : V3D_PACKET_DRAW_INDEXED;
        packet.draw.index_type = highest_bit(draw->index_bytes);
        packet.draw.restart = draw->restart;
    }
    if (base_vertex || draw->first_instance)
        FRAME_ADD(list, V3D_PACKET_BASES, .bases = { .vertex = base_vertex, .instance = draw->first_instance });
    frame_list_add(list, &packet);
}

static bool write_bin_list(struct runtime_pool *pool, const struct frame_plan *plan, const struct runtime_draw *draws,
                           uint32_t count, struct runtime_placement placements[STAGE_COUNT], struct v3d_frame *job,
                           struct error *error)
{
    struct frame_list list;
    if (!frame_list_open(&list, pool, "bin list", SET_UP_BYTES + (uint64_t)count * DRAW_BYTES, error))
        return false;
    FRAME_ADD(&list, V3D_PACKET_LAYERS, .count = plan->frame->layers);
    FRAME_ADD(&list, V3D_PACKET_BIN_MODE, .mode = plan->mode);
    FRAME_ADD(&list, V3D_PACKET_FLUSH_VERTEX_CACHE);
    FRAME_ADD(&list, V3D_PACKET_START_BINNING);
    const struct graphics_pipeline *loaded = NULL;
    for (uint32_t index = 0; index < count && !list.failed; index++) {
        const struct runtime_draw *draw = &draws[index];
        if (!draw->count || !draw->instances)
            continue;
        if (draw->pipeline != loaded)
            memset(placements, 0, STAGE_COUNT * sizeof *placements);
        loaded = draw->pipeline;
        struct v3d_packet shaders;
        if (!frame_check_state(plan, &draw->state, error) ||
            !frame_load_shaders(pool, plan, draw, placements, &shaders, error))
            return false;
        FRAME_ADD(
            &list, V3D_PACKET_VERTEX_CACHE_SIZE,
            .vertex_cache = { loaded->vpm[GRAPHICS_BIN].cache_batches, loaded->vpm[GRAPHICS_RENDER].cache_batches });
        frame_list_add(&list, &shaders);
        frame_add_state(&list, plan, draw);
        add_primitives(&list, draw);
    }
    FRAME_ADD(&list, V3D_PACKET_FLUSH);
    job->bin_start = list.memory.address;
    job->bin_end = frame_list_end(&list);
    return !list.failed;
}

bool runtime_frame_job(struct runtime_pool *pool, const struct runtime_frame *frame, const struct runtime_draw *draws,
                       uint32_t draw_count, struct runtime_job *job, uint32_t code[STAGE_COUNT], struct error *error)
{
    struct frame_plan plan = { .frame = frame, .version = pool->device->identity->version };
    struct runtime_placement placements[STAGE_COUNT] = { 0 };
    *job = (struct runtime_job){ .kind = RUNTIME_JOB_FRAME };
    if (!check_frame(frame, plan.version, error))
        return false;
    plan_tiles(&plan, double_buffering_pays(frame, draws, draw_count));
    if (!take_binner_memory(pool, &plan, &job->frame, error) ||
        !write_bin_list(pool, &plan, draws, draw_count, placements, &job->frame, error))
        return false;
    for (uint32_t stage = 0; code && stage < STAGE_COUNT; stage++)
        code[stage] = placements[stage].code;
    return frame_write_render_list(pool, &plan, &job->frame, error);
}
