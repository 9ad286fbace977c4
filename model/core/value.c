#include "model/core/value.h"

const uint32_t model_lane_bits[QPU_LANES] = { 0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                              0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000 };
const uint32_t model_no_bits[QPU_LANES] = { 0 };

/* All bits, in those lanes of the quad that are among `lanes`. */
static inline model_quad chosen(uint32_t lanes, uint32_t quad)
{
    return (model_quad)((CONST_QUADS(model_lane_bits)[quad] & ~lanes) == 0);
}

void model_value_fill_blank(struct model_value *value)
{
    const uint32_t origin = value->origins[0];
    model_fill_lanes(value->bits, 0x4badf00d); /* an ordinary float, so that the host does not slow down on it */
    model_fill_lanes(value->undefined, UINT32_MAX);
    model_fill_lanes(value->origins, origin);
    value->state = VALUE_PARTIAL;
}

void model_value_open(struct model_value *value)
{
    if (value->state == VALUE_BLANK) {
        model_value_fill_blank(value);
    } else if (value->state == VALUE_DEFINED) {
        model_fill_lanes(value->undefined, 0);
        model_fill_lanes(value->origins, 0);
        value->state = VALUE_PARTIAL;
    }
}

void model_value_close(struct model_value *value)
{
    model_quad any = { 0 };
    EACH_QUAD(quad)
        any |= QUADS(value->undefined)[quad];
    value->state = model_quad_or(any) ? VALUE_PARTIAL : VALUE_DEFINED;
}

void model_value_spoil(struct model_value *value, uint32_t lanes, uint32_t bits, uint32_t origin)
{
    if (!lanes || !bits)
        return;
    model_value_open(value);
    EACH_QUAD(quad) {
        const model_quad newly = chosen(lanes, quad) & (model_quad)(QUADS(value->undefined)[quad] == 0);
        QUADS(value->origins)[quad] ^= (QUADS(value->origins)[quad] ^ origin) & newly;
        QUADS(value->undefined)[quad] |= chosen(lanes, quad) & bits;
    }
}

uint32_t model_lanes_with(const uint32_t words[QPU_LANES], uint32_t bits)
{
    model_quad without = { 0 };
    EACH_QUAD(quad)
        without |= CONST_QUADS(model_lane_bits)[quad] & (model_quad)((CONST_QUADS(words)[quad] & bits) == 0);
    return model_quad_or(without) ^ ALL_LANES;
}

static void blend(uint32_t *restrict to, const uint32_t *restrict from, uint32_t lanes, uint32_t bits)
{
    EACH_QUAD(quad)
        QUADS(to)[quad] ^= (QUADS(to)[quad] ^ CONST_QUADS(from)[quad]) & bits & chosen(lanes, quad);
}

void model_value_merge(struct model_value *to, const struct model_value *from, const struct model_flag *condition,
                       uint32_t bits)
{
    if (to->state == VALUE_DEFINED && from->state == VALUE_DEFINED && !condition->undefined) {
        blend(to->bits, from->bits, condition->set, bits);
        return;
    }
    model_value_open(to);
    const uint32_t *undefined = model_value_undefined(from);
    for (uint32_t rest = condition->undefined; rest; rest &= rest - 1) {
        const uint32_t lane = lowest_bit(rest);
        if (!to->undefined[lane])
            to->origins[lane] = condition->origin;
        to->undefined[lane] |= ((to->bits[lane] ^ from->bits[lane]) | undefined[lane]) & bits;
    }
    const uint32_t written = condition->set & ~condition->undefined;
    blend(to->bits, from->bits, condition->set, bits);
    blend(to->undefined, undefined, written, bits);
    if (from->state != VALUE_DEFINED)
        blend(to->origins, from->origins, written & model_lanes_with(undefined, bits), UINT32_MAX);
    model_value_close(to);
}

void model_value_permute(struct model_value *to, const struct model_value *from, const uint32_t sources[QPU_LANES])
{
    EACH_LANE(lane)
        to->bits[lane] = from->bits[sources[lane]];
    to->state = VALUE_DEFINED;
    if (from->state == VALUE_DEFINED)
        return;
    EACH_LANE(lane) {
        to->undefined[lane] = from->undefined[sources[lane]];
        to->origins[lane] = from->origins[sources[lane]];
    }
    model_value_close(to);
}

bool model_value_is_same_in_all_lanes(const struct model_value *value)
{
    uint32_t differences = 0;
    EACH_LANE(lane)
        differences |= value->bits[lane] ^ value->bits[0];
    return differences == 0;
}
