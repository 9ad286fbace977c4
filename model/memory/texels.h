/* The uncompressed formats of texels, and their conversion to and from four channels. The TMU's types, the tile
 * buffer's image formats and internal types, and vertex attributes all name rows of this one table. */
#ifndef MODEL_MEMORY_TEXELS_H
#define MODEL_MEMORY_TEXELS_H

#include "base/common.h"

/* Which bits each channel has. In the names, channels lie from bit 0 up, but for those that end in DOWN. */
enum texel_shape {
    TEXEL_8,
    TEXEL_8_8,
    TEXEL_8_8_8,
    TEXEL_8_8_8_8,
    TEXEL_16,
    TEXEL_16_16,
    TEXEL_16_16_16,
    TEXEL_16_16_16_16,
    TEXEL_32,
    TEXEL_32_32,
    TEXEL_32_32_32,
    TEXEL_32_32_32_32,
    TEXEL_5_6_5_DOWN,
    TEXEL_4_4_4_4_DOWN,
    TEXEL_5_5_5_1_DOWN,
    TEXEL_5_5_5_1,
    TEXEL_10_10_10_2,
    TEXEL_11_11_10,
    TEXEL_24_HIGH, /* one channel, in bits 31:8 */
    TEXEL_SHAPES
};

/* What the bits of a channel mean. */
enum texel_kind {
    TEXEL_UNORM,
    TEXEL_SNORM,
    TEXEL_SRGB,  /* the fourth channel is TEXEL_UNORM */
    TEXEL_FLOAT, /* of 32 or 16 bits, or of 11 or 10 without a sign */
    TEXEL_UNSIGNED,
    TEXEL_SIGNED,
};

struct model_texel_format {
    uint8_t shape; /* enum texel_shape */
    uint8_t kind;  /* enum texel_kind */
};

extern const struct model_texel_shape_info {
    uint8_t bytes, channels;
    uint8_t lows[4], widths[4];
} model_texel_shapes[TEXEL_SHAPES];

enum {
    TEXEL_MOST_BYTES = 16
};

static inline bool texel_is_integer(struct model_texel_format format)
{
    return format.kind >= TEXEL_UNSIGNED;
}

/* Channels are 32-bit integers for the two integer kinds, and f32 for the rest. Those that the format lacks read as
 * 0, and the fourth as 1. */
void model_texel_unpack(struct model_texel_format format, const uint8_t *bytes, uint32_t channels[4]);

/* Normalised channels are clamped and rounded to nearest; integers lose their upper bits. */
void model_texel_pack(struct model_texel_format format, const uint32_t channels[4], uint8_t *bytes);

/* sRGB's transfer function, from 8 bits to f32 and back. */
uint32_t model_texel_decode_srgb(uint32_t code);
uint32_t model_texel_encode_srgb(uint32_t bits);

#endif
