/* Sampling: each lane's point and level of detail, and the blend of two levels (docs/hardware/textures.md, section 10).
 *
 * The level of detail (LOD) is the base-2 logarithm of how many texels one pixel spans. A shader states it, or the TMU
 * takes it from how the coordinates differ between the four lanes of a quad. At or below 0 the image is magnified. */
#include "model/texture/lookup.h"

enum {
    FARTHEST_LOD = 128 * LOD_ONE
};

static float lane_float(const struct model_value *value, uint32_t lane)
{
    return value ? bits_to_float(value->bits[lane]) : 0;
}

static int32_t clamp(int32_t value, int32_t least, int32_t most)
{
    return value > most ? most : value < least ? least : value;
}

static int32_t fixed_lod(float lod)
{
    const float scaled = lod * LOD_ONE;
    if (!(scaled > -FARTHEST_LOD && scaled < FARTHEST_LOD))
        return scaled > 0 ? FARTHEST_LOD : -FARTHEST_LOD;
    return (int32_t)(scaled + (scaled < 0 ? -0.5f : 0.5f));
}

static void read_coordinates(const struct model_texture_lookup *lookup, uint32_t lane, float at[3])
{
    for (uint32_t axis = 0; axis < 3; axis++)
        at[axis] = lane_float(lookup->coordinates[axis], lane);
}

/* To the nearest, and to the even one of two. */
static uint32_t choose_layer(float wanted, uint32_t layers)
{
    if (!(wanted > 0))
        return 0;
    return wanted >= (float)(layers - 1) ? layers - 1 : (uint32_t)((wanted + 0x1p23f) - 0x1p23f);
}

static struct model_sample_point find_point(const struct model_texture_lookup *lookup, uint32_t lane)
{
    struct model_sample_point point = { .lane = lane,
                                        .layer = choose_layer(lane_float(lookup->layer, lane), lookup->image.layers),
                                        .reference = lane_float(lookup->reference, lane) };
    read_coordinates(lookup, lane, point.at);
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t own = lookup->offsets && axis < 2 ? (lookup->offsets->bits[lane] >> 4 * axis) & 15 : 0;
        point.offsets[axis] = lookup->config.offsets[axis] + (int32_t)(own ^ 8) - 8;
    }
    if (lookup->image.type->format.kind == TEXEL_UNORM)
        point.reference = point.reference > 1 ? 1 : point.reference > 0 ? point.reference : 0;
    if (lookup->is_cube) { /* the shader has divided by the longest coordinate, as the TMU does not */
        const uint32_t face = model_cube_face(point.at);
        float projected[3];
        model_cube_project(face, point.at, projected);
        point.layer = CUBE_FACES * point.layer + face;
        point.at[0] = (projected[0] + 1) / 2;
        point.at[1] = (projected[1] + 1) / 2;
    }
    return point;
}

/* In texels of the base level. All lanes of a cube's quad are measured on the first one's face. */
static void texel_position(const struct model_texture_lookup *lookup, uint32_t lane, float at[3])
{
    read_coordinates(lookup, lane, at);
    if (lookup->is_cube) {
        float first[3], projected[3];
        read_coordinates(lookup, lane & ~3u, first);
        model_cube_project(model_cube_face(first), at, projected);
        at[0] = projected[0] / projected[2] / 2;
        at[1] = projected[1] / projected[2] / 2;
        at[2] = 0;
    }
    for (uint32_t axis = 0; axis < 3 && !lookup->config.unnormalised; axis++)
        at[axis] *= (float)lookup->image.levels[lookup->image.base_level].size[axis];
}

/* From the longer of the steps to the right and downwards. */
static int32_t automatic_lod(const struct model_texture_lookup *lookup, uint32_t first_lane)
{
    float origin[3], longest = 0;
    texel_position(lookup, first_lane, origin);
    for (uint32_t neighbour = 1; neighbour <= 2; neighbour++) {
        float at[3], square = 0;
        texel_position(lookup, first_lane + neighbour, at);
        for (uint32_t axis = 0; axis < 3; axis++)
            square += (at[axis] - origin[axis]) * (at[axis] - origin[axis]);
        longest = square > longest ? square : longest;
    }
    return fixed_lod(bits_to_float(model_sfu_log2(float_to_bits(longest))) / 2);
}

static bool lod_matters(const struct model_texture_lookup *lookup)
{
    const struct model_sampler *sampler = &lookup->sampler;
    return lookup->config.queries_lod ||
           (sampler->least_lod < sampler->greatest_lod && (lookup->image.last_level > lookup->image.base_level ||
                                                           sampler->magnifies_linearly != sampler->minifies_linearly));
}

static void depend_on_inputs(struct model_texture_lookup *lookup, uint32_t lane, bool uses_quad)
{
    const uint32_t own = model_lane_bits[lane], measured = uses_quad ? 7u << (lane & ~3u) : 0;
    for (uint32_t axis = 0; axis < 3; axis++)
        model_texture_depend(lookup, lane, lookup->coordinates[axis], own | measured);
    model_texture_depend(lookup, lane, lookup->layer, own);
    model_texture_depend(lookup, lane, lookup->bias, own);
    model_texture_depend(lookup, lane, lookup->reference, own);
    model_texture_depend(lookup, lane, lookup->offsets, own);
}

/* Counted from the base level. It has a fraction only if levels are blended. */
static int32_t choose_level(const struct model_texture_lookup *lookup, int32_t lod)
{
    const int32_t level = clamp(lod, 0, (int32_t)(lookup->image.last_level - lookup->image.base_level) * LOD_ONE);
    return lookup->sampler.blends_levels ? level : (level + LOD_ONE / 2 - 1) / LOD_ONE * LOD_ONE;
}

static void check_filter(struct model_texture_lookup *lookup)
{
    const struct model_texture_type *type = lookup->image.type;
    const bool is_integer = texel_is_integer(type->format);
    if (is_integer || (type->coding == CODING_PLAIN && model_texel_shapes[type->format.shape].widths[0] == 32)) {
        lookup->guessed = true;
        TEXTURE_OBJECT(lookup, is_integer ? RULE_OPEN : RULE_SUSPECTED,
                       "texels of the type %u are filtered, which the GPU is not known to do",
                       lookup->image.type_number);
    }
}

static void sample_lane(struct model_texture_lookup *lookup, const struct model_sample_point *point, int32_t biased_lod)
{
    const struct model_sampler *sampler = &lookup->sampler;
    const int32_t lod = clamp(biased_lod, sampler->least_lod, sampler->greatest_lod), level = choose_level(lookup, lod);
    uint32_t *results = lookup->channels[point->lane];
    if (lookup->config.queries_lod) {
        results[0] = float_to_bits((float)level / LOD_ONE);
        results[1] = float_to_bits((float)biased_lod / LOD_ONE);
        return;
    }
    const bool linear = lod <= 0 ? sampler->magnifies_linearly : sampler->minifies_linearly;
    const uint32_t first = lookup->image.base_level + (uint32_t)level / LOD_ONE;
    const float share = (float)(level % LOD_ONE) / LOD_ONE;
    uint32_t channels[4], smaller[4];
    if (linear || share > 0)
        check_filter(lookup);
    model_texture_filter(lookup, point, first, linear, channels);
    if (share > 0) {
        model_texture_filter(lookup, point, first + 1, linear, smaller);
        for (uint32_t i = 0; i < 4; i++)
            channels[i] = float_result(bits_to_float(channels[i]) * (1 - share) + bits_to_float(smaller[i]) * share);
    }
    for (uint32_t i = 0; i < 4; i++)
        results[i] = model_texture_swizzled(&lookup->image, channels, i);
}

void model_texture_sample(struct model_texture_lookup *lookup)
{
    const struct model_texture_config *config = &lookup->config;
    const bool uses_quad = !config->explicit_lod && !config->gathers && lod_matters(lookup);
    lookup->guessed |= uses_quad && lookup->sampler.anisotropic; /* which the model samples as if it were not */
    int32_t quad_lod = 0;
    EACH_LANE(lane) {
        if (uses_quad && lane % 4 == 0 && (lookup->lanes >> lane) & 15)
            quad_lod = automatic_lod(lookup, lane);
        if (!(lookup->lanes & model_lane_bits[lane]))
            continue;
        depend_on_inputs(lookup, lane, uses_quad);
        if (lookup->undefined_lanes & model_lane_bits[lane])
            continue;
        const struct model_sample_point point = find_point(lookup, lane);
        if (config->gathers)
            model_texture_gather(lookup, &point, lookup->channels[lane]);
        else
            sample_lane(lookup, &point, quad_lod + lookup->sampler.bias + fixed_lod(lane_float(lookup->bias, lane)));
    }
}
