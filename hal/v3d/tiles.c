#include "hal/v3d/tiles.h"

const struct v3d_tile_size v3d_tile_sizes[V3D_TILE_SIZES] = {
    { 3, 3 }, { 3, 2 }, { 2, 2 }, { 2, 1 }, { 1, 1 }, { 1, 0 }, { 0, 0 },
};

#define COLOUR(name, type, bpp)                                                                                        \
    {                                                                                                                  \
        name, false, V3D_INTERNAL_##type, V3D_BPP_##bpp                                                                \
    }

const struct v3d_image_format_info v3d_image_formats[V3D_IMAGE_FORMATS] = {
    [V3D_IMAGE_SRGB8_ALPHA8] = COLOUR("srgb8_alpha8", 16F, 64),
    [V3D_IMAGE_SRGB] = COLOUR("srgb", 16F, 64),
    [V3D_IMAGE_RGB10_A2UI] = COLOUR("rgb10_a2ui", 16UI, 64),
    [V3D_IMAGE_RGB10_A2] = COLOUR("rgb10_a2", 16F, 64),
    [V3D_IMAGE_ABGR1555] = COLOUR("abgr1555", 8, 32),
    [V3D_IMAGE_ABGR4444] = COLOUR("abgr4444", 8, 32),
    [V3D_IMAGE_BGR565] = COLOUR("bgr565", 8, 32),
    [V3D_IMAGE_RGBA5551] = COLOUR("rgba5551", 8, 32),
    [V3D_IMAGE_R11F_G11F_B10F] = COLOUR("r11f_g11f_b10f", 16F, 64),
    [V3D_IMAGE_RGBA32F] = COLOUR("rgba32f", 32F, 128),
    [V3D_IMAGE_RG32F] = COLOUR("rg32f", 32F, 64),
    [V3D_IMAGE_R32F] = COLOUR("r32f", 32F, 32),
    [V3D_IMAGE_RGBA32I] = COLOUR("rgba32i", 32I, 128),
    [V3D_IMAGE_RG32I] = COLOUR("rg32i", 32I, 64),
    [V3D_IMAGE_R32I] = COLOUR("r32i", 32I, 32),
    [V3D_IMAGE_RGBA32UI] = COLOUR("rgba32ui", 32UI, 128),
    [V3D_IMAGE_RG32UI] = COLOUR("rg32ui", 32UI, 64),
    [V3D_IMAGE_R32UI] = COLOUR("r32ui", 32UI, 32),
    [V3D_IMAGE_RGBA16F] = COLOUR("rgba16f", 16F, 64),
    [V3D_IMAGE_RG16F] = COLOUR("rg16f", 16F, 64),
    [V3D_IMAGE_R16F] = COLOUR("r16f", 16F, 64),
    [V3D_IMAGE_RGBA16I] = COLOUR("rgba16i", 16I, 64),
    [V3D_IMAGE_RG16I] = COLOUR("rg16i", 16I, 32),
    [V3D_IMAGE_R16I] = COLOUR("r16i", 16I, 32),
    [V3D_IMAGE_RGBA16UI] = COLOUR("rgba16ui", 16UI, 64),
    [V3D_IMAGE_RG16UI] = COLOUR("rg16ui", 16UI, 32),
    [V3D_IMAGE_R16UI] = COLOUR("r16ui", 16UI, 32),
    [V3D_IMAGE_RGBA8] = COLOUR("rgba8", 8, 32),
    [V3D_IMAGE_RGB8] = COLOUR("rgb8", 8, 32),
    [V3D_IMAGE_RG8] = COLOUR("rg8", 8, 32),
    [V3D_IMAGE_R8] = COLOUR("r8", 8, 32),
    [V3D_IMAGE_RGBA8I] = COLOUR("rgba8i", 8I, 32),
    [V3D_IMAGE_RG8I] = COLOUR("rg8i", 8I, 32),
    [V3D_IMAGE_R8I] = COLOUR("r8i", 8I, 32),
    [V3D_IMAGE_RGBA8UI] = COLOUR("rgba8ui", 8UI, 32),
    [V3D_IMAGE_RG8UI] = COLOUR("rg8ui", 8UI, 32),
    [V3D_IMAGE_R8UI] = COLOUR("r8ui", 8UI, 32),
    [V3D_IMAGE_D32F] = { "d32f", .is_depth = true, .type = V3D_DEPTH_32F },
    [V3D_IMAGE_D24] = { "d24", .is_depth = true, .type = V3D_DEPTH_24 },
    [V3D_IMAGE_D16] = { "d16", .is_depth = true, .type = V3D_DEPTH_16 },
    [V3D_IMAGE_D24S8] = { "d24s8", .is_depth = true, .type = V3D_DEPTH_24 },
    [V3D_IMAGE_S8] = { "s8", .is_depth = true, .type = V3D_DEPTH_24 },
};

static const struct v3d_type_and_clamp types_and_clamps[] = {
    { 0, V3D_INTERNAL_8I, V3D_CLAMP_NONE },       { 1, V3D_INTERNAL_16I, V3D_CLAMP_NONE },
    { 2, V3D_INTERNAL_32I, V3D_CLAMP_NONE },      { 4, V3D_INTERNAL_8UI, V3D_CLAMP_NONE },
    { 5, V3D_INTERNAL_16UI, V3D_CLAMP_NONE },     { 6, V3D_INTERNAL_32UI, V3D_CLAMP_NONE },
    { 8, V3D_INTERNAL_8, V3D_CLAMP_NONE },        { 9, V3D_INTERNAL_16F, V3D_CLAMP_NONE },
    { 10, V3D_INTERNAL_32F, V3D_CLAMP_NONE },     { 16, V3D_INTERNAL_8I, V3D_CLAMP_INTEGER },
    { 17, V3D_INTERNAL_16I, V3D_CLAMP_INTEGER },  { 18, V3D_INTERNAL_32I, V3D_CLAMP_INTEGER },
    { 20, V3D_INTERNAL_8UI, V3D_CLAMP_INTEGER },  { 21, V3D_INTERNAL_16UI, V3D_CLAMP_INTEGER },
    { 22, V3D_INTERNAL_32UI, V3D_CLAMP_INTEGER }, { 24, V3D_INTERNAL_16F, V3D_CLAMP_ZERO_TO_ONE },
    { 25, V3D_INTERNAL_16F, V3D_CLAMP_POSITIVE },
};

const struct v3d_type_and_clamp *v3d_type_and_clamp_by_code(uint32_t code)
{
    for (size_t i = 0; i < COUNT_OF(types_and_clamps); i++)
        if (types_and_clamps[i].code == code)
            return &types_and_clamps[i];
    return NULL;
}

const struct v3d_type_and_clamp *v3d_type_and_clamp_by_meaning(enum v3d_internal_type type, enum v3d_clamp clamp)
{
    for (size_t i = 0; i < COUNT_OF(types_and_clamps); i++)
        if (types_and_clamps[i].type == type && types_and_clamps[i].clamp == clamp)
            return &types_and_clamps[i];
    return NULL;
}
