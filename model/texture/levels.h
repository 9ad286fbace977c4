/* Where the GPU looks for an image's mip levels (docs/hardware/textures.md, section 9).
 *
 * It is told only the address and size of level 0, and works out the rest. Each level gets the layout that suits its
 * size, and smaller levels lie below larger ones. For RGBA8 texels and 300 x 260 at 0x2b000:
 *
 *     level 0   300 x 260   UIF, padded to 320 x 304    at 0x2b000
 *     level 1   150 x 130   UIF, padded to 160 x 136    at 0x15c00
 *     level 2    75 x 65    UIF, padded to 128 x 128    at 0x05c00   from here on, halves of a power of two
 *
 * The runtime lays images out with code of its own, so that one mistake cannot make both agree. */
#ifndef MODEL_TEXTURE_LEVELS_H
#define MODEL_TEXTURE_LEVELS_H

#include "model/memory/tiling.h"

enum {
    TEXTURE_MOST_LEVELS = 16
};

struct model_chain {
    uint32_t address;
    uint32_t size[3];       /* of level 0, in texels. The depth is 1 unless the image is 3D */
    uint32_t bytes;         /* of a texel, or of a compressed block */
    uint32_t block_size[2]; /* in texels; 0 if it is not compressed */
    bool is_1d;

    /* Level 0 may be made UIF whatever its size, with a padding of that many rows of blocks. */
    bool top_is_uif, top_has_xor;
    uint32_t top_padding;
};

struct model_level {
    uint32_t address;
    uint32_t size[3]; /* in texels; coordinates scale and wrap by this, not by what is stored */
    uint32_t slice_bytes;
    struct model_tiling tiling;
};

/* Fills in the levels from 0 to `last`. */
void model_chain_lay_out(const struct model_chain *chain, uint32_t last, struct model_level *levels);

/* The rows of UIF blocks that hold `height` texels of that many bytes, without padding. */
static inline uint32_t model_uif_rows(uint32_t height, uint32_t bytes)
{
    return divide_up(height, 2u << utile_height_shift(bytes));
}

#endif
