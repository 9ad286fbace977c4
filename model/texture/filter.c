/* Filtering within one level (docs/hardware/textures.md, section 10).
 *
 * In a level of 8 texels, s = 0.3 is the position 2.4. The nearest filter takes texel 2. The linear one measures from
 * texel centres, so from 1.9, and takes 26/256 of texel 1 and 230/256 of texel 2. Each texel is wrapped by itself. */
#include "model/texture/lookup.h"

/* Along each axis, the first texel and the weight of the one after it. */
struct footprint {
    int32_t first[3], weights[3];
};

/* Rounds down, and keeps even infinities and NaNs within a range in which no later sum overflows. */
static int64_t floor_within_range(double value)
{
    const double limit = 0x1p38;
    if (!(value > -limit && value < limit))
        return value > 0 ? (int64_t)limit : -(int64_t)limit;
    const int64_t truncated = (int64_t)value;
    return truncated - ((double)truncated > value);
}

static struct footprint find_footprint(const struct model_texture_lookup *lookup,
                                       const struct model_sample_point *point, uint32_t level, bool linear)
{
    const double rounding = linear && !lookup->run->other_guesses ? 0.5 : 0;
    struct footprint footprint = { 0 };
    for (uint32_t axis = 0; axis < lookup->dimensions; axis++) {
        const double scale = lookup->config.unnormalised ? 1 : lookup->image.levels[level].size[axis];
        const int64_t position =
            floor_within_range(point->at[axis] * scale * LOD_ONE + rounding) - linear * LOD_ONE / 2;
        const int64_t fraction = position & (LOD_ONE - 1);
        footprint.first[axis] = (int32_t)((position - fraction) / LOD_ONE) + point->offsets[axis];
        footprint.weights[axis] = linear ? (int32_t)fraction : 0;
    }
    return footprint;
}

static int32_t modulo(int32_t value, int32_t size)
{
    const int32_t rest = value % size;
    return rest < 0 ? rest + size : rest;
}

static int32_t clamp(int32_t value, int32_t size)
{
    return value < 0 ? 0 : value >= size ? size - 1 : value;
}

/* Gives -1 for the border. */
static int32_t wrap(enum model_wrap mode, int32_t texel, int32_t size)
{
    if (texel >= 0 && texel < size)
        return texel;
    switch (mode) {
    case WRAP_REPEAT:
        return modulo(texel, size);
    case WRAP_MIRROR:
        texel = modulo(texel, 2 * size);
        return texel < size ? texel : 2 * size - 1 - texel;
    case WRAP_MIRROR_ONCE:
        return clamp(texel < 0 ? -1 - texel : texel, size);
    case WRAP_CLAMP:
        return clamp(texel, size);
    default:
        return -1;
    }
}

static void compare(const struct model_texture_lookup *lookup, float reference, uint32_t channels[4])
{
    const float texel = bits_to_float(channels[0]);
    const uint32_t outcome = reference < texel ? 1 : reference == texel ? 2 : 4;
    channels[0] = lookup->sampler.comparison & outcome ? FLOAT_ONE : 0;
}

/* With no place, the border colour. */
static void read_texel(struct model_texture_lookup *lookup, const struct model_sample_point *point,
                       const struct model_texel_place *place, uint32_t channels[4])
{
    if (place)
        model_texture_read(lookup, point->lane, place, channels);
    else
        memcpy(channels, lookup->sampler.border, sizeof lookup->sampler.border);
    if (lookup->reference)
        compare(lookup, point->reference, channels);
}

/* At most one of x and y is beyond the face, by one texel. */
static void read_from_cube(struct model_texture_lookup *lookup, const struct model_sample_point *point, uint32_t level,
                           int32_t x, int32_t y, uint32_t channels[4])
{
    const int32_t size = (int32_t)lookup->image.levels[level].size[0];
    uint32_t face = point->layer % CUBE_FACES;
    int32_t at[2] = { x, y };
    if (x != clamp(x, size) || y != clamp(y, size))
        model_cube_cross_edge(size, &face, at);
    const struct model_texel_place place = { .level = level,
                                             .layer = point->layer - point->layer % CUBE_FACES + face,
                                             .at = { (uint32_t)at[0], (uint32_t)at[1] } };
    read_texel(lookup, point, &place, channels);
}

/* A linear filter goes on across an edge. Beyond a corner there is no texel, and the three that meet stand in. */
static void take_from_cube(struct model_texture_lookup *lookup, const struct model_sample_point *point, uint32_t level,
                           const int32_t at[3], bool linear, uint32_t channels[4])
{
    const int32_t size = (int32_t)lookup->image.levels[level].size[0];
    const int32_t x = clamp(at[0], size), y = clamp(at[1], size);
    const int32_t out_x = linear ? clamp(at[0] + 1, size + 2) - 1 : x,
                  out_y = linear ? clamp(at[1] + 1, size + 2) - 1 : y;
    if (out_x == x || out_y == y) {
        read_from_cube(lookup, point, level, out_x, out_y, channels);
        return;
    }
    lookup->guessed = true;
    read_from_cube(lookup, point, level, x, y, channels);
    if (texel_is_integer(lookup->image.type->format) || lookup->run->other_guesses)
        return;
    uint32_t beside[4], below[4];
    read_from_cube(lookup, point, level, out_x, y, beside);
    read_from_cube(lookup, point, level, x, out_y, below);
    for (uint32_t i = 0; i < 4; i++)
        channels[i] =
            float_result((bits_to_float(channels[i]) + bits_to_float(beside[i]) + bits_to_float(below[i])) / 3);
}

/* `corner` has a bit for each axis along which it is the second texel. */
static void take(struct model_texture_lookup *lookup, const struct model_sample_point *point, uint32_t level,
                 const struct footprint *footprint, uint32_t corner, bool linear, uint32_t channels[4])
{
    int32_t at[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        at[axis] = footprint->first[axis] + (int32_t)((corner >> axis) & 1);
    if (lookup->is_cube) {
        take_from_cube(lookup, point, level, at, linear, channels);
        return;
    }
    struct model_texel_place place = { .level = level, .layer = point->layer };
    bool inside = true;
    for (uint32_t axis = 0; axis < lookup->dimensions; axis++) {
        const int32_t wrapped =
            wrap(lookup->sampler.wraps[axis], at[axis], (int32_t)lookup->image.levels[level].size[axis]);
        inside &= wrapped >= 0;
        place.at[axis] = (uint32_t)wrapped;
    }
    read_texel(lookup, point, inside ? &place : NULL, channels);
}

void model_texture_filter(struct model_texture_lookup *lookup, const struct model_sample_point *point, uint32_t level,
                          bool linear, uint32_t channels[4])
{
    const struct footprint footprint = find_footprint(lookup, point, level, linear);
    const uint32_t blended = (uint32_t)(footprint.weights[0] != 0) | (uint32_t)(footprint.weights[1] != 0) << 1 |
                             (uint32_t)(footprint.weights[2] != 0) << 2;
    if (!blended) {
        take(lookup, point, level, &footprint, 0, linear, channels);
        return;
    }
    float sums[4] = { 0 };
    for (uint32_t corner = 0; corner <= blended; corner++) {
        if (corner & ~blended)
            continue;
        int32_t parts = 1;
        for (uint32_t axis = 0; axis < 3; axis++)
            parts *= (corner >> axis) & 1 ? footprint.weights[axis] : LOD_ONE - footprint.weights[axis];
        take(lookup, point, level, &footprint, corner, true, channels);
        for (uint32_t i = 0; i < 4; i++)
            sums[i] += bits_to_float(channels[i]) * ((float)parts / (LOD_ONE * LOD_ONE * LOD_ONE));
    }
    for (uint32_t i = 0; i < 4; i++)
        channels[i] = float_result(sums[i]);
}

void model_texture_gather(struct model_texture_lookup *lookup, const struct model_sample_point *point,
                          uint32_t values[4])
{
    const uint32_t level = lookup->image.base_level;
    const struct footprint footprint = find_footprint(lookup, point, level, true);
    for (uint32_t corner = 0; corner < 4; corner++) {
        uint32_t channels[4];
        take(lookup, point, level, &footprint, corner, true, channels);
        values[corner] = model_texture_swizzled(&lookup->image, channels, lookup->config.gathered_channel);
    }
}
