/* Where a texel lies in one slice of an image (docs/hardware/textures.md, section 8). The TMU, the TFU and the tile
 * buffer all use this. The runtime has its own, so that one mistake cannot make both agree. */
#ifndef MODEL_MEMORY_TILING_H
#define MODEL_MEMORY_TILING_H

#include "base/common.h"
#include "hal/v3d/packet_codes.h"

struct model_tiling {
    enum v3d_memory_format format;
    uint32_t texel_bytes; /* 1, 2, 4, 8 or 16 */
    uint32_t stride;      /* raster: the bytes in a row. UIF: the padded height in blocks. Otherwise unused */
};

/* A utile is 64 bytes of texels. Its sides as powers of two: 8 x 8, 8 x 4, 4 x 4, 4 x 2 and 2 x 2. */
static inline uint32_t utile_width_shift(uint32_t texel_bytes)
{
    return 3 - lowest_bit(texel_bytes) / 2;
}

static inline uint32_t utile_height_shift(uint32_t texel_bytes)
{
    return 3 - (lowest_bit(texel_bytes) + 1) / 2;
}

/* In bytes, from the start of the slice. */
static inline uint32_t tiling_offset(const struct model_tiling *tiling, uint32_t x, uint32_t y)
{
    const uint32_t bytes = tiling->texel_bytes;
    if (tiling->format == V3D_MEMORY_RASTER)
        return y * tiling->stride + x * bytes;
    const uint32_t across = utile_width_shift(bytes), down = utile_height_shift(bytes);
    const uint32_t utile_x = x >> across, utile_y = y >> down;
    const uint32_t in_utile = bytes * ((x - (utile_x << across)) + ((y - (utile_y << down)) << across));
    if (tiling->format == V3D_MEMORY_LINEAR_TILE)
        return 64 * (utile_x + utile_y) + in_utile;

    /* A block is 2 x 2 utiles, and a UIF column is four blocks wide. */
    const uint32_t block_x = utile_x / 2, block_y = utile_y / 2, column = block_x / 4;
    const uint32_t in_block = 64 * (utile_x % 2) + 128 * (utile_y % 2) + in_utile;
    if (tiling->format == V3D_MEMORY_UB_LINEAR_1)
        return 256 * block_y + in_block;
    if (tiling->format == V3D_MEMORY_UB_LINEAR_2)
        return 256 * (2 * block_y + block_x) + in_block;
    const uint32_t row = tiling->format == V3D_MEMORY_UIF_XOR && column % 2 ? block_y ^ 16 : block_y;
    return 1024 * (column * tiling->stride + row) + 256 * (block_x % 4) + in_block;
}

#endif
