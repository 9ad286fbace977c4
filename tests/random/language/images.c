/* Sampling follows "Image Operations" in the Vulkan specification, in whole texels. */
#include "tests/random/language/images.h"

/* The last is for sampling only. */
static const struct image_format formats[] = {
    { "R32_UINT", "r32ui", CHANNEL_UINT, 1, 32 },
    { "R32G32_UINT", "rg32ui", CHANNEL_UINT, 2, 32 },
    { "R32G32B32A32_UINT", "rgba32ui", CHANNEL_UINT, 4, 32 },
    { "R8G8B8A8_UINT", "rgba8ui", CHANNEL_UINT, 4, 8 },
    { "R16_UINT", "r16ui", CHANNEL_UINT, 1, 16 },
    { "R8_SINT", "r8i", CHANNEL_SINT, 1, 8 },
    { "R16G16_SINT", "rg16i", CHANNEL_SINT, 2, 16 },
    { "R16G16B16A16_SINT", "rgba16i", CHANNEL_SINT, 4, 16 },
    { "R32_SFLOAT", "r32f", CHANNEL_FLOAT, 1, 32 },
    { "R32G32B32A32_SFLOAT", "rgba32f", CHANNEL_FLOAT, 4, 32 },
    { "R16G16_SFLOAT", "rg16f", CHANNEL_FLOAT, 2, 16 },
    { "R8G8B8A8_UNORM", "rgba8", CHANNEL_UNORM, 4, 8 },
    { "R8G8_UNORM", "rg8", CHANNEL_UNORM, 2, 8 },
    { "R16G16_UNORM", "rg16", CHANNEL_UNORM, 2, 16 },
    { "R8G8B8A8_SNORM", "rgba8_snorm", CHANNEL_SNORM, 4, 8 },
    { "D16_UNORM", NULL, CHANNEL_DEPTH, 1, 16 },
};

void image_generate_sampled(struct random *random, struct image *image)
{
    static const enum image_shape shapes[] = { IMAGE_1D, IMAGE_2D, IMAGE_2D, IMAGE_2D, IMAGE_3D, IMAGE_TEXEL_BUFFER };
    /* The longest sides are past those at which V3D changes its tiling. */
    static const uint32_t longest[][3] = { { 70, 1, 1 }, { 40, 12, 1 }, { 9, 6, 4 }, { 70, 1, 1 } };
    *image = (struct image){ .format = &formats[random_below(random, COUNT_OF(formats))], .levels = 1 };
    image->shape = image->format->kind == CHANNEL_DEPTH ? IMAGE_2D : shapes[random_below(random, COUNT_OF(shapes))];
    for (uint32_t axis = 0; axis < 3; axis++) {
        image->size[axis] = 1 + random_below(random, longest[image->shape][axis]);
        image->wraps[axis] = random_below(random, WRAP_COUNT);
    }
    if (image->shape == IMAGE_2D)
        image->levels += random_below(random, 1 + highest_bit(min_u32(image->size[0], image->size[1])));
    image->white_border = random_below(random, 2);
    image->compares_greater = random_below(random, 2);
    image->has_separate_sampler = image->shape != IMAGE_TEXEL_BUFFER && random_below(random, 3) == 0;
}

void image_generate_storage(struct random *random, struct image *image)
{
    *image = (struct image){ .shape = random_below(random, IMAGE_TEXEL_BUFFER + 1), .levels = 1 };
    image->format = &formats[random_below(random, 3) ? random_below(random, COUNT_OF(formats) - 1) : 0];
}

/* In every shape, invocation i has the texels 2 i and 2 i + 1 of the image's data. */
void image_fit_storage(struct image *image, uint32_t groups, uint32_t invocations)
{
    const uint32_t all = groups * invocations;
    const uint32_t sizes[][3] = { { OWN_TEXELS * all, 1, 1 },
                                  { OWN_TEXELS, all, 1 },
                                  { OWN_TEXELS, invocations, groups },
                                  { OWN_TEXELS * all, 1, 1 } };
    memcpy(image->size, sizes[image->shape], sizeof image->size);
}

uint32_t format_channel_of(const struct image_format *format, uint32_t word)
{
    const uint32_t spare = 32 - format->bits;
    switch (format->kind) {
    case CHANNEL_SINT:
        return (uint32_t)((int32_t)(word << spare) >> spare);
    case CHANNEL_FLOAT:
        return word & 1023;
    case CHANNEL_SNORM:
        return word % 255 - 127;
    case CHANNEL_DEPTH:
        return word % 16 * DEPTH_STEP + DEPTH_STEP / 2;
    default:
        return word << spare >> spare;
    }
}

struct lookup lookup_of(uint32_t form, uint32_t bits)
{
    struct lookup lookup = { .form = form,
                             .channel_mask = 1 + (bits >> 16) % 15,
                             .component = bits >> 12 & 3,
                             .has_offset = (bits >> 14 & 1) && form >= LOOKUP_LEVEL && form != LOOKUP_GATHER_OFFSET };
    for (uint32_t axis = 0; axis < 3 && lookup.has_offset; axis++)
        lookup.offset[axis] = (int32_t)(bits >> 4 * axis & 15) - 8;
    return lookup;
}

static uint32_t weighted_sum(const uint32_t values[4], uint32_t mask)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < 4; i++)
        sum += (mask >> i & 1) * (2 * i + 1) * values[i];
    return sum;
}

/* A channel that the format lacks is 0, or 1 if it is alpha. `texel` is NULL on the border. */
static uint32_t channel_at(const struct image *image, const uint32_t *texel, uint32_t channel)
{
    if (channel >= image->format->channels)
        return channel == 3 ? format_scale(image->format) : 0;
    return texel ? texel[channel] : image->white_border * format_scale(image->format);
}

static uint32_t size_at(const struct image *image, uint32_t axis, uint32_t level)
{
    return max_u32(image->size[axis] >> level, 1);
}

/* -1 on the border. */
static int32_t wrapped(enum wrap wrap, int32_t at, int32_t size)
{
    const int32_t in_two = (at % (2 * size) + 2 * size) % (2 * size);
    if (wrap == WRAP_REPEAT || wrap == WRAP_MIRROR)
        return in_two < size ? in_two : wrap == WRAP_REPEAT ? in_two - size : 2 * size - 1 - in_two;
    if (at >= 0 && at < size)
        return at;
    return wrap == WRAP_BORDER ? -1 : at < 0 ? 0 : size - 1;
}

/* Amber fills every level from the start of the same data. */
static const uint32_t *texel_at(const struct image *image, const uint32_t *channels, uint32_t level,
                                const int32_t at[3])
{
    uint32_t index = 0;
    for (uint32_t axis = image_axes(image); axis-- > 0;) {
        const int32_t inside = wrapped(image->wraps[axis], at[axis], (int32_t)size_at(image, axis, level));
        if (inside < 0)
            return NULL;
        index = index * size_at(image, axis, level) + (uint32_t)inside;
    }
    return channels + index * image->format->channels;
}

static uint32_t compared(const struct image *image, uint32_t depth, uint32_t word)
{
    const uint32_t reference = (1 + word % 15) * DEPTH_STEP;
    return image->compares_greater ? reference > depth : reference < depth;
}

static uint32_t gather(const struct image *image, const uint32_t *channels, struct lookup lookup, const int32_t at[3],
                       uint32_t reference)
{
    static const int32_t corners[4][2] = { { 0, 1 }, { 1, 1 }, { 1, 0 }, { 0, 0 } };
    const bool is_depth = image->format->kind == CHANNEL_DEPTH;
    uint32_t values[4];
    for (uint32_t i = 0; i < 4; i++) {
        const int32_t corner[3] = { at[0] + corners[i][0], at[1] + corners[i][1] };
        values[i] = channel_at(image, texel_at(image, channels, 0, corner), is_depth ? 0 : lookup.component);
        values[i] = is_depth ? compared(image, values[i], reference) : values[i];
    }
    return weighted_sum(values, lookup.channel_mask);
}

static uint32_t size_sum(const struct image *image, uint32_t level)
{
    uint32_t sum = 7 * image->levels;
    for (uint32_t axis = 0; axis < image_axes(image); axis++)
        sum += (2 * axis + 1) * size_at(image, axis, level);
    return sum;
}

uint32_t image_load(const struct image *image, const uint32_t *channels, struct lookup lookup)
{
    uint32_t values[4];
    for (uint32_t i = 0; i < 4; i++)
        values[i] = channel_at(image, channels, i);
    return lookup.form == LOOKUP_SIZE ? size_sum(image, 0) : weighted_sum(values, lookup.channel_mask);
}

uint32_t image_look_up(const struct image *image, const uint32_t *channels, struct lookup lookup,
                       const uint32_t operands[4])
{
    const uint32_t level = operands[3] % image->levels;
    if (lookup.form == LOOKUP_SIZE)
        return size_sum(image, level);
    int32_t at[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        at[axis] = (int32_t)(operands[axis] & COORDINATE_MASK) - COORDINATE_BIAS + lookup.offset[axis];
        if (lookup.form == LOOKUP_GATHER_OFFSET)
            at[axis] += (int32_t)(operands[3] >> 4 * axis & 15) - 8;
        if (lookup.form == LOOKUP_FETCH)
            at[axis] = (int32_t)(operands[axis] % size_at(image, axis, level));
    }
    if (lookup.form >= LOOKUP_GATHER)
        return gather(image, channels, lookup, at, operands[2]);
    const uint32_t *texel = texel_at(image, channels, level, at);
    return image->format->kind == CHANNEL_DEPTH ? compared(image, channel_at(image, texel, 0), operands[2])
                                                : image_load(image, texel, lookup);
}
