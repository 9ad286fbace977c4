#include "model/texture/types.h"

#include "model/core/floats.h"

const struct model_texture_type model_texture_types[TEXTURE_TYPES] = {
    [0] = { CODING_PLAIN, { TEXEL_8, TEXEL_UNORM }, BORDER_UNORM_16, 0, { 1, 1 } },
    [1] = { CODING_PLAIN, { TEXEL_8, TEXEL_SNORM }, BORDER_SNORM_15, 0, { 1, 1 } },
    [2] = { CODING_PLAIN, { TEXEL_8_8, TEXEL_UNORM }, BORDER_UNORM_16, 0, { 1, 1 } },
    [3] = { CODING_PLAIN, { TEXEL_8_8, TEXEL_SNORM }, BORDER_SNORM_15, 0, { 1, 1 } },
    [4] = { CODING_PLAIN, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_UNORM_16, 0, { 1, 1 } },
    [5] = { CODING_PLAIN, { TEXEL_8_8_8_8, TEXEL_SNORM }, BORDER_SNORM_15, 0, { 1, 1 } },
    [6] = { CODING_PLAIN, { TEXEL_5_6_5_DOWN, TEXEL_UNORM }, BORDER_HALF, 0, { 1, 1 } },
    [7] = { CODING_PLAIN, { TEXEL_4_4_4_4_DOWN, TEXEL_UNORM }, BORDER_HALF, 0, { 1, 1 } },
    [8] = { CODING_PLAIN, { TEXEL_5_5_5_1_DOWN, TEXEL_UNORM }, BORDER_HALF, 0, { 1, 1 } },
    [9] = { CODING_PLAIN, { TEXEL_10_10_10_2, TEXEL_UNORM }, BORDER_HALF, 0, { 1, 1 } },
    [10] = { CODING_PLAIN, { TEXEL_16, TEXEL_UNORM }, BORDER_UNORM_16, 0, { 1, 1 } },
    [11] = { CODING_PLAIN, { TEXEL_16, TEXEL_SNORM }, BORDER_SNORM_16, 0, { 1, 1 } },
    [12] = { CODING_PLAIN, { TEXEL_16_16, TEXEL_UNORM }, BORDER_UNORM_16, 0, { 1, 1 } },
    [13] = { CODING_PLAIN, { TEXEL_16_16, TEXEL_SNORM }, BORDER_SNORM_16, 0, { 1, 1 } },
    [14] = { CODING_PLAIN, { TEXEL_16_16_16_16, TEXEL_UNORM }, BORDER_UNORM_16, 0, { 1, 1 } },
    [15] = { CODING_PLAIN, { TEXEL_16_16_16_16, TEXEL_SNORM }, BORDER_SNORM_16, 0, { 1, 1 } },
    [16] = { CODING_PLAIN, { TEXEL_16, TEXEL_FLOAT }, BORDER_HALF, 0, { 1, 1 } },
    [17] = { CODING_PLAIN, { TEXEL_16_16, TEXEL_FLOAT }, BORDER_HALF, 0, { 1, 1 } },
    [18] = { CODING_PLAIN, { TEXEL_16_16_16_16, TEXEL_FLOAT }, BORDER_HALF, 0, { 1, 1 } },
    [19] = { CODING_PLAIN, { TEXEL_11_11_10, TEXEL_FLOAT }, BORDER_WORD, 0, { 1, 1 } },
    [20] = { CODING_SHARED_EXPONENT, { TEXEL_11_11_10, TEXEL_FLOAT }, BORDER_WORD, 0, { 1, 1 } },
    [21] = { CODING_DEPTH, { TEXEL_16, TEXEL_UNORM }, BORDER_WORD, 0, { 1, 1 } },
    [23] = { CODING_DEPTH, { TEXEL_32, TEXEL_FLOAT }, BORDER_WORD, 0, { 1, 1 } },
    [24] = { CODING_DEPTH, { TEXEL_24_HIGH, TEXEL_UNORM }, BORDER_WORD, 0, { 1, 1 } },
    [29] = { CODING_PLAIN, { TEXEL_32, TEXEL_FLOAT }, BORDER_WORD, 0, { 1, 1 } },
    [30] = { CODING_PLAIN, { TEXEL_32_32, TEXEL_FLOAT }, BORDER_WORD, 0, { 1, 1 } },
    [31] = { CODING_PLAIN, { TEXEL_32_32_32_32, TEXEL_FLOAT }, BORDER_WORD, 0, { 1, 1 } },
    [32] = { CODING_ETC2, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 8, { 4, 4 } },
    [33] = { CODING_ETC2_PUNCH_THROUGH, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 8, { 4, 4 } },
    [34] = { CODING_EAC, { TEXEL_16, TEXEL_UNORM }, BORDER_HALF, 8, { 4, 4 } },
    [35] = { CODING_EAC, { TEXEL_16, TEXEL_SNORM }, BORDER_HALF, 8, { 4, 4 } },
    [36] = { CODING_EAC, { TEXEL_16_16, TEXEL_UNORM }, BORDER_HALF, 16, { 4, 4 } },
    [37] = { CODING_EAC, { TEXEL_16_16, TEXEL_SNORM }, BORDER_HALF, 16, { 4, 4 } },
    [38] = { CODING_ETC2_ALPHA, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 4, 4 } },
    [48] = { CODING_BC1, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 8, { 4, 4 } },
    [49] = { CODING_BC2, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 4, 4 } },
    [50] = { CODING_BC3, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 4, 4 } },
    [64] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 4, 4 } },
    [65] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 5, 4 } },
    [66] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 5, 5 } },
    [67] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 6, 5 } },
    [68] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 6, 6 } },
    [69] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 8, 5 } },
    [70] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 8, 6 } },
    [71] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 8, 8 } },
    [72] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 10, 5 } },
    [73] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 10, 6 } },
    [74] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 10, 8 } },
    [75] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 10, 10 } },
    [76] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 12, 10 } },
    [77] = { CODING_ASTC, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16, { 12, 12 } },
    [96] = { CODING_PLAIN, { TEXEL_8, TEXEL_SIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [97] = { CODING_PLAIN, { TEXEL_8, TEXEL_UNSIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [98] = { CODING_PLAIN, { TEXEL_8_8, TEXEL_SIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [99] = { CODING_PLAIN, { TEXEL_8_8, TEXEL_UNSIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [100] = { CODING_PLAIN, { TEXEL_8_8_8_8, TEXEL_SIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [101] = { CODING_PLAIN, { TEXEL_8_8_8_8, TEXEL_UNSIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [102] = { CODING_PLAIN, { TEXEL_16, TEXEL_SIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [103] = { CODING_PLAIN, { TEXEL_16, TEXEL_UNSIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [104] = { CODING_PLAIN, { TEXEL_16_16, TEXEL_SIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [105] = { CODING_PLAIN, { TEXEL_16_16, TEXEL_UNSIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [106] = { CODING_PLAIN, { TEXEL_16_16_16_16, TEXEL_SIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [107] = { CODING_PLAIN, { TEXEL_16_16_16_16, TEXEL_UNSIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [108] = { CODING_PLAIN, { TEXEL_32, TEXEL_SIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [109] = { CODING_PLAIN, { TEXEL_32, TEXEL_UNSIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [110] = { CODING_PLAIN, { TEXEL_32_32, TEXEL_SIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [111] = { CODING_PLAIN, { TEXEL_32_32, TEXEL_UNSIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [112] = { CODING_PLAIN, { TEXEL_32_32_32_32, TEXEL_SIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [113] = { CODING_PLAIN, { TEXEL_32_32_32_32, TEXEL_UNSIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [114] = { CODING_PLAIN, { TEXEL_10_10_10_2, TEXEL_UNSIGNED }, BORDER_WORD, 0, { 1, 1 } },
    [115] = { CODING_PLAIN, { TEXEL_5_5_5_1, TEXEL_UNORM }, BORDER_HALF, 0, { 1, 1 } },

    /* Types that v3dv never uses. */
    [22].coding = CODING_NOT_MODELLED,
    [25].coding = CODING_NOT_MODELLED,
    [26].coding = CODING_NOT_MODELLED,
    [27].coding = CODING_NOT_MODELLED,
    [28].coding = CODING_NOT_MODELLED,
    [39].coding = CODING_NOT_MODELLED,
    [40].coding = CODING_NOT_MODELLED,
};

/* Three 9-bit fractions, and above them an exponent of 5 bits with a bias of 15. */
static void decode_shared_exponent(const uint8_t *bytes, uint32_t channels[4])
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    const float unit = bits_to_float(((word >> 27) + 127 - 15 - 9) << 23);
    for (uint32_t i = 0; i < 3; i++)
        channels[i] = float_to_bits((float)((word >> 9 * i) & 0x1ff) * unit);
    channels[3] = FLOAT_ONE;
}

void model_type_decode(const struct model_texture_type *type, bool srgb, const uint8_t *bytes, uint32_t x, uint32_t y,
                       uint32_t channels[4])
{
    const struct model_texel_format format = { type->format.shape, srgb ? TEXEL_SRGB : type->format.kind };
    uint8_t colour[4];
    if (type->block_bytes) {
        x %= type->block_size[0];
        y %= type->block_size[1];
    }
    if (type->coding == CODING_SHARED_EXPONENT) {
        decode_shared_exponent(bytes, channels);
    } else if (type->coding == CODING_EAC) {
        const bool is_signed = format.kind == TEXEL_SNORM;
        channels[0] = model_block_decode_eac(bytes, is_signed, x, y);
        channels[1] = format.shape == TEXEL_16_16 ? model_block_decode_eac(bytes + 8, is_signed, x, y) : 0;
        channels[2] = 0;
        channels[3] = FLOAT_ONE;
    } else if (type->coding == CODING_ASTC) {
        model_block_decode_astc(bytes, type->block_size, srgb, x, y, colour);
        model_texel_unpack(format, colour, channels);
    } else if (type->block_bytes) {
        model_block_decode_colour(type->coding, bytes, x, y, colour);
        model_texel_unpack(format, colour, channels);
    } else {
        model_texel_unpack(format, bytes, channels);
    }
}
