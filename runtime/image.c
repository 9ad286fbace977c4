#include "runtime/image.h"

/* A utile is the smallest tile. A UIF block is 2 x 2 utiles, and a UIF image is columns that are 4 blocks wide. */
enum {
    UTILE_BYTES = 64,
    BLOCK_BYTES = 4 * UTILE_BYTES,
    COLUMN_BLOCKS = 4,
    BANK_ROWS = 32,      /* of blocks, in which a column passes through all the banks of memory */
    LEAST_BANK_SKEW = 6, /* rows by which neighbouring columns should differ, lest they meet in a bank */
    XOR_ROWS = 16,
    PAGE_BYTES = 4096,
    PAGED_LEVEL_1_UTILE_ROWS = 52, /* a level 1 taller than this, and wider than a column, fills whole pages */
};

struct utile {
    uint32_t width, height;
};

static struct utile utile_of(const struct runtime_format *format)
{
    static const struct utile by_log_of_bytes[] = { { 8, 8 }, { 8, 4 }, { 4, 4 }, { 4, 2 }, { 2, 2 } };
    return by_log_of_bytes[highest_bit(format->channels->bytes)];
}

uint32_t runtime_uif_block_height(const struct runtime_format *format)
{
    return 2 * utile_of(format).height;
}

static uint32_t shrunk(uint32_t size, uint32_t level)
{
    return max_u32(size >> level, 1);
}

static uint32_t power_of_two_from(uint32_t size)
{
    return is_power_of_two(size) ? size : 2u << highest_bit(size);
}

/* From `first_padded` on, levels are stored as if level 1 were a power of two. */
static uint32_t stored_size(uint32_t size, uint32_t level, uint32_t first_padded)
{
    return level < first_padded ? shrunk(size, level) : shrunk(power_of_two_from(shrunk(size, 1)), level - 1);
}

static uint32_t padding_rows(uint32_t rows)
{
    const uint32_t skew = rows % BANK_ROWS;
    if (skew > 0 && skew < LEAST_BANK_SKEW && rows > BANK_ROWS)
        return LEAST_BANK_SKEW - skew;
    return skew > BANK_ROWS - LEAST_BANK_SKEW ? BANK_ROWS - skew : 0;
}

/* Chooses the tiling of a level that is stored as `width` x `height`, and pads those to suit it. */
static void choose_tiling(const struct runtime_image_shape *shape, struct runtime_level *level, uint32_t *width,
                          uint32_t *height)
{
    const struct utile utile = utile_of(shape->format);
    const bool may_be_small = shape->samples == 1;
    if (shape->dimension == DIMENSION_1D) {
        level->tiling = V3D_MEMORY_RASTER;
        *width = round_up(*width, UTILE_BYTES / shape->format->channels->bytes);
    } else if (may_be_small && (*width <= utile.width || *height <= utile.height)) {
        level->tiling = V3D_MEMORY_LINEAR_TILE;
        *width = round_up(*width, utile.width);
        *height = round_up(*height, utile.height);
    } else if (may_be_small && *width <= 4 * utile.width) {
        level->tiling = *width <= 2 * utile.width ? V3D_MEMORY_UB_LINEAR_1 : V3D_MEMORY_UB_LINEAR_2;
        *width = round_up(*width, 2 * utile.width);
        *height = round_up(*height, 2 * utile.height);
    } else {
        const uint32_t rows = divide_up(*height, 2 * utile.height);
        level->padding_rows = padding_rows(rows);
        level->block_rows = rows + level->padding_rows;
        level->tiling = level->block_rows % BANK_ROWS == 0 ? V3D_MEMORY_UIF_XOR : V3D_MEMORY_UIF;
        *width = round_up(*width, COLUMN_BLOCKS * 2 * utile.width);
        *height = level->block_rows * 2 * utile.height;
    }
}

/* Fills in all but the offset, and gives the bytes of the whole level. */
static uint64_t plan_level(const struct runtime_image_shape *shape, uint32_t index, struct runtime_level *level)
{
    const uint32_t spread = shape->samples == 1 ? 1 : 2;
    *level = (struct runtime_level){ .width = spread * shrunk(shape->width, index),
                                     .height = spread * shrunk(shape->height, index),
                                     .depth = shrunk(shape->depth, index) };
    uint32_t width = spread * stored_size(shape->width, index, 2);
    uint32_t height = spread * stored_size(shape->height, index, 2);
    choose_tiling(shape, level, &width, &height);
    level->slice_bytes = width * height * shape->format->channels->bytes;

    const struct utile utile = utile_of(shape->format);
    const uint64_t bytes = (uint64_t)level->slice_bytes * stored_size(shape->depth, index, 1);
    const bool whole_pages =
        index == 1 && width > COLUMN_BLOCKS * 2 * utile.width && height > PAGED_LEVEL_1_UTILE_ROWS * utile.height;
    return whole_pages ? (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES : bytes;
}

static bool check_shape(const struct runtime_image_shape *shape, struct error *error)
{
    const uint32_t side = max_u32(max_u32(shape->width, shape->height), shape->depth);
    if (!shape->width || !shape->height || !shape->depth || !shape->layers || !shape->levels || !shape->samples)
        return error_set(error, ERROR_INVALID, "the image has a size or a count of 0");
    if (shape->dimension < DIMENSION_1D || shape->dimension > DIMENSION_3D ||
        (shape->dimension == DIMENSION_1D && shape->height > 1) ||
        (shape->dimension == DIMENSION_3D ? shape->layers > 1 : shape->depth > 1))
        return error_set(error, ERROR_INVALID, "the image's height, depth or layers do not suit its dimension");
    if (shape->levels > highest_bit(side) + 1)
        return error_set(error, ERROR_INVALID, "the image has %u levels, and its size of %u allows %u", shape->levels,
                         side, highest_bit(side) + 1);
    if (shape->samples > 1 && (shape->dimension != DIMENSION_2D || shape->levels > 1))
        return error_set(error, ERROR_INVALID, "a multisampled image is 2D and has one level");
    if (shape->format->texture_type == RUNTIME_NO_CODE)
        return error_set(error, ERROR_GPU_LIMIT, "the GPU has no images of the format %s", shape->format->name);
    if (shape->samples != 1 && shape->samples != 4)
        return error_set(error, ERROR_GPU_LIMIT, "the image has %u samples; the GPU has 1 or 4", shape->samples);
    if (side > RUNTIME_MAX_IMAGE_SIDE || shape->layers > RUNTIME_MAX_LAYERS)
        return error_set(error, ERROR_GPU_LIMIT, "the image has a side of %u and %u layers; the limits are %u and %u",
                         side, shape->layers, RUNTIME_MAX_IMAGE_SIDE, RUNTIME_MAX_LAYERS);
    return true;
}

bool runtime_image_plan(const struct runtime_image_shape *shape, struct runtime_image *image, struct error *error)
{
    if (!check_shape(shape, error))
        return false;
    *image = (struct runtime_image){ .shape = *shape };
    uint64_t level_bytes[RUNTIME_MAX_LEVELS], below = 0;
    for (uint32_t i = 0; i < shape->levels; i++) {
        level_bytes[i] = plan_level(shape, i, &image->levels[i]);
        below += i ? level_bytes[i] : 0;
    }
    const uint32_t alignment = shape->dimension == DIMENSION_1D ? UTILE_BYTES : PAGE_BYTES;
    uint64_t offset = (below + alignment - 1) / alignment * alignment;
    const uint64_t layer_bytes = offset + level_bytes[0];
    if (layer_bytes * shape->layers > INT32_MAX)
        return error_set(error, ERROR_GPU_LIMIT, "the image takes %llu MiB; the limit is 2 GiB",
                         (unsigned long long)(layer_bytes * shape->layers >> 20));
    for (uint32_t i = 0; i < shape->levels; i++) {
        offset -= i ? level_bytes[i] : 0;
        image->levels[i].offset = (uint32_t)offset;
    }
    image->layer_bytes = (uint32_t)layer_bytes;
    image->bytes = image->layer_bytes * shape->layers;
    return true;
}

uint32_t runtime_image_slice_offset(const struct runtime_image *image, uint32_t level, uint32_t slice)
{
    const struct runtime_level *place = &image->levels[level];
    return place->offset + slice * (image->shape.dimension == DIMENSION_3D ? place->slice_bytes : image->layer_bytes);
}

/* Of the utile in column `x` and row `y` of utiles, from the start of its slice. */
static uint32_t utile_offset(const struct runtime_level *level, uint32_t x, uint32_t y)
{
    const uint32_t block_x = x / 2, block_y = y / 2, in_block = UTILE_BYTES * (x % 2 + 2 * (y % 2));
    const uint32_t column = block_x / COLUMN_BLOCKS;
    switch (level->tiling) {
    case V3D_MEMORY_LINEAR_TILE:
        return UTILE_BYTES * (x + y);
    case V3D_MEMORY_UB_LINEAR_1:
        return BLOCK_BYTES * block_y + in_block;
    case V3D_MEMORY_UB_LINEAR_2:
        return BLOCK_BYTES * (2 * block_y + block_x) + in_block;
    default: {
        const uint32_t row = level->tiling == V3D_MEMORY_UIF_XOR && column % 2 ? block_y ^ XOR_ROWS : block_y;
        return BLOCK_BYTES * (COLUMN_BLOCKS * (column * level->block_rows + row) + block_x % COLUMN_BLOCKS) + in_block;
    }
    }
}

/* A part of a row that is contiguous in both forms: what lies in one utile. */
struct span {
    uint32_t in_memory, in_row, bytes;
};

/* Moves to the next span. Start with a zeroed one. */
static bool next_span(const struct runtime_image *image, struct runtime_row row, struct span *span)
{
    const struct runtime_level *level = &image->levels[row.level];
    const struct utile utile = utile_of(image->shape.format);
    const uint32_t texel_bytes = image->shape.format->channels->bytes, span_bytes = utile.width * texel_bytes;
    span->in_row += span->bytes;
    span->bytes = min_u32(span_bytes, level->width * texel_bytes - span->in_row);
    span->in_memory = runtime_image_slice_offset(image, row.level, row.slice);
    if (level->tiling == V3D_MEMORY_RASTER)
        span->in_memory += span->in_row;
    else
        span->in_memory +=
            utile_offset(level, span->in_row / span_bytes, row.y / utile.height) + row.y % utile.height * span_bytes;
    return span->bytes > 0;
}

/* The GPU keeps 24-bit depth in the high bits, so its words turn left by `turn` bits on the way. */
static void copy_texels(const struct runtime_image *image, uint8_t *to, const uint8_t *from, uint32_t bytes,
                        uint32_t turn)
{
    if (image->shape.format->channels->bits[0] != 24) {
        memcpy(to, from, bytes);
        return;
    }
    for (uint32_t at = 0; at < bytes; at += 4) {
        uint32_t word;
        memcpy(&word, from + at, 4);
        word = word << turn | word >> (32 - turn);
        memcpy(to + at, &word, 4);
    }
}

void runtime_image_write_row(const struct runtime_image *image, uint8_t *memory, struct runtime_row row,
                             const uint8_t *texels)
{
    for (struct span span = { 0 }; next_span(image, row, &span);)
        copy_texels(image, memory + span.in_memory, texels + span.in_row, span.bytes, 8);
}

void runtime_image_read_row(const struct runtime_image *image, const uint8_t *memory, struct runtime_row row,
                            uint8_t *texels)
{
    for (struct span span = { 0 }; next_span(image, row, &span);)
        copy_texels(image, texels + span.in_row, memory + span.in_memory, span.bytes, 24);
}
