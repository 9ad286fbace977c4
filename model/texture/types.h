/* The TMU's types of texel (docs/hardware/textures.md, section 7). */
#ifndef MODEL_TEXTURE_TYPES_H
#define MODEL_TEXTURE_TYPES_H

#include "model/memory/texels.h"

/* How a sampler record holds a border colour on V3D 4.2. On 7.1 it is always BORDER_WORD. */
enum model_border_code {
    BORDER_WORD, /* f32, or a 32-bit integer */
    BORDER_HALF,
    BORDER_UNORM_16,
    BORDER_SNORM_15,
    BORDER_SNORM_16,
};

enum model_texel_coding {
    CODING_NONE, /* no type has this number */
    CODING_PLAIN,
    CODING_DEPTH, /* plain, and it may be compared */
    CODING_SHARED_EXPONENT,
    CODING_ETC2,
    CODING_ETC2_PUNCH_THROUGH,
    CODING_ETC2_ALPHA,
    CODING_EAC,
    CODING_BC1,
    CODING_BC2,
    CODING_BC3,
    CODING_ASTC,
    CODING_NOT_MODELLED,
};

struct model_texture_type {
    uint8_t coding;                   /* enum model_texel_coding */
    struct model_texel_format format; /* of a compressed type, what it expands to */
    uint8_t border;                   /* enum model_border_code */
    uint8_t block_bytes;              /* 0 unless it is compressed */
    uint8_t block_size[2];            /* in texels */
};

enum {
    TEXTURE_TYPES = 128
};

extern const struct model_texture_type model_texture_types[TEXTURE_TYPES];

/* Of a texel, or of a compressed block. */
static inline uint32_t model_type_bytes(const struct model_texture_type *type)
{
    return type->block_bytes ? type->block_bytes : model_texel_shapes[type->format.shape].bytes;
}

/* As `model_texel_unpack`. In a compressed type, `bytes` are the block's, and x and y are the texel's in its level. */
void model_type_decode(const struct model_texture_type *type, bool srgb, const uint8_t *bytes, uint32_t x, uint32_t y,
                       uint32_t channels[4]);

/* blocks.c: one texel of a block. The first gives 8-bit channels, and the second one channel as f32. */
void model_block_decode_colour(enum model_texel_coding coding, const uint8_t *block, uint32_t x, uint32_t y,
                               uint8_t colour[4]);
uint32_t model_block_decode_eac(const uint8_t *block, bool is_signed, uint32_t x, uint32_t y);

/* astc.c: the same for ASTC, in 8 bits. A block that is malformed, or of high dynamic range, gives magenta. */
void model_block_decode_astc(const uint8_t *block, const uint8_t size[2], bool srgb, uint32_t x, uint32_t y,
                             uint8_t colour[4]);

#endif
