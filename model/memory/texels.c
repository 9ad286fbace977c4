#include "model/memory/texels.h"

#include "model/core/floats.h"

const struct model_texel_shape_info model_texel_shapes[TEXEL_SHAPES] = {
    [TEXEL_8] = { 1, 1, { 0 }, { 8 } },
    [TEXEL_8_8] = { 2, 2, { 0, 8 }, { 8, 8 } },
    [TEXEL_8_8_8] = { 3, 3, { 0, 8, 16 }, { 8, 8, 8 } },
    [TEXEL_8_8_8_8] = { 4, 4, { 0, 8, 16, 24 }, { 8, 8, 8, 8 } },
    [TEXEL_16] = { 2, 1, { 0 }, { 16 } },
    [TEXEL_16_16] = { 4, 2, { 0, 16 }, { 16, 16 } },
    [TEXEL_16_16_16] = { 6, 3, { 0, 16, 32 }, { 16, 16, 16 } },
    [TEXEL_16_16_16_16] = { 8, 4, { 0, 16, 32, 48 }, { 16, 16, 16, 16 } },
    [TEXEL_32] = { 4, 1, { 0 }, { 32 } },
    [TEXEL_32_32] = { 8, 2, { 0, 32 }, { 32, 32 } },
    [TEXEL_32_32_32] = { 12, 3, { 0, 32, 64 }, { 32, 32, 32 } },
    [TEXEL_32_32_32_32] = { 16, 4, { 0, 32, 64, 96 }, { 32, 32, 32, 32 } },
    [TEXEL_5_6_5_DOWN] = { 2, 3, { 11, 5, 0 }, { 5, 6, 5 } },
    [TEXEL_4_4_4_4_DOWN] = { 2, 4, { 12, 8, 4, 0 }, { 4, 4, 4, 4 } },
    [TEXEL_5_5_5_1_DOWN] = { 2, 4, { 11, 6, 1, 0 }, { 5, 5, 5, 1 } },
    [TEXEL_5_5_5_1] = { 2, 4, { 0, 5, 10, 15 }, { 5, 5, 5, 1 } },
    [TEXEL_10_10_10_2] = { 4, 4, { 0, 10, 20, 30 }, { 10, 10, 10, 2 } },
    [TEXEL_11_11_10] = { 4, 3, { 0, 11, 22 }, { 11, 11, 10 } },
    [TEXEL_24_HIGH] = { 4, 1, { 8 }, { 24 } },
};

/* The f32 nearest to c / 12.92 up to c = 0.04045, and to ((c + 0.055) / 1.055) ^ 2.4 above, for c = code / 255.
 * A table gives the same bits on every CPU, which the C library's `pow` does not. */
static const uint32_t linear_of_srgb[256] = {
    0x00000000, 0x399f22b4, 0x3a1f22b4, 0x3a6eb40e, 0x3a9f22b4, 0x3ac6eb61, 0x3aeeb40e, 0x3b0b3e5d, 0x3b1f22b4,
    0x3b33070a, 0x3b46eb61, 0x3b5b518e, 0x3b70f18f, 0x3b83e1c6, 0x3b8fe616, 0x3b9c87fd, 0x3ba9c9b6, 0x3bb7ad6f,
    0x3bc6354a, 0x3bd56360, 0x3be539c1, 0x3bf5ba71, 0x3c0373b6, 0x3c0c6153, 0x3c15a705, 0x3c1f45be, 0x3c293e6b,
    0x3c3391f7, 0x3c3e4149, 0x3c494d44, 0x3c54b6c9, 0x3c607eb4, 0x3c6ca5df, 0x3c792d22, 0x3c830aa9, 0x3c89af9f,
    0x3c9085dc, 0x3c978dc6, 0x3c9ec7c2, 0x3ca63433, 0x3cadd37d, 0x3cb5a602, 0x3cbdac21, 0x3cc5e63a, 0x3cce54ac,
    0x3cd6f7d5, 0x3cdfd010, 0x3ce8ddba, 0x3cf2212d, 0x3cfb9ac3, 0x3d02a56a, 0x3d0798dd, 0x3d0ca7e6, 0x3d11d2af,
    0x3d171964, 0x3d1c7c30, 0x3d21fb3c, 0x3d2796b2, 0x3d2d4ebb, 0x3d332381, 0x3d39152b, 0x3d3f23e4, 0x3d454fd2,
    0x3d4b991d, 0x3d51ffec, 0x3d588468, 0x3d5f26b6, 0x3d65e6fd, 0x3d6cc563, 0x3d73c20e, 0x3d7add24, 0x3d810b65,
    0x3d84b793, 0x3d88732e, 0x3d8c3e48, 0x3d9018f4, 0x3d940344, 0x3d97fd49, 0x3d9c0715, 0x3da020ba, 0x3da44a4a,
    0x3da883d6, 0x3daccd6f, 0x3db12727, 0x3db5910f, 0x3dba0b38, 0x3dbe95b3, 0x3dc33090, 0x3dc7dbe0, 0x3dcc97b4,
    0x3dd1641d, 0x3dd6412b, 0x3ddb2eee, 0x3de02d76, 0x3de53cd4, 0x3dea5d18, 0x3def8e51, 0x3df4d090, 0x3dfa23e5,
    0x3dff885e, 0x3e027f06, 0x3e05427f, 0x3e080ea2, 0x3e0ae377, 0x3e0dc104, 0x3e10a753, 0x3e13966a, 0x3e168e51,
    0x3e198f0f, 0x3e1c98ac, 0x3e1fab30, 0x3e22c6a1, 0x3e25eb07, 0x3e29186a, 0x3e2c4ed0, 0x3e2f8e42, 0x3e32d6c5,
    0x3e362862, 0x3e39831f, 0x3e3ce703, 0x3e405417, 0x3e43ca60, 0x3e4749e6, 0x3e4ad2af, 0x3e4e64c3, 0x3e520029,
    0x3e55a4e7, 0x3e595305, 0x3e5d0a89, 0x3e60cb7a, 0x3e6495df, 0x3e6869be, 0x3e6c471f, 0x3e702e07, 0x3e741e7e,
    0x3e78188b, 0x3e7c1c33, 0x3e8014bf, 0x3e822039, 0x3e84308b, 0x3e8645b8, 0x3e885fc3, 0x3e8a7eb0, 0x3e8ca281,
    0x3e8ecb3b, 0x3e90f8df, 0x3e932b72, 0x3e9562f6, 0x3e979f6f, 0x3e99e0e0, 0x3e9c274c, 0x3e9e72b6, 0x3ea0c321,
    0x3ea31890, 0x3ea57307, 0x3ea7d288, 0x3eaa3716, 0x3eaca0b6, 0x3eaf0f68, 0x3eb18332, 0x3eb3fc15, 0x3eb67a14,
    0x3eb8fd34, 0x3ebb8576, 0x3ebe12de, 0x3ec0a56e, 0x3ec33d2a, 0x3ec5da14, 0x3ec87c30, 0x3ecb2380, 0x3ecdd008,
    0x3ed081ca, 0x3ed338c9, 0x3ed5f508, 0x3ed8b68a, 0x3edb7d52, 0x3ede4963, 0x3ee11abf, 0x3ee3f169, 0x3ee6cd65,
    0x3ee9aeb5, 0x3eec955b, 0x3eef815c, 0x3ef272b8, 0x3ef56974, 0x3ef86593, 0x3efb6716, 0x3efe6e00, 0x3f00bd2b,
    0x3f02460c, 0x3f03d1a5, 0x3f055ff7, 0x3f06f104, 0x3f0884cd, 0x3f0a1b54, 0x3f0bb499, 0x3f0d509f, 0x3f0eef65,
    0x3f1090ef, 0x3f12353d, 0x3f13dc50, 0x3f15862a, 0x3f1732cc, 0x3f18e237, 0x3f1a946e, 0x3f1c4970, 0x3f1e0140,
    0x3f1fbbde, 0x3f21794d, 0x3f23398c, 0x3f24fc9f, 0x3f26c285, 0x3f288b41, 0x3f2a56d2, 0x3f2c253c, 0x3f2df67f,
    0x3f2fca9c, 0x3f31a194, 0x3f337b6a, 0x3f35581d, 0x3f3737b0, 0x3f391a24, 0x3f3aff7a, 0x3f3ce7b2, 0x3f3ed2cf,
    0x3f40c0d2, 0x3f42b1bc, 0x3f44a58e, 0x3f469c49, 0x3f4895ef, 0x3f4a9280, 0x3f4c91ff, 0x3f4e946c, 0x3f5099c9,
    0x3f52a216, 0x3f54ad56, 0x3f56bb88, 0x3f58ccaf, 0x3f5ae0cc, 0x3f5cf7df, 0x3f5f11ea, 0x3f612eef, 0x3f634eee,
    0x3f6571e9, 0x3f6797e0, 0x3f69c0d5, 0x3f6becca, 0x3f6e1bbf, 0x3f704db5, 0x3f7282ae, 0x3f74baab, 0x3f76f5ae,
    0x3f7933b6, 0x3f7b74c6, 0x3f7db8de, 0x3f800000
};

uint32_t model_texel_decode_srgb(uint32_t code)
{
    return linear_of_srgb[code & 0xff];
}

/* The code whose linear value is nearest. */
uint32_t model_texel_encode_srgb(uint32_t bits)
{
    uint32_t code = 0;
    for (uint32_t step = 128; step; step /= 2) {
        const float below = bits_to_float(linear_of_srgb[code + step - 1]);
        const float above = bits_to_float(linear_of_srgb[code + step]);
        if (bits_to_float(bits) >= (below + above) / 2)
            code += step;
    }
    return code;
}

static uint32_t mask_of(uint32_t width)
{
    return UINT32_MAX >> (32 - width);
}

static int32_t sign_extend(uint32_t bits, uint32_t width)
{
    return (int32_t)(bits << (32 - width)) >> (32 - width);
}

static enum texel_kind kind_of_channel(struct model_texel_format format, uint32_t channel)
{
    return format.kind == TEXEL_SRGB && channel == 3 ? TEXEL_UNORM : format.kind;
}

static uint32_t widen(enum texel_kind kind, uint32_t width, uint32_t bits)
{
    switch (kind) {
    case TEXEL_UNORM:
        return float_to_bits((float)bits / (float)mask_of(width));
    case TEXEL_SNORM:
        return float_max(float_to_bits((float)sign_extend(bits, width) / (float)mask_of(width - 1)),
                         FLOAT_SIGN | FLOAT_ONE);
    case TEXEL_SRGB:
        return model_texel_decode_srgb(bits);
    case TEXEL_FLOAT: /* the small ones are a binary16 without its sign and its last bits */
        return width == 32 ? bits : model_half_widen(width == 16 ? bits : bits << (15 - width));
    case TEXEL_SIGNED:
        return (uint32_t)sign_extend(bits, width);
    default:
        return bits;
    }
}

/* In double precision, which 24 bits need. */
static uint32_t to_unorm(float value, uint32_t width)
{
    if (!(value > 0))
        return 0;
    return value >= 1 ? mask_of(width) : (uint32_t)((double)value * mask_of(width) + 0.5);
}

static uint32_t narrow(enum texel_kind kind, uint32_t width, uint32_t bits)
{
    switch (kind) {
    case TEXEL_UNORM:
        return to_unorm(bits_to_float(bits), width);
    case TEXEL_SNORM:
        return model_float_to_snorm(bits, width);
    case TEXEL_SRGB:
        return model_texel_encode_srgb(bits);
    case TEXEL_FLOAT:
        if (width == 32)
            return bits;
        return width == 16 ? model_half_narrow(bits) : model_half_to_unsigned(model_half_narrow(bits), width - 5);
    default:
        return bits;
    }
}

void model_texel_unpack(struct model_texel_format format, const uint8_t *bytes, uint32_t channels[4])
{
    const struct model_texel_shape_info *shape = &model_texel_shapes[format.shape];
    uint32_t words[4] = { 0 };
    memcpy(words, bytes, shape->bytes);
    channels[1] = channels[2] = 0;
    channels[3] = texel_is_integer(format) ? 1 : FLOAT_ONE;
    for (uint32_t i = 0; i < shape->channels; i++) {
        const uint32_t low = shape->lows[i], width = shape->widths[i];
        channels[i] = widen(kind_of_channel(format, i), width, (words[low / 32] >> low % 32) & mask_of(width));
    }
}

void model_texel_pack(struct model_texel_format format, const uint32_t channels[4], uint8_t *bytes)
{
    const struct model_texel_shape_info *shape = &model_texel_shapes[format.shape];
    uint32_t words[4] = { 0 };
    for (uint32_t i = 0; i < shape->channels; i++) {
        const uint32_t low = shape->lows[i], width = shape->widths[i];
        words[low / 32] |= (narrow(kind_of_channel(format, i), width, channels[i]) & mask_of(width)) << low % 32;
    }
    memcpy(bytes, words, shape->bytes);
}
