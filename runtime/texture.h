/* The two records through which a shader reaches an image: the texture record says where the texels are and what they
 * mean, and the sampler record how to filter them (docs/hardware/textures.md, sections 5 and 6). */
#ifndef RUNTIME_TEXTURE_H
#define RUNTIME_TEXTURE_H

#include "runtime/image.h"

enum {
    RUNTIME_RECORD_WORDS = 8, /* with padding; a record is also aligned to this size */
    RUNTIME_RECORD_BYTES = 4 * RUNTIME_RECORD_WORDS,
};

/* What a shader may ask about the image behind a record. Sizes are those of the view's first level. */
struct runtime_texture_facts {
    enum kernel_dimension dimension;
    bool arrayed;
    uint32_t width, height, depth, layers, levels, samples;
    uint32_t texel_bytes;
};

struct runtime_texture {
    uint32_t record[RUNTIME_RECORD_WORDS];
    struct runtime_texture_facts facts;
};

/* As VkComponentSwizzle. */
enum runtime_swizzle {
    RUNTIME_SWIZZLE_IDENTITY,
    RUNTIME_SWIZZLE_ZERO,
    RUNTIME_SWIZZLE_ONE,
    RUNTIME_SWIZZLE_RED, /* green, blue and alpha follow */
    RUNTIME_SWIZZLE_COUNT = RUNTIME_SWIZZLE_RED + RUNTIME_CHANNELS,
};

/* A part of an image. Zeroes give all of it; so a count of 0 means "the rest". */
struct runtime_view {
    uint32_t first_level, levels, first_layer, layers;
    bool cube, arrayed;
    bool storage;                       /* for loads, stores and atomics, which see a cube array's faces as layers */
    uint32_t swizzle[RUNTIME_CHANNELS]; /* enum runtime_swizzle */
};

/* For an image whose memory is at `address`. Both fail with ERROR_INVALID or ERROR_GPU_LIMIT. */
MUST_USE bool runtime_texture_of_image(enum qpu_version version, const struct runtime_image *image, uint32_t address,
                                       const struct runtime_view *view, struct runtime_texture *texture,
                                       struct error *error);
MUST_USE bool runtime_texture_of_buffer(enum qpu_version version, const struct runtime_format *format, uint32_t address,
                                        uint32_t bytes, struct runtime_texture *texture, struct error *error);

/* The next two are the record's codes, and suites store them. */
enum runtime_wrap {
    RUNTIME_WRAP_REPEAT,
    RUNTIME_WRAP_CLAMP,
    RUNTIME_WRAP_MIRROR,
    RUNTIME_WRAP_BORDER,
    RUNTIME_WRAP_MIRROR_ONCE,
    RUNTIME_WRAP_COUNT,
};

enum runtime_border {
    RUNTIME_BORDER_TRANSPARENT,
    RUNTIME_BORDER_BLACK,
    RUNTIME_BORDER_WHITE,
    RUNTIME_BORDER_COUNT,
};

struct runtime_sampler {
    bool linear_magnify, linear_minify, linear_levels;
    bool unnormalised; /* coordinates count texels; this goes into each lookup, not into the record */
    enum runtime_wrap wrap[3];
    enum runtime_border border;
    enum v3d_comparison compare; /* for lookups with a depth reference */
    float least_lod, most_lod, lod_bias;
    uint32_t anisotropy; /* the most; below 2 it is off */
};

void runtime_sampler_record(const struct runtime_sampler *sampler, uint32_t record[RUNTIME_RECORD_WORDS]);

#endif
