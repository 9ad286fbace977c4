#include "model/graphics/draw.h"

#include "model/core/floats.h"

#include <math.h>

_Static_assert(V3D_PACKET_RENDER_MODE <= 64, "each packet of a bin list has a bit");

#define LEAST_Z_SCALE_42 0.0005f

bool model_frame_size_read(const struct model_list *list, struct model_frame_size *size)
{
    const struct v3d_frame_mode *mode = &list->packet.mode;
    struct v3d_tile_size tile = { (uint8_t)mode->tile_width_code, (uint8_t)mode->tile_height_code };
    if (mode->multisample && mode->double_buffer)
        return model_list_object(list, RULE_FIRM, "multisampling and double-buffering exclude each other");
    if (list->run->version == QPU_V42) {
        if (mode->targets > V3D_MOST_TARGETS_42 || mode->most_bpp > V3D_BPP_128)
            return model_list_object(list, RULE_FIRM, "V3D 4.2 has no %u targets of bpp code %u", mode->targets,
                                     mode->most_bpp);
        tile = v3d_tile_sizes[min_u32(mode->targets - 1, 2) + mode->most_bpp + 2 * mode->multisample +
                              mode->double_buffer];
    }
    if (tile.width_code > 3 || tile.width_code - (uint32_t)tile.height_code > 1)
        return model_list_object(list, RULE_FIRM, "no tile has %u x %u pixels", 8u << tile.width_code,
                                 8u << tile.height_code);
    if (mode->width - 1 >= V3D_MOST_FRAME_SIDE || mode->height - 1 >= V3D_MOST_FRAME_SIDE)
        return model_list_object(list, RULE_FIRM, "the frame has %u x %u pixels, and a side takes 1 to %u", mode->width,
                                 mode->height, (uint32_t)V3D_MOST_FRAME_SIDE);
    *size = (struct model_frame_size){ .width = mode->width,
                                       .height = mode->height,
                                       .tile_width = 8u << tile.width_code,
                                       .tile_height = 8u << tile.height_code,
                                       .tiles_across = divide_up(mode->width, 8u << tile.width_code),
                                       .tiles_down = divide_up(mode->height, 8u << tile.height_code) };
    return true;
}

static uint64_t flags_below(uint32_t count)
{
    return count < GRAPHICS_MOST_VARYINGS ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static uint64_t act_on(uint64_t flags, uint64_t which, enum v3d_flags_action action)
{
    if (action == V3D_FLAGS_LEAVE)
        return flags;
    return action == V3D_FLAGS_SET ? flags | which : flags & ~which;
}

static void set_flags(uint64_t *flags, const struct v3d_varying_flags *packet)
{
    const uint32_t first = packet->group * V3D_VARYINGS_PER_FLAGS_PACKET;
    const uint64_t lower = flags_below(first), higher = ~flags_below(first + V3D_VARYINGS_PER_FLAGS_PACKET);
    *flags = act_on(act_on(*flags & (lower | higher), lower, packet->on_lower), higher, packet->on_higher);
    if (first < GRAPHICS_MOST_VARYINGS)
        *flags |= (uint64_t)packet->flags << first;
}

/* The packets that decide which fragments there are. */
static bool set_geometry_state(struct model_draw *draw, const struct v3d_packet *packet)
{
    switch (packet->kind) {
    case V3D_PACKET_SHADERS:
    case V3D_PACKET_SHADERS_WITH_GEOMETRY:
        draw->record_address = packet->shaders.address;
        draw->attribute_count = packet->shaders.attributes;
        draw->has_geometry = packet->kind == V3D_PACKET_SHADERS_WITH_GEOMETRY;
        return true;
    case V3D_PACKET_VERTEX_CACHE_SIZE:
        memcpy(draw->vertex_cache, packet->vertex_cache, sizeof draw->vertex_cache);
        return true;
    case V3D_PACKET_SWITCHES:
        draw->switches = packet->switches;
        return true;
    case V3D_PACKET_CLIP_WINDOW:
        draw->window = packet->window;
        return true;
    case V3D_PACKET_VIEWPORT_OFFSET:
        draw->viewport_offset = packet->viewport_offset;
        return true;
    case V3D_PACKET_XY_SCALE:
        draw->xy_scale[0] = packet->xy_scale.x;
        draw->xy_scale[1] = packet->xy_scale.y;
        return true;
    case V3D_PACKET_Z_TRANSFORM:
    case V3D_PACKET_Z_TRANSFORM_NO_BAND:
        draw->z_scale = packet->z_transform.scale;
        draw->z_offset = packet->z_transform.offset;
        return true;
    case V3D_PACKET_Z_PLANES:
        draw->z_planes = packet->range;
        return true;
    case V3D_PACKET_POINT_SIZE:
        draw->point_size = packet->size;
        return true;
    case V3D_PACKET_LINE_WIDTH:
        draw->line_width = packet->size;
        return true;
    default:
        return false;
    }
}

/* The packets that decide what becomes of a fragment. */
static bool set_fragment_state(struct model_draw *draw, const struct v3d_packet *packet)
{
    switch (packet->kind) {
    case V3D_PACKET_DEPTH_OFFSET:
        draw->depth_offset = packet->depth_offset;
        return true;
    case V3D_PACKET_DEPTH_BOUNDS:
        draw->depth_bounds = packet->range;
        return true;
    case V3D_PACKET_STENCIL:
        if (packet->stencil.front)
            draw->stencils[0] = packet->stencil;
        if (packet->stencil.back)
            draw->stencils[1] = packet->stencil;
        return true;
    case V3D_PACKET_BLEND_ENABLES:
        draw->blend_enables = packet->mask;
        return true;
    case V3D_PACKET_BLEND:
        for (uint32_t rest = packet->blend.targets; rest; rest &= rest - 1)
            draw->blends[lowest_bit(rest)] = packet->blend;
        return true;
    case V3D_PACKET_BLEND_CONSTANT:
        for (uint32_t channel = 0; channel < 4; channel++)
            draw->blend_constant[channel] = model_half_widen(packet->halves[channel]);
        return true;
    case V3D_PACKET_WRITE_MASKS:
        draw->write_masks = packet->mask;
        return true;
    case V3D_PACKET_SAMPLE_STATE:
        draw->sample_mask = packet->samples.mask;
        return true;
    case V3D_PACKET_OCCLUSION_COUNTER:
        draw->occlusion_address = packet->address;
        return true;
    case V3D_PACKET_FLAT_FLAGS:
    case V3D_PACKET_NO_PERSPECTIVE_FLAGS:
    case V3D_PACKET_CENTROID_FLAGS:
        set_flags(&draw->varying_flags[packet->kind - V3D_PACKET_FLAT_FLAGS], &packet->flags);
        return true;
    case V3D_PACKET_ZERO_FLAT_FLAGS:
    case V3D_PACKET_ZERO_NO_PERSPECTIVE_FLAGS:
    case V3D_PACKET_ZERO_CENTROID_FLAGS:
        draw->varying_flags[packet->kind - V3D_PACKET_ZERO_FLAT_FLAGS] = 0;
        return true;
    default:
        return false;
    }
}

bool model_draw_set_state(struct model_draw *draw, const struct model_list *list)
{
    if (!set_geometry_state(draw, &list->packet) && !set_fragment_state(draw, &list->packet))
        return false;
    draw->packets_seen |= UINT64_C(1) << list->packet.kind;
    return true;
}

/* Every draw needs one packet of each pair. */
static const enum v3d_packet_kind needed_state[][2] = {
    { V3D_PACKET_SHADERS, V3D_PACKET_SHADERS_WITH_GEOMETRY },
    { V3D_PACKET_SWITCHES, V3D_PACKET_SWITCHES },
    { V3D_PACKET_CLIP_WINDOW, V3D_PACKET_CLIP_WINDOW },
    { V3D_PACKET_VIEWPORT_OFFSET, V3D_PACKET_VIEWPORT_OFFSET },
    { V3D_PACKET_XY_SCALE, V3D_PACKET_XY_SCALE },
    { V3D_PACKET_Z_TRANSFORM, V3D_PACKET_Z_TRANSFORM_NO_BAND },
    { V3D_PACKET_Z_PLANES, V3D_PACKET_Z_PLANES },
    { V3D_PACKET_VERTEX_CACHE_SIZE, V3D_PACKET_VERTEX_CACHE_SIZE },
    { V3D_PACKET_WRITE_MASKS, V3D_PACKET_WRITE_MASKS },
    { V3D_PACKET_SAMPLE_STATE, V3D_PACKET_SAMPLE_STATE },
    { V3D_PACKET_OCCLUSION_COUNTER, V3D_PACKET_OCCLUSION_COUNTER },
    { V3D_PACKET_FLAT_FLAGS, V3D_PACKET_ZERO_FLAT_FLAGS },
    { V3D_PACKET_NO_PERSPECTIVE_FLAGS, V3D_PACKET_ZERO_NO_PERSPECTIVE_FLAGS },
    { V3D_PACKET_CENTROID_FLAGS, V3D_PACKET_ZERO_CENTROID_FLAGS },
};

static bool needs(const struct model_list *list, bool is_set, enum v3d_packet_kind kind)
{
    return is_set ||
           model_list_object(list, RULE_OPEN, "the draw needs %s, which this job has not sent", v3d_packet_name(kind));
}

static bool check_equation(const struct model_draw *draw, const struct model_list *list,
                           const struct v3d_blend_equation *equation)
{
    if (equation->mode >= V3D_BLEND_MODES || max_u32(equation->source, equation->destination) >= V3D_BLEND_FACTORS)
        return model_list_object(list, RULE_FIRM, "the blend mode %u with factors %u and %u is not supported",
                                 equation->mode, equation->source, equation->destination);
    const bool uses_constant =
        equation->source - V3D_FACTOR_CONSTANT_COLOUR < 4 || equation->destination - V3D_FACTOR_CONSTANT_COLOUR < 4;
    return needs(list, !uses_constant || model_draw_has(draw, V3D_PACKET_BLEND_CONSTANT), V3D_PACKET_BLEND_CONSTANT);
}

static bool check_blending(const struct model_draw *draw, const struct model_list *list)
{
    if (!needs(list, model_draw_has(draw, V3D_PACKET_BLEND_ENABLES), V3D_PACKET_BLEND_ENABLES))
        return false;
    for (uint32_t rest = draw->blend_enables; rest; rest &= rest - 1) {
        const struct v3d_blend *blend = &draw->blends[lowest_bit(rest)];
        if (!needs(list, blend->targets != 0, V3D_PACKET_BLEND) || !check_equation(draw, list, &blend->colour) ||
            !check_equation(draw, list, &blend->alpha))
            return false;
    }
    return true;
}

static bool check_presence(const struct model_draw *draw, const struct model_list *list)
{
    const struct v3d_switches *on = &draw->switches;
    for (size_t i = 0; i < COUNT_OF(needed_state); i++)
        if (!needs(list, model_draw_has(draw, needed_state[i][0]) || model_draw_has(draw, needed_state[i][1]),
                   needed_state[i][0]))
            return false;
    return needs(list, !on->stencil || (draw->stencils[0].front && draw->stencils[1].back), V3D_PACKET_STENCIL) &&
           needs(list, !on->depth_offset || model_draw_has(draw, V3D_PACKET_DEPTH_OFFSET), V3D_PACKET_DEPTH_OFFSET) &&
           needs(list, !on->depth_bounds || model_draw_has(draw, V3D_PACKET_DEPTH_BOUNDS), V3D_PACKET_DEPTH_BOUNDS) &&
           (!on->blend || check_blending(draw, list));
}

bool model_draw_check(const struct model_draw *draw, const struct model_list *list,
                      const struct model_frame_size *frame)
{
    const struct v3d_switches *on = &draw->switches;
    const struct v3d_window *window = &draw->window;
    if (!check_presence(draw, list))
        return false;
    if (window->width && window->height &&
        (window->left + window->width > frame->width || window->top + window->height > frame->height))
        return model_list_object(list, RULE_FIRM, "the clip window reaches (%u, %u) in a frame of %u x %u",
                                 window->left + window->width, window->top + window->height, frame->width,
                                 frame->height);
    if (on->oversample > 1 || on->line_shape > V3D_LINE_RECTANGLE || on->z_clipping > V3D_Z_CLIP_FROM_ZERO)
        return model_list_object(list, RULE_FIRM, "Cfg Bits has an unknown code for oversampling, lines or clipping");
    for (uint32_t pass = 0; pass < V3D_PASSES; pass++)
        if (draw->vertex_cache[pass] - 2 > 2 &&
            !model_list_object(list, RULE_FORGIVEN, "the vertex cache has %u batches, wanted 2 to 4 (GFXH-1744)",
                               draw->vertex_cache[pass]))
            return false;
    return list->run->version != QPU_V42 || fabsf(draw->z_scale) >= LEAST_Z_SCALE_42 ||
           model_list_object(list, RULE_FORGIVEN, "V3D 4.2 clips wrongly with a Z scale below 0.0005");
}
