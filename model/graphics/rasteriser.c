/* Coverage comes from the shape's edges, in integers, so shapes that share an edge never both cover a sample. Depth and
 * the weights of varyings come from planes through its corners, in every lane: helper lanes need them too. */
#include "model/graphics/rasteriser.h"

#include <math.h>

enum {
    CENTRE = SHAPE_UNITS / 2,
    EIGHTH = SHAPE_UNITS / 8,
    NO_SAMPLE = V3D_SAMPLES,
};

/* The least difference that the depth buffer is sure to show. */
static double depth_step(const struct model_fragments *fragments, double most_depth)
{
    const enum v3d_depth_type type = fragments->tile->mode.depth_type;
    if (type == V3D_DEPTH_32F)
        return bits_to_float(float_to_bits((float)most_depth) & 0x7f800000) * 0x1p-23;
    return 1.0 / (type == V3D_DEPTH_16 && fragments->run->version == QPU_V71 ? 0xffff : 0xffffff);
}

static double depth_offset(const struct model_fragments *fragments, const struct model_shapes *shapes)
{
    const struct v3d_depth_offset *state = &fragments->draw->depth_offset;
    if (!fragments->draw->switches.depth_offset || fragments->shaders->type != V3D_TYPE_TRIANGLES)
        return 0;
    const double offset =
        state->factor * shapes->depth_slope + state->units * depth_step(fragments, shapes->most_depth);
    const bool is_limited = state->limit > 0 ? offset > state->limit : state->limit < 0 && offset < state->limit;
    return is_limited ? state->limit : offset;
}

void model_rasteriser_begin(struct model_rasteriser *rasteriser)
{
    rasteriser->depth_offset = depth_offset(rasteriser->fragments, &rasteriser->shapes);
    rasteriser->quad.is_reverse = rasteriser->shapes.is_reverse;
    rasteriser->shapes_begun = 0;
    rasteriser->shape = NULL;
}

/* Goes to the first row of quads from `y` on in which the shape may cover something, or ends the shape. */
static void find_row(struct model_rasteriser *rasteriser, uint32_t y)
{
    for (; y < rasteriser->box.bottom; y += 2) {
        const struct model_box span = model_shape_span(
            rasteriser->shape, (struct model_box){ rasteriser->box.left, y, rasteriser->box.right, y + 2 });
        if (span.right) {
            rasteriser->quad.x = span.left & ~1u;
            rasteriser->quad.y = y;
            rasteriser->row_end = span.right;
            return;
        }
    }
    rasteriser->shape = NULL;
}

static void begin_shape(struct model_rasteriser *rasteriser, const struct model_shape *shape)
{
    const struct model_tile_buffer *tile = rasteriser->fragments->tile;
    const struct model_box box = { .left = max_u32(shape->box.left, tile->left),
                                   .top = max_u32(shape->box.top, tile->top),
                                   .right = min_u32(shape->box.right, tile->left + tile->size.tile_width),
                                   .bottom = min_u32(shape->box.bottom, tile->top + tile->size.tile_height) };
    if (box.left >= box.right || box.top >= box.bottom)
        return;
    rasteriser->shape = shape;
    rasteriser->box = box;
    rasteriser->quad.sample = 0;
    model_shape_gradients(shape->corners, rasteriser->across, rasteriser->down);
    find_row(rasteriser, box.top & ~1u);
}

struct point {
    int32_t x, y;
};

/* A sample of one of the quad's lanes, or its centre for NO_SAMPLE. */
static struct point point_of(const struct model_quad *quad, uint32_t lane, uint32_t sample)
{
    const bool central = sample == NO_SAMPLE;
    return (struct point){
        (int32_t)(quad->x + lane % 2) * SHAPE_UNITS + (central ? CENTRE : EIGHTH * model_sample_positions[sample][0]),
        (int32_t)(quad->y + lane / 2) * SHAPE_UNITS + (central ? CENTRE : EIGHTH * model_sample_positions[sample][1]),
    };
}

static bool covers(const struct model_shape *shape, struct point point)
{
    int64_t signs = 0;
    for (uint32_t i = 0; i < shape->count; i++)
        signs |= shape->edges[i].across * point.x + shape->edges[i].down * point.y + shape->edges[i].constant;
    return signs >= 0;
}

static float value_at(const struct model_rasteriser *rasteriser, enum model_corner_value value, struct point point)
{
    const struct model_corner *origin = &rasteriser->shape->corners[0];
    return (float)(origin->values[value] + rasteriser->across[value] * (point.x - origin->x) +
                   rasteriser->down[value] * (point.y - origin->y) +
                   (value == CORNER_DEPTH ? rasteriser->depth_offset : 0));
}

static bool is_oversampled(const struct model_fragments *fragments)
{
    return fragments->tile->samples > 1 && fragments->draw->switches.oversample;
}

static uint32_t coverage(const struct model_rasteriser *rasteriser, uint32_t lane)
{
    const struct model_fragments *fragments = rasteriser->fragments;
    const struct model_quad *quad = &rasteriser->quad;
    const uint32_t x = quad->x + lane % 2, y = quad->y + lane / 2;
    uint32_t mask = fragments->draw->sample_mask &
                    (fragments->by_sample ? 1u << quad->sample : (1u << fragments->tile->samples) - 1);
    if (x < rasteriser->box.left || x >= rasteriser->box.right || y < rasteriser->box.top ||
        y >= rasteriser->box.bottom)
        return 0;
    if (!is_oversampled(fragments))
        return covers(rasteriser->shape, point_of(quad, lane, NO_SAMPLE)) ? mask : 0;
    for (uint32_t rest = mask; rest; rest &= rest - 1)
        if (!covers(rasteriser->shape, point_of(quad, lane, lowest_bit(rest))))
            mask &= ~(1u << lowest_bit(rest));
    return mask;
}

/* docs/hardware/shader-stages.md, section 6. */
static uint32_t centroid_of(uint32_t mask)
{
    static const uint8_t order[V3D_SAMPLES] = { 0, 2, 1, 3 };
    const bool surrounds_centre = (mask & 0x9) == 0x9 || (mask & 0x6) == 0x6;
    for (uint32_t i = 0; i < V3D_SAMPLES && !surrounds_centre; i++)
        if ((mask >> order[i]) & 1)
            return order[i];
    return NO_SAMPLE;
}

static void write_lane(const struct model_rasteriser *rasteriser, struct model_fragment_batch *batch, uint32_t in_quad)
{
    const struct model_fragments *fragments = rasteriser->fragments;
    const struct model_quad *quad = &rasteriser->quad;
    const uint32_t lane = QUAD_LANES * batch->quad_count + in_quad;
    const struct point point = point_of(quad, in_quad, fragments->by_sample ? quad->sample : NO_SAMPLE);
    batch->depth[lane] = value_at(rasteriser, CORNER_DEPTH, point);
    for (uint32_t i = 0; i < 3; i++)
        batch->weights[SITE_CENTRE][i][lane] = value_at(rasteriser, CORNER_WEIGHTS + i, point);
    for (uint32_t i = 0; i < 3 && fragments->has_centroid; i++)
        batch->weights[SITE_CENTROID][i][lane] =
            value_at(rasteriser, CORNER_WEIGHTS + i, point_of(quad, in_quad, centroid_of(batch->masks[lane])));
    for (uint32_t i = 0; i < 2 && fragments->shaders->type != V3D_TYPE_TRIANGLES; i++)
        batch->implicit[i][lane] = value_at(rasteriser, CORNER_IMPLICIT + i, point);
}

/* Unless the shader writes Z, the tests run here, and a quad that fails them is dropped. */
static void add_quad(struct model_rasteriser *rasteriser, const uint32_t masks[QUAD_LANES])
{
    struct model_fragments *fragments = rasteriser->fragments;
    struct model_fragment_batch *batch = fragments->filling;
    const struct model_quad *quad = &rasteriser->quad;
    uint32_t survivors = 0;
    for (uint32_t in_quad = 0; in_quad < QUAD_LANES; in_quad++) {
        const uint32_t lane = QUAD_LANES * batch->quad_count + in_quad;
        uint32_t mask = masks[in_quad];
        for (uint32_t rest = mask; rest; rest &= rest - 1)
            batch->sample_depths[lane][lowest_bit(rest)] =
                value_at(rasteriser, CORNER_DEPTH,
                         point_of(quad, in_quad, is_oversampled(fragments) ? lowest_bit(rest) : NO_SAMPLE));
        if (mask && !fragments->shaders->record.writes_z)
            mask = model_fragments_test(fragments, quad->x + in_quad % 2, quad->y + in_quad / 2, mask,
                                        batch->sample_depths[lane], quad->is_reverse);
        batch->masks[lane] = (uint8_t)mask;
        survivors |= mask;
    }
    if (!survivors)
        return;
    for (uint32_t in_quad = 0; in_quad < QUAD_LANES; in_quad++)
        write_lane(rasteriser, batch, in_quad);
    batch->quads[batch->quad_count++] = *quad;
}

/* False if the quad must wait. */
static bool look_at_quad(struct model_rasteriser *rasteriser, uint64_t now)
{
    const struct model_quad *quad = &rasteriser->quad;
    uint32_t masks[QUAD_LANES], any = 0;
    for (uint32_t lane = 0; lane < QUAD_LANES; lane++)
        any |= masks[lane] = coverage(rasteriser, lane);
    if (any && !model_fragments_make_room(rasteriser->fragments, quad, now))
        return false;
    if (any)
        add_quad(rasteriser, masks);
    model_spend_steps(rasteriser->fragments->run, 1);
    return true;
}

static void move_on(struct model_rasteriser *rasteriser)
{
    struct model_quad *quad = &rasteriser->quad;
    if (rasteriser->fragments->by_sample && ++quad->sample < V3D_SAMPLES)
        return;
    quad->sample = 0;
    quad->x += 2;
    if (quad->x >= rasteriser->row_end)
        find_row(rasteriser, quad->y + 2);
}

bool model_rasteriser_run(struct model_rasteriser *rasteriser, uint64_t now)
{
    while (rasteriser->shape || rasteriser->shapes_begun < rasteriser->shapes.count) {
        if (!rasteriser->shape)
            begin_shape(rasteriser, &rasteriser->shapes.items[rasteriser->shapes_begun++]);
        else if (look_at_quad(rasteriser, now))
            move_on(rasteriser);
        else
            return false;
    }
    return !rasteriser->fragments->shaders->record.no_packing || model_fragments_flush(rasteriser->fragments, now);
}
