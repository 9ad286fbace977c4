/* The life of a tile's contents. They last from tile to tile unless they are cleared or loaded, and start as junk. */
#include "model/graphics/tile_buffer.h"

enum {
    SAMPLES_PER_CLEAR_STEP = 256
};

static uint32_t sample_count(const struct model_tile_buffer *tile)
{
    return tile->size.tile_width * tile->size.tile_height * tile->samples;
}

/* `bytes` and `pattern_bytes` are powers of two. */
static void fill(void *memory, uint32_t bytes, const void *pattern, uint32_t pattern_bytes)
{
    memcpy(memory, pattern, pattern_bytes);
    for (uint32_t done = pattern_bytes; done < bytes; done *= 2)
        memcpy((uint8_t *)memory + done, memory, done);
}

static void *new_junk(struct arena *arena, uint32_t bytes)
{
    void *memory = arena_uninitialised(arena, bytes, 1);
    fill(memory, bytes, &(const uint32_t){ GRAPHICS_JUNK }, sizeof(uint32_t));
    return memory;
}

static void fill_depth(struct model_tile_buffer *tile, float depth)
{
    const uint32_t code = model_tile_depth_code(tile, depth);
    fill(tile->contents.depths, sample_count(tile) * (uint32_t)sizeof code, &code, sizeof code);
}

static void allocate_contents(struct model_tile_buffer *tile, struct arena *arena)
{
    const uint32_t count = sample_count(tile);
    for (uint32_t i = 0; i < tile->mode.targets; i++)
        if (tile->targets[i].exists)
            tile->contents.colours[i] = new_junk(arena, count * tile->targets[i].sample_bytes);
    tile->contents.depths = ARENA_UNINITIALISED(arena, uint32_t, count);
    tile->contents.stencils = new_junk(arena, count);
    fill_depth(tile, bits_to_float(GRAPHICS_JUNK));
}

void model_tile_allocate(struct model_tile_buffer *tile, struct arena *arena)
{
    allocate_contents(tile, arena);
    tile->other_contents = tile->contents;
    if (tile->mode.double_buffer)
        allocate_contents(tile, arena);
}

uint32_t model_tile_depth_code(const struct model_tile_buffer *tile, float depth)
{
    const float clamped = depth > 0 ? (depth < 1 ? depth : 1) : 0;
    if (tile->mode.depth_type == V3D_DEPTH_32F)
        return float_to_bits(clamped);
    return (uint32_t)((double)clamped * (tile->mode.depth_type == V3D_DEPTH_24 ? 0xffffff : 0xffff) + 0.5);
}

void model_tile_clear_target(struct model_run *run, struct model_tile_buffer *tile, uint32_t target)
{
    const uint32_t bytes = tile->targets[target].sample_bytes;
    if (tile->targets[target].exists)
        fill(tile->contents.colours[target], sample_count(tile) * bytes, tile->targets[target].clear, bytes);
    model_spend_steps(run, sample_count(tile) / SAMPLES_PER_CLEAR_STEP);
}

void model_tile_clear_depth_and_stencil(struct model_run *run, struct model_tile_buffer *tile)
{
    fill_depth(tile, tile->clear_depth);
    memset(tile->contents.stencils, tile->clear_stencil, sample_count(tile));
    tile->cleared = true;
    model_spend_steps(run, sample_count(tile) / SAMPLES_PER_CLEAR_STEP);
}

void model_tile_begin(struct model_run *run, struct model_tile_buffer *tile, uint32_t column, uint32_t row)
{
    tile->left = column * tile->size.tile_width;
    tile->top = row * tile->size.tile_height;
    tile->loaded = 0;
    if (run->version == QPU_V71 || tile->mode.early_zs_clear)
        model_tile_clear_depth_and_stencil(run, tile);
}

/* Erratum GFXH-1461: on 4.2, loading one aspect can undo the clear of the other. In the model it always does. */
void model_tile_end_loads(struct model_run *run, struct model_tile_buffer *tile)
{
    if (run->version == QPU_V42 && tile->cleared && tile->loaded == ASPECT_DEPTH)
        memset(tile->contents.stencils, (uint8_t)GRAPHICS_JUNK, sample_count(tile));
    if (run->version == QPU_V42 && tile->cleared && tile->loaded == ASPECT_STENCIL)
        fill_depth(tile, bits_to_float(GRAPHICS_JUNK));
    tile->cleared = false;
}

void model_tile_end(struct model_tile_buffer *tile)
{
    const struct model_tile_contents finished = tile->contents;
    tile->contents = tile->other_contents;
    tile->other_contents = finished;
}
