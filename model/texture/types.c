#include "model/texture/types.h"

#include "model/core/floats.h"

const struct model_texture_type model_texture_types[TEXTURE_TYPES] = {
    [0] = { CODING_PLAIN, { TEXEL_8, TEXEL_UNORM }, BORDER_UNORM_16, 0 },
    [1] = { CODING_PLAIN, { TEXEL_8, TEXEL_SNORM }, BORDER_SNORM_15, 0 },
    [2] = { CODING_PLAIN, { TEXEL_8_8, TEXEL_UNORM }, BORDER_UNORM_16, 0 },
    [3] = { CODING_PLAIN, { TEXEL_8_8, TEXEL_SNORM }, BORDER_SNORM_15, 0 },
    [4] = { CODING_PLAIN, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_UNORM_16, 0 },
    [5] = { CODING_PLAIN, { TEXEL_8_8_8_8, TEXEL_SNORM }, BORDER_SNORM_15, 0 },
    [6] = { CODING_PLAIN, { TEXEL_5_6_5_DOWN, TEXEL_UNORM }, BORDER_HALF, 0 },
    [7] = { CODING_PLAIN, { TEXEL_4_4_4_4_DOWN, TEXEL_UNORM }, BORDER_HALF, 0 },
    [8] = { CODING_PLAIN, { TEXEL_5_5_5_1_DOWN, TEXEL_UNORM }, BORDER_HALF, 0 },
    [9] = { CODING_PLAIN, { TEXEL_10_10_10_2, TEXEL_UNORM }, BORDER_HALF, 0 },
    [10] = { CODING_PLAIN, { TEXEL_16, TEXEL_UNORM }, BORDER_UNORM_16, 0 },
    [11] = { CODING_PLAIN, { TEXEL_16, TEXEL_SNORM }, BORDER_SNORM_16, 0 },
    [12] = { CODING_PLAIN, { TEXEL_16_16, TEXEL_UNORM }, BORDER_UNORM_16, 0 },
    [13] = { CODING_PLAIN, { TEXEL_16_16, TEXEL_SNORM }, BORDER_SNORM_16, 0 },
    [14] = { CODING_PLAIN, { TEXEL_16_16_16_16, TEXEL_UNORM }, BORDER_UNORM_16, 0 },
    [15] = { CODING_PLAIN, { TEXEL_16_16_16_16, TEXEL_SNORM }, BORDER_SNORM_16, 0 },
    [16] = { CODING_PLAIN, { TEXEL_16, TEXEL_FLOAT }, BORDER_HALF, 0 },
    [17] = { CODING_PLAIN, { TEXEL_16_16, TEXEL_FLOAT }, BORDER_HALF, 0 },
    [18] = { CODING_PLAIN, { TEXEL_16_16_16_16, TEXEL_FLOAT }, BORDER_HALF, 0 },
    [19] = { CODING_PLAIN, { TEXEL_11_11_10, TEXEL_FLOAT }, BORDER_WORD, 0 },
    [20] = { CODING_SHARED_EXPONENT, { TEXEL_11_11_10, TEXEL_FLOAT }, BORDER_WORD, 0 },
    [21] = { CODING_DEPTH, { TEXEL_16, TEXEL_UNORM }, BORDER_WORD, 0 },
    [23] = { CODING_DEPTH, { TEXEL_32, TEXEL_FLOAT }, BORDER_WORD, 0 },
    [24] = { CODING_DEPTH, { TEXEL_24_HIGH, TEXEL_UNORM }, BORDER_WORD, 0 },
    [29] = { CODING_PLAIN, { TEXEL_32, TEXEL_FLOAT }, BORDER_WORD, 0 },
    [30] = { CODING_PLAIN, { TEXEL_32_32, TEXEL_FLOAT }, BORDER_WORD, 0 },
    [31] = { CODING_PLAIN, { TEXEL_32_32_32_32, TEXEL_FLOAT }, BORDER_WORD, 0 },
    [32] = { CODING_ETC2, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 8 },
    [33] = { CODING_ETC2_PUNCH_THROUGH, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 8 },
    [34] = { CODING_EAC, { TEXEL_16, TEXEL_UNORM }, BORDER_HALF, 8 },
    [35] = { CODING_EAC, { TEXEL_16, TEXEL_SNORM }, BORDER_HALF, 8 },
    [36] = { CODING_EAC, { TEXEL_16_16, TEXEL_UNORM }, BORDER_HALF, 16 },
    [37] = { CODING_EAC, { TEXEL_16_16, TEXEL_SNORM }, BORDER_HALF, 16 },
    [38] = { CODING_ETC2_ALPHA, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16 },
    [48] = { CODING_BC1, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 8 },
    [49] = { CODING_BC2, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16 },
    [50] = { CODING_BC3, { TEXEL_8_8_8_8, TEXEL_UNORM }, BORDER_HALF, 16 },
    [96] = { CODING_PLAIN, { TEXEL_8, TEXEL_SIGNED }, BORDER_WORD, 0 },
    [97] = { CODING_PLAIN, { TEXEL_8, TEXEL_UNSIGNED }, BORDER_WORD, 0 },
    [98] = { CODING_PLAIN, { TEXEL_8_8, TEXEL_SIGNED }, BORDER_WORD, 0 },
    [99] = { CODING_PLAIN, { TEXEL_8_8, TEXEL_UNSIGNED }, BORDER_WORD, 0 },
    [100] = { CODING_PLAIN, { TEXEL_8_8_8_8, TEXEL_SIGNED }, BORDER_WORD, 0 },
    [101] = { CODING_PLAIN, { TEXEL_8_8_8_8, TEXEL_UNSIGNED }, BORDER_WORD, 0 },
    [102] = { CODING_PLAIN, { TEXEL_16, TEXEL_SIGNED }, BORDER_WORD, 0 },
    [103] = { CODING_PLAIN, { TEXEL_16, TEXEL_UNSIGNED }, BORDER_WORD, 0 },
    [104] = { CODING_PLAIN, { TEXEL_16_16, TEXEL_SIGNED }, BORDER_WORD, 0 },
    [105] = { CODING_PLAIN, { TEXEL_16_16, TEXEL_UNSIGNED }, BORDER_WORD, 0 },
    [106] = { CODING_PLAIN, { TEXEL_16_16_16_16, TEXEL_SIGNED }, BORDER_WORD, 0 },
    [107] = { CODING_PLAIN, { TEXEL_16_16_16_16, TEXEL_UNSIGNED }, BORDER_WORD, 0 },
    [108] = { CODING_PLAIN, { TEXEL_32, TEXEL_SIGNED }, BORDER_WORD, 0 },
    [109] = { CODING_PLAIN, { TEXEL_32, TEXEL_UNSIGNED }, BORDER_WORD, 0 },
    [110] = { CODING_PLAIN, { TEXEL_32_32, TEXEL_SIGNED }, BORDER_WORD, 0 },
    [111] = { CODING_PLAIN, { TEXEL_32_32, TEXEL_UNSIGNED }, BORDER_WORD, 0 },
    [112] = { CODING_PLAIN, { TEXEL_32_32_32_32, TEXEL_SIGNED }, BORDER_WORD, 0 },
    [113] = { CODING_PLAIN, { TEXEL_32_32_32_32, TEXEL_UNSIGNED }, BORDER_WORD, 0 },
    [114] = { CODING_PLAIN, { TEXEL_10_10_10_2, TEXEL_UNSIGNED }, BORDER_WORD, 0 },
    [115] = { CODING_PLAIN, { TEXEL_5_5_5_1, TEXEL_UNORM }, BORDER_HALF, 0 },

    /* Types that v3dv never uses, then ASTC. */
    [22].coding = CODING_NOT_MODELLED,
    [25].coding = CODING_NOT_MODELLED,
    [26].coding = CODING_NOT_MODELLED,
    [27].coding = CODING_NOT_MODELLED,
    [28].coding = CODING_NOT_MODELLED,
    [39].coding = CODING_NOT_MODELLED,
    [40].coding = CODING_NOT_MODELLED,
    [64].coding = CODING_NOT_MODELLED,
    [65].coding = CODING_NOT_MODELLED,
    [66].coding = CODING_NOT_MODELLED,
    [67].coding = CODING_NOT_MODELLED,
    [68].coding = CODING_NOT_MODELLED,
    [69].coding = CODING_NOT_MODELLED,
    [70].coding = CODING_NOT_MODELLED,
    [71].coding = CODING_NOT_MODELLED,
    [72].coding = CODING_NOT_MODELLED,
    [73].coding = CODING_NOT_MODELLED,
    [74].coding = CODING_NOT_MODELLED,
    [75].coding = CODING_NOT_MODELLED,
    [76].coding = CODING_NOT_MODELLED,
    [77].coding = CODING_NOT_MODELLED,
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
    if (type->coding == CODING_SHARED_EXPONENT) {
        decode_shared_exponent(bytes, channels);
    } else if (type->coding == CODING_EAC) {
        const bool is_signed = format.kind == TEXEL_SNORM;
        channels[0] = model_block_decode_eac(bytes, is_signed, x, y);
        channels[1] = format.shape == TEXEL_16_16 ? model_block_decode_eac(bytes + 8, is_signed, x, y) : 0;
        channels[2] = 0;
        channels[3] = FLOAT_ONE;
    } else if (type->block_bytes) {
        model_block_decode_colour(type->coding, bytes, x, y, colour);
        model_texel_unpack(format, colour, channels);
    } else {
        model_texel_unpack(format, bytes, channels);
    }
}
