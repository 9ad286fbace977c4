/* The formats of texels, pixels and vertex attributes, by Vulkan's names and numbers, with what the GPU makes of each
 * (docs/hardware/textures.md, section 7; control-lists.md, section 7). */
#ifndef RUNTIME_FORMAT_H
#define RUNTIME_FORMAT_H

#include "base/common.h"

/* What a channel's bits stand for. */
enum runtime_encoding {
    RUNTIME_UNORM,
    RUNTIME_SNORM,
    RUNTIME_USCALED, /* an integer that a shader reads as a float */
    RUNTIME_SSCALED,
    RUNTIME_UINT,
    RUNTIME_SINT,
    RUNTIME_SRGB,
    RUNTIME_SFLOAT,
    RUNTIME_UFLOAT, /* 5 bits of exponent, and no sign */
    RUNTIME_SHARED_EXPONENT,
};

enum {
    RUNTIME_CHANNELS = 4,
    RUNTIME_NO_CODE = 0xff,
};

/* Where red, green, blue and alpha lie in a little-endian texel. Depth counts as red. */
struct runtime_channels {
    uint8_t bytes;
    uint8_t shift[RUNTIME_CHANNELS], bits[RUNTIME_CHANNELS]; /* 0 bits if there is no such channel */
    bool swap_red_blue, reverse;                             /* how the GPU's own type differs; it reverses first */
    bool depth, stencil;
};

struct runtime_format {
    uint32_t number;  /* VkFormat; suites and the library use it */
    const char *name; /* without VK_FORMAT_ */
    const struct runtime_channels *channels;
    enum runtime_encoding encoding;
    uint8_t texture_type; /* for a texture record, or RUNTIME_NO_CODE */
    uint8_t target_code;  /* an enum v3d_image_format for the tile buffer's loads and stores, or RUNTIME_NO_CODE */
};

/* Each gives NULL if the GPU has no use for such a format. */
const struct runtime_format *runtime_format_numbered(uint32_t number);
const struct runtime_format *runtime_format_named(const char *name, size_t length);

/* The format of `count` channels of `bytes` each, red first. */
const struct runtime_format *runtime_format_of_vector(uint32_t count, uint32_t bytes, enum runtime_encoding encoding);

uint32_t runtime_format_channel_count(const struct runtime_format *format);

static inline bool runtime_format_is_integer(const struct runtime_format *format)
{
    return format->encoding == RUNTIME_UINT || format->encoding == RUNTIME_SINT;
}

#endif
