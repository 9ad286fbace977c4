/* From a shader's colour to the tile buffer: clamp, blend, write mask (docs/hardware/control-lists.md, section 9).
 * The precision of silicon's blender is unknown; this one works in f32. */
#include "model/graphics/tile_buffer.h"

#include "model/core/floats.h"

enum {
    ALPHA = 3
};

struct colours {
    uint32_t source[4], destination[4], constant[4];
};

static uint32_t clamp_integer(struct model_texel_format format, uint32_t value)
{
    const uint32_t most = UINT32_MAX >> (32 - model_texel_shapes[format.shape].widths[0]);
    if (format.kind == TEXEL_UNSIGNED)
        return min_u32(value, most);
    return (int32_t)value < 0 ? ~min_u32(~value, most / 2) : min_u32(value, most / 2);
}

static void clamp(const struct model_target *target, uint32_t colour[4])
{
    const enum v3d_clamp range = target->type == V3D_INTERNAL_8 ? V3D_CLAMP_ZERO_TO_ONE : target->clamp;
    for (uint32_t i = 0; i < 4 && range != V3D_CLAMP_NONE; i++) {
        if (texel_is_integer(target->format))
            colour[i] = range == V3D_CLAMP_INTEGER ? clamp_integer(target->format, colour[i]) : colour[i];
        else if (range == V3D_CLAMP_ZERO_TO_ONE)
            colour[i] = float_min(float_max(colour[i], 0), FLOAT_ONE);
        else if (range == V3D_CLAMP_POSITIVE)
            colour[i] = float_max(colour[i], 0);
    }
}

static float factor_of(enum v3d_blend_factor factor, const struct colours *colours, uint32_t channel)
{
    const uint32_t even_factors[] = { 0,
                                      colours->source[channel],
                                      colours->destination[channel],
                                      colours->source[ALPHA],
                                      colours->destination[ALPHA],
                                      colours->constant[channel],
                                      colours->constant[ALPHA] };
    if (factor == V3D_FACTOR_SATURATED_SOURCE_ALPHA) {
        const uint32_t room = float_to_bits(1 - bits_to_float(colours->destination[ALPHA]));
        return channel == ALPHA ? 1 : bits_to_float(float_min(colours->source[ALPHA], room));
    }
    const float value = bits_to_float(even_factors[factor / 2]);
    return factor % 2 ? 1 - value : value;
}

static uint32_t blend(const struct v3d_blend_equation *equation, const struct colours *colours, uint32_t channel)
{
    const uint32_t source = colours->source[channel], destination = colours->destination[channel];
    const float new_part = bits_to_float(source) * factor_of(equation->source, colours, channel);
    const float old_part = bits_to_float(destination) * factor_of(equation->destination, colours, channel);
    switch (equation->mode) {
    case V3D_BLEND_ADD:
        return float_result(new_part + old_part);
    case V3D_BLEND_SUBTRACT:
        return float_result(new_part - old_part);
    case V3D_BLEND_REVERSE_SUBTRACT:
        return float_result(old_part - new_part);
    case V3D_BLEND_MIN:
        return float_min(source, destination);
    default:
        return float_max(source, destination);
    }
}

void model_tile_write_colour(struct model_tile_buffer *tile, const struct model_draw *draw, uint32_t target,
                             uint32_t sample, const uint32_t colour[4])
{
    const struct model_target *about = &tile->targets[target];
    uint8_t *held = tile->contents.colours[target] + sample * about->sample_bytes;
    const uint32_t masked = (draw->write_masks >> 4 * target) & 0xf;
    const bool blends = draw->switches.blend && (draw->blend_enables >> target) & 1 && model_target_takes_halves(about);
    struct colours colours;
    uint32_t result[4];
    memcpy(result, colour, sizeof result);
    if (blends || about->type != V3D_INTERNAL_8) /* packing clamps that type too */
        clamp(about, result);
    if (blends || masked)
        model_texel_unpack(about->format, held, colours.destination);
    if (blends) {
        memcpy(colours.source, result, sizeof result);
        memcpy(colours.constant, draw->blend_constant, sizeof colours.constant);
        clamp(about, colours.constant);
        for (uint32_t i = 0; i < 4; i++)
            result[i] = blend(i == ALPHA ? &draw->blends[target].alpha : &draw->blends[target].colour, &colours, i);
        clamp(about, result);
    }
    for (uint32_t rest = masked; rest; rest &= rest - 1)
        result[lowest_bit(rest)] = colours.destination[lowest_bit(rest)];
    model_texel_pack(about->format, result, held);
}
