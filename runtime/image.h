/* Images as the GPU wants them in memory (docs/hardware/textures.md, sections 8 and 9).
 *
 * A texture record gives only the address and size of level 0. The GPU works out where the other levels lie and how
 * each is tiled, so we must come to the same answer. A layer of 20 x 12 texels of 4 bytes, with five levels, is:
 *
 *     offset 0xd00   0xd40   0xd80   0xe00         0x1000
 *            1 x 1   2 x 1   5 x 3   10 x 6        20 x 12         the smallest level comes first
 *            linear tiles            UB-linear     UIF             the larger a level, the deeper its tiling
 *
 * Users hand over plain rows of texels, and never see more of this than the size. */
#ifndef RUNTIME_IMAGE_H
#define RUNTIME_IMAGE_H

#include "base/error.h"
#include "compiler/kernel.h"
#include "hal/v3d/packet_codes.h"
#include "runtime/format.h"

enum {
    RUNTIME_MAX_IMAGE_SIDE = 4096,
    RUNTIME_MAX_LEVELS = 13,
    RUNTIME_MAX_LAYERS = 2048,
    RUNTIME_MAX_TEXEL_BUFFER_ELEMENTS = (1 << 28) - 1,
    RUNTIME_IMAGE_ALIGNMENT = 4096,
    RUNTIME_TEXEL_BUFFER_ALIGNMENT = 64,
};

/* Every count is at least 1. A cube is a 2D image of six layers. */
struct runtime_image_shape {
    const struct runtime_format *format;
    enum kernel_dimension dimension; /* 1D, 2D or 3D */
    uint32_t width, height, depth, layers, levels;
    uint32_t samples; /* 1 or 4. Four are stored as 2 x 2 texels, so rows and their number double */
};

struct runtime_level {
    uint32_t width, height, depth; /* of the rows that users hand over */
    enum v3d_memory_format tiling;
    uint32_t offset, slice_bytes;      /* a slice is a layer's share of the level, or one z of a 3D image */
    uint32_t block_rows, padding_rows; /* UIF: the height in blocks, and how much of it only spreads the banks */
};

struct runtime_image {
    struct runtime_image_shape shape;
    struct runtime_level levels[RUNTIME_MAX_LEVELS];
    uint32_t layer_bytes; /* from one layer's chain of levels to the next */
    uint32_t bytes;
};

/* Fails with ERROR_INVALID on a shape that no image has, and with ERROR_GPU_LIMIT on one that this GPU lacks. */
MUST_USE bool runtime_image_plan(const struct runtime_image_shape *shape, struct runtime_image *image,
                                 struct error *error);

/* One row of a level. `slice` is the layer, or z in a 3D image. */
struct runtime_row {
    uint32_t level, slice, y;
};

/* Copy between tightly packed `texels` and the image's `memory`. 24-bit depth is in the low bits of a texel, as in
 * Vulkan's buffers, and any stencil above it. */
void runtime_image_write_row(const struct runtime_image *image, uint8_t *memory, struct runtime_row row,
                             const uint8_t *texels);
void runtime_image_read_row(const struct runtime_image *image, const uint8_t *memory, struct runtime_row row,
                            uint8_t *texels);

/* From the start of the image's memory. */
uint32_t runtime_image_slice_offset(const struct runtime_image *image, uint32_t level, uint32_t slice);

/* The height in texels of a UIF block. */
uint32_t runtime_uif_block_height(const struct runtime_format *format);

#endif
