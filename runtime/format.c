#include "runtime/format.h"

#include "hal/v3d/packet_codes.h"

#define NONE RUNTIME_NO_CODE

/* clang-format off */
static const struct runtime_channels
    r8          = { 1,  .shift = { 0 },             .bits = { 8 } },
    rg8         = { 2,  .shift = { 0, 8 },          .bits = { 8, 8 } },
    rgb8        = { 3,  .shift = { 0, 8, 16 },      .bits = { 8, 8, 8 } },
    rgba8       = { 4,  .shift = { 0, 8, 16, 24 },  .bits = { 8, 8, 8, 8 } },
    bgra8       = { 4,  .shift = { 16, 8, 0, 24 },  .bits = { 8, 8, 8, 8 }, .swap_red_blue = true },
    r16         = { 2,  .shift = { 0 },             .bits = { 16 } },
    rg16        = { 4,  .shift = { 0, 16 },         .bits = { 16, 16 } },
    rgb16       = { 6,  .shift = { 0, 16, 32 },     .bits = { 16, 16, 16 } },
    rgba16      = { 8,  .shift = { 0, 16, 32, 48 }, .bits = { 16, 16, 16, 16 } },
    r32         = { 4,  .shift = { 0 },             .bits = { 32 } },
    rg32        = { 8,  .shift = { 0, 32 },         .bits = { 32, 32 } },
    rgb32       = { 12, .shift = { 0, 32, 64 },     .bits = { 32, 32, 32 } },
    rgba32      = { 16, .shift = { 0, 32, 64, 96 }, .bits = { 32, 32, 32, 32 } },
    r4g4b4a4    = { 2,  .shift = { 12, 8, 4, 0 },   .bits = { 4, 4, 4, 4 } },
    b4g4r4a4    = { 2,  .shift = { 4, 8, 12, 0 },   .bits = { 4, 4, 4, 4 }, .swap_red_blue = true },
    a4b4g4r4    = { 2,  .shift = { 0, 4, 8, 12 },   .bits = { 4, 4, 4, 4 }, .reverse = true },
    a4r4g4b4    = { 2,  .shift = { 8, 4, 0, 12 },   .bits = { 4, 4, 4, 4 }, .swap_red_blue = true, .reverse = true },
    r5g6b5      = { 2,  .shift = { 11, 5, 0 },      .bits = { 5, 6, 5 } },
    r5g5b5a1    = { 2,  .shift = { 11, 6, 1, 0 },   .bits = { 5, 5, 5, 1 } },
    a1b5g5r5    = { 2,  .shift = { 0, 5, 10, 15 },  .bits = { 5, 5, 5, 1 } },
    a1r5g5b5    = { 2,  .shift = { 10, 5, 0, 15 },  .bits = { 5, 5, 5, 1 }, .swap_red_blue = true },
    a2b10g10r10 = { 4,  .shift = { 0, 10, 20, 30 }, .bits = { 10, 10, 10, 2 } },
    a2r10g10b10 = { 4,  .shift = { 20, 10, 0, 30 }, .bits = { 10, 10, 10, 2 }, .swap_red_blue = true },
    b10g11r11   = { 4,  .shift = { 0, 11, 22 },     .bits = { 11, 11, 10 } },
    e5b9g9r9    = { 4,  .shift = { 0, 9, 18 },      .bits = { 9, 9, 9 } },
    d16         = { 2,  .shift = { 0 },             .bits = { 16 }, .depth = true },
    x8d24       = { 4,  .shift = { 0 },             .bits = { 24 }, .depth = true },
    d24s8       = { 4,  .shift = { 0 },             .bits = { 24 }, .depth = true, .stencil = true },
    d32         = { 4,  .shift = { 0 },             .bits = { 32 }, .depth = true };
/* clang-format on */

/* Number, name, channels, encoding, texture type, target. A row with neither of the last two is for attributes. */
static const struct runtime_format formats[] = {
    { 2, "R4G4B4A4_UNORM_PACK16", &r4g4b4a4, RUNTIME_UNORM, 7, V3D_IMAGE_ABGR4444 },
    { 3, "B4G4R4A4_UNORM_PACK16", &b4g4r4a4, RUNTIME_UNORM, 7, V3D_IMAGE_ABGR4444 },
    { 4, "R5G6B5_UNORM_PACK16", &r5g6b5, RUNTIME_UNORM, 6, V3D_IMAGE_BGR565 },
    { 6, "R5G5B5A1_UNORM_PACK16", &r5g5b5a1, RUNTIME_UNORM, 8, V3D_IMAGE_ABGR1555 },
    { 8, "A1R5G5B5_UNORM_PACK16", &a1r5g5b5, RUNTIME_UNORM, 115, V3D_IMAGE_RGBA5551 },
    { 9, "R8_UNORM", &r8, RUNTIME_UNORM, 0, V3D_IMAGE_R8 },
    { 10, "R8_SNORM", &r8, RUNTIME_SNORM, 1, NONE },
    { 11, "R8_USCALED", &r8, RUNTIME_USCALED, NONE, NONE },
    { 12, "R8_SSCALED", &r8, RUNTIME_SSCALED, NONE, NONE },
    { 13, "R8_UINT", &r8, RUNTIME_UINT, 97, V3D_IMAGE_R8UI },
    { 14, "R8_SINT", &r8, RUNTIME_SINT, 96, V3D_IMAGE_R8I },
    { 16, "R8G8_UNORM", &rg8, RUNTIME_UNORM, 2, V3D_IMAGE_RG8 },
    { 17, "R8G8_SNORM", &rg8, RUNTIME_SNORM, 3, NONE },
    { 18, "R8G8_USCALED", &rg8, RUNTIME_USCALED, NONE, NONE },
    { 19, "R8G8_SSCALED", &rg8, RUNTIME_SSCALED, NONE, NONE },
    { 20, "R8G8_UINT", &rg8, RUNTIME_UINT, 99, V3D_IMAGE_RG8UI },
    { 21, "R8G8_SINT", &rg8, RUNTIME_SINT, 98, V3D_IMAGE_RG8I },
    { 23, "R8G8B8_UNORM", &rgb8, RUNTIME_UNORM, NONE, NONE },
    { 24, "R8G8B8_SNORM", &rgb8, RUNTIME_SNORM, NONE, NONE },
    { 25, "R8G8B8_USCALED", &rgb8, RUNTIME_USCALED, NONE, NONE },
    { 26, "R8G8B8_SSCALED", &rgb8, RUNTIME_SSCALED, NONE, NONE },
    { 27, "R8G8B8_UINT", &rgb8, RUNTIME_UINT, NONE, NONE },
    { 28, "R8G8B8_SINT", &rgb8, RUNTIME_SINT, NONE, NONE },
    { 37, "R8G8B8A8_UNORM", &rgba8, RUNTIME_UNORM, 4, V3D_IMAGE_RGBA8 },
    { 38, "R8G8B8A8_SNORM", &rgba8, RUNTIME_SNORM, 5, NONE },
    { 39, "R8G8B8A8_USCALED", &rgba8, RUNTIME_USCALED, NONE, NONE },
    { 40, "R8G8B8A8_SSCALED", &rgba8, RUNTIME_SSCALED, NONE, NONE },
    { 41, "R8G8B8A8_UINT", &rgba8, RUNTIME_UINT, 101, V3D_IMAGE_RGBA8UI },
    { 42, "R8G8B8A8_SINT", &rgba8, RUNTIME_SINT, 100, V3D_IMAGE_RGBA8I },
    { 43, "R8G8B8A8_SRGB", &rgba8, RUNTIME_SRGB, 4, V3D_IMAGE_SRGB8_ALPHA8 },
    { 44, "B8G8R8A8_UNORM", &bgra8, RUNTIME_UNORM, 4, V3D_IMAGE_RGBA8 },
    { 50, "B8G8R8A8_SRGB", &bgra8, RUNTIME_SRGB, 4, V3D_IMAGE_SRGB8_ALPHA8 },
    { 51, "A8B8G8R8_UNORM_PACK32", &rgba8, RUNTIME_UNORM, 4, V3D_IMAGE_RGBA8 },
    { 52, "A8B8G8R8_SNORM_PACK32", &rgba8, RUNTIME_SNORM, 5, NONE },
    { 53, "A8B8G8R8_USCALED_PACK32", &rgba8, RUNTIME_USCALED, NONE, NONE },
    { 54, "A8B8G8R8_SSCALED_PACK32", &rgba8, RUNTIME_SSCALED, NONE, NONE },
    { 55, "A8B8G8R8_UINT_PACK32", &rgba8, RUNTIME_UINT, 101, V3D_IMAGE_RGBA8UI },
    { 56, "A8B8G8R8_SINT_PACK32", &rgba8, RUNTIME_SINT, 100, V3D_IMAGE_RGBA8I },
    { 57, "A8B8G8R8_SRGB_PACK32", &rgba8, RUNTIME_SRGB, 4, V3D_IMAGE_SRGB8_ALPHA8 },
    { 58, "A2R10G10B10_UNORM_PACK32", &a2r10g10b10, RUNTIME_UNORM, 9, V3D_IMAGE_RGB10_A2 },
    { 64, "A2B10G10R10_UNORM_PACK32", &a2b10g10r10, RUNTIME_UNORM, 9, V3D_IMAGE_RGB10_A2 },
    { 65, "A2B10G10R10_SNORM_PACK32", &a2b10g10r10, RUNTIME_SNORM, NONE, NONE },
    { 66, "A2B10G10R10_USCALED_PACK32", &a2b10g10r10, RUNTIME_USCALED, NONE, NONE },
    { 67, "A2B10G10R10_SSCALED_PACK32", &a2b10g10r10, RUNTIME_SSCALED, NONE, NONE },
    { 68, "A2B10G10R10_UINT_PACK32", &a2b10g10r10, RUNTIME_UINT, 114, V3D_IMAGE_RGB10_A2UI },
    { 69, "A2B10G10R10_SINT_PACK32", &a2b10g10r10, RUNTIME_SINT, NONE, NONE },
    { 70, "R16_UNORM", &r16, RUNTIME_UNORM, 10, NONE },
    { 71, "R16_SNORM", &r16, RUNTIME_SNORM, 11, NONE },
    { 72, "R16_USCALED", &r16, RUNTIME_USCALED, NONE, NONE },
    { 73, "R16_SSCALED", &r16, RUNTIME_SSCALED, NONE, NONE },
    { 74, "R16_UINT", &r16, RUNTIME_UINT, 103, V3D_IMAGE_R16UI },
    { 75, "R16_SINT", &r16, RUNTIME_SINT, 102, V3D_IMAGE_R16I },
    { 76, "R16_SFLOAT", &r16, RUNTIME_SFLOAT, 16, V3D_IMAGE_R16F },
    { 77, "R16G16_UNORM", &rg16, RUNTIME_UNORM, 12, NONE },
    { 78, "R16G16_SNORM", &rg16, RUNTIME_SNORM, 13, NONE },
    { 79, "R16G16_USCALED", &rg16, RUNTIME_USCALED, NONE, NONE },
    { 80, "R16G16_SSCALED", &rg16, RUNTIME_SSCALED, NONE, NONE },
    { 81, "R16G16_UINT", &rg16, RUNTIME_UINT, 105, V3D_IMAGE_RG16UI },
    { 82, "R16G16_SINT", &rg16, RUNTIME_SINT, 104, V3D_IMAGE_RG16I },
    { 83, "R16G16_SFLOAT", &rg16, RUNTIME_SFLOAT, 17, V3D_IMAGE_RG16F },
    { 84, "R16G16B16_UNORM", &rgb16, RUNTIME_UNORM, NONE, NONE },
    { 85, "R16G16B16_SNORM", &rgb16, RUNTIME_SNORM, NONE, NONE },
    { 86, "R16G16B16_USCALED", &rgb16, RUNTIME_USCALED, NONE, NONE },
    { 87, "R16G16B16_SSCALED", &rgb16, RUNTIME_SSCALED, NONE, NONE },
    { 88, "R16G16B16_UINT", &rgb16, RUNTIME_UINT, NONE, NONE },
    { 89, "R16G16B16_SINT", &rgb16, RUNTIME_SINT, NONE, NONE },
    { 90, "R16G16B16_SFLOAT", &rgb16, RUNTIME_SFLOAT, NONE, NONE },
    { 91, "R16G16B16A16_UNORM", &rgba16, RUNTIME_UNORM, 14, NONE },
    { 92, "R16G16B16A16_SNORM", &rgba16, RUNTIME_SNORM, 15, NONE },
    { 93, "R16G16B16A16_USCALED", &rgba16, RUNTIME_USCALED, NONE, NONE },
    { 94, "R16G16B16A16_SSCALED", &rgba16, RUNTIME_SSCALED, NONE, NONE },
    { 95, "R16G16B16A16_UINT", &rgba16, RUNTIME_UINT, 107, V3D_IMAGE_RGBA16UI },
    { 96, "R16G16B16A16_SINT", &rgba16, RUNTIME_SINT, 106, V3D_IMAGE_RGBA16I },
    { 97, "R16G16B16A16_SFLOAT", &rgba16, RUNTIME_SFLOAT, 18, V3D_IMAGE_RGBA16F },
    { 98, "R32_UINT", &r32, RUNTIME_UINT, 109, V3D_IMAGE_R32UI },
    { 99, "R32_SINT", &r32, RUNTIME_SINT, 108, V3D_IMAGE_R32I },
    { 100, "R32_SFLOAT", &r32, RUNTIME_SFLOAT, 29, V3D_IMAGE_R32F },
    { 101, "R32G32_UINT", &rg32, RUNTIME_UINT, 111, V3D_IMAGE_RG32UI },
    { 102, "R32G32_SINT", &rg32, RUNTIME_SINT, 110, V3D_IMAGE_RG32I },
    { 103, "R32G32_SFLOAT", &rg32, RUNTIME_SFLOAT, 30, V3D_IMAGE_RG32F },
    { 104, "R32G32B32_UINT", &rgb32, RUNTIME_UINT, NONE, NONE },
    { 105, "R32G32B32_SINT", &rgb32, RUNTIME_SINT, NONE, NONE },
    { 106, "R32G32B32_SFLOAT", &rgb32, RUNTIME_SFLOAT, NONE, NONE },
    { 107, "R32G32B32A32_UINT", &rgba32, RUNTIME_UINT, 113, V3D_IMAGE_RGBA32UI },
    { 108, "R32G32B32A32_SINT", &rgba32, RUNTIME_SINT, 112, V3D_IMAGE_RGBA32I },
    { 109, "R32G32B32A32_SFLOAT", &rgba32, RUNTIME_SFLOAT, 31, V3D_IMAGE_RGBA32F },
    { 122, "B10G11R11_UFLOAT_PACK32", &b10g11r11, RUNTIME_UFLOAT, 19, V3D_IMAGE_R11F_G11F_B10F },
    { 123, "E5B9G9R9_UFLOAT_PACK32", &e5b9g9r9, RUNTIME_SHARED_EXPONENT, 20, NONE },
    { 124, "D16_UNORM", &d16, RUNTIME_UNORM, 21, V3D_IMAGE_D16 },
    { 125, "X8_D24_UNORM_PACK32", &x8d24, RUNTIME_UNORM, 24, V3D_IMAGE_D24S8 },
    { 126, "D32_SFLOAT", &d32, RUNTIME_SFLOAT, 23, V3D_IMAGE_D32F },
    { 129, "D24_UNORM_S8_UINT", &d24s8, RUNTIME_UNORM, 24, V3D_IMAGE_D24S8 },
    { 1000340000, "A4R4G4B4_UNORM_PACK16", &a4r4g4b4, RUNTIME_UNORM, 7, V3D_IMAGE_ABGR4444 },
    { 1000340001, "A4B4G4R4_UNORM_PACK16", &a4b4g4r4, RUNTIME_UNORM, 7, V3D_IMAGE_ABGR4444 },
    { 1000470000, "A1B5G5R5_UNORM_PACK16", &a1b5g5r5, RUNTIME_UNORM, 115, V3D_IMAGE_RGBA5551 },
};

const struct runtime_format *runtime_format_numbered(uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].number == number)
            return &formats[i];
    return NULL;
}

const struct runtime_format *runtime_format_named(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strlen(formats[i].name) == length && memcmp(formats[i].name, name, length) == 0)
            return &formats[i];
    return NULL;
}

uint32_t runtime_format_channel_count(const struct runtime_format *format)
{
    uint32_t count = 0;
    while (count < RUNTIME_CHANNELS && format->channels->bits[count])
        count++;
    return count;
}

const struct runtime_format *runtime_format_of_vector(uint32_t count, uint32_t bytes, enum runtime_encoding encoding)
{
    for (const struct runtime_format *format = formats; format < formats + COUNT_OF(formats); format++)
        if (format->encoding == encoding && runtime_format_channel_count(format) == count &&
            format->channels->bits[0] == 8 * bytes && format->channels->shift[0] == 0)
            return format;
    return NULL;
}
