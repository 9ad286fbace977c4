/* The images of a random kernel: two that it samples, and one in which each invocation has two texels of its own.
 *
 * Every channel holds a whole number, and every sample is taken at a texel's centre with the nearest filter, so that
 * no result depends on how a GPU rounds. A buffer of `struct results` has one word for each channel. */
#ifndef TESTS_RANDOM_LANGUAGE_IMAGES_H
#define TESTS_RANDOM_LANGUAGE_IMAGES_H

#include "base/random.h"

enum {
    SAMPLED_IMAGES = 2,
    STORAGE_IMAGE = SAMPLED_IMAGES,
    IMAGE_COUNT,
    OWN_TEXELS = 2,
    COORDINATE_MASK = 63, /* a sample is taken at the texel (word & COORDINATE_MASK) - COORDINATE_BIAS */
    COORDINATE_BIAS = 16,
    DEPTH_STEP = 4096, /* references are multiples of it, and depths lie half way between them */
};

/* clang-format off */
enum channel_kind { CHANNEL_UINT, CHANNEL_SINT, CHANNEL_FLOAT, CHANNEL_UNORM, CHANNEL_SNORM, CHANNEL_DEPTH };
enum image_shape { IMAGE_1D, IMAGE_2D, IMAGE_3D, IMAGE_TEXEL_BUFFER };
enum wrap { WRAP_REPEAT, WRAP_MIRROR, WRAP_EDGE, WRAP_BORDER, WRAP_COUNT };

/* Each has the operands x, y, z and level. A depth image takes its reference from z. */
enum lookup_form {
    LOOKUP_FETCH, LOOKUP_SIZE,                    /* all that a texel buffer or the storage image has */
    LOOKUP_LEVEL, LOOKUP_GRADIENT,
    LOOKUP_PROJECTED, LOOKUP_GATHER,              /* for two dimensions only */
    LOOKUP_GATHER_OFFSET,                         /* by `level` */
    LOOKUP_FORMS
};
/* clang-format on */

struct image_format {
    const char *name, *qualifier; /* in AmberScript and in GLSL */
    enum channel_kind kind;
    uint32_t channels, bits;
};

struct image {
    const struct image_format *format; /* NULL if the kernel has no images */
    enum image_shape shape;
    uint32_t size[3], levels;
    enum wrap wraps[3];
    bool white_border, compares_greater;
    bool has_separate_sampler;
};

/* What is constant in one lookup. */
struct lookup {
    enum lookup_form form;
    uint32_t channel_mask; /* of the result, which is their weighted sum */
    uint32_t component;    /* to gather */
    bool has_offset;
    int32_t offset[3];
};

static inline uint32_t image_axes(const struct image *image)
{
    return image->shape == IMAGE_TEXEL_BUFFER ? 1 : 1 + image->shape;
}

static inline uint32_t image_words(const struct image *image)
{
    return image->size[0] * image->size[1] * image->size[2] * image->format->channels;
}

/* The number that stands for 1.0. */
static inline uint32_t format_scale(const struct image_format *format)
{
    return format->kind < CHANNEL_UNORM ? 1 : (1u << (format->bits - (format->kind == CHANNEL_SNORM))) - 1;
}

void image_generate_sampled(struct random *random, struct image *image);
void image_generate_storage(struct random *random, struct image *image);
void image_fit_storage(struct image *image, uint32_t groups, uint32_t invocations);

/* What a channel holds once `word` has been stored in it. */
uint32_t format_channel_of(const struct image_format *format, uint32_t word);

/* Unpacks the lookup that a node's `b` and `d` stand for. */
struct lookup lookup_of(uint32_t form, uint32_t bits);

/* The lookup's result in a sampled image, or in the texels from `channels` on of the storage image. */
uint32_t image_look_up(const struct image *image, const uint32_t *channels, struct lookup lookup,
                       const uint32_t operands[4]);
uint32_t image_load(const struct image *image, const uint32_t *channels, struct lookup lookup);

#endif
