/* The packets that set the fixed functions for a draw (docs/hardware/control-lists.md, sections 3, 8 and 9). Every draw
 * sends all that it depends on. */
#include "runtime/frame/frame.h"

#include "base/half.h"

#include <math.h>

enum {
    MOST_VIEWPORT_REACH = 2 * V3D_MOST_FRAME_SIDE,
    COARSE_STEP = 64, /* pixels */
    FINE_STEPS = 256, /* in a pixel */
    ALL_CHANNELS = 0xf,
    ALL_SAMPLES = 0xf,
};

#define LEAST_DEPTH_SCALE_42 0.0005f   /* a smaller one clips wrongly */
#define LEAST_BANDED_DEPTH_SCALE 0.01f /* of 7.1's guard band */

static bool within_reach(float start, float size)
{
    return fabsf(start) <= MOST_VIEWPORT_REACH && fabsf(start + size) <= MOST_VIEWPORT_REACH;
}

bool frame_check_state(const struct frame_plan *plan, const struct runtime_draw_state *state, struct error *error)
{
    const struct runtime_viewport *viewport = &state->viewport;
    if (!within_reach(viewport->x, viewport->width) || !within_reach(viewport->y, viewport->height))
        return error_set(error, ERROR_GPU_LIMIT, "the viewport reaches beyond the limit of %u pixels",
                         MOST_VIEWPORT_REACH);
    if (state->depth_clamp && plan->version == QPU_V42)
        return error_set(error, ERROR_GPU_LIMIT, "V3D 4.2 cannot clamp depth");
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++) {
        const struct runtime_format *format = plan->frame->targets[i].surface.format;
        if (state->blend[i].enabled && runtime_target_kind(format) == GRAPHICS_TARGET_WORDS &&
            !runtime_format_is_integer(format))
            return error_set(error, ERROR_GPU_LIMIT, "the GPU cannot blend in the format %s", format->name);
    }
    return true;
}

struct runtime_draw_uniforms frame_draw_uniforms(const struct frame_plan *plan, const struct runtime_draw *draw)
{
    const struct runtime_viewport *viewport = &draw->state.viewport;
    const float steps_in_a_pixel = plan->version == QPU_V42 ? 256 : 64;
    float depth_scale = viewport->most_depth - viewport->least_depth;
    if (plan->version == QPU_V42 && fabsf(depth_scale) < LEAST_DEPTH_SCALE_42)
        depth_scale = copysignf(LEAST_DEPTH_SCALE_42, depth_scale);
    return (struct runtime_draw_uniforms){
        .scale = { viewport->width / 2 * steps_in_a_pixel, viewport->height / 2 * steps_in_a_pixel },
        .depth_scale = depth_scale,
        .depth_offset = viewport->least_depth,
        .layers = plan->frame->layers,
        .base_vertex = draw->first,
    };
}

/* Narrows the pixels from `*first` on to those inside the frame whose centres lie in the viewport. */
static void narrow(uint32_t *first, uint32_t *count, uint32_t frame_size, float start, float size)
{
    const uint32_t low = (uint32_t)fmaxf(ceilf(fminf(start, start + size) - 0.5f), 0);
    const uint32_t high = (uint32_t)fmaxf(ceilf(fmaxf(start, start + size) - 0.5f), 0);
    const uint32_t scissor_end = min_u32(*first, frame_size) + min_u32(*count, frame_size);
    const uint32_t end = min_u32(min_u32(scissor_end, high), frame_size);
    *first = min_u32(max_u32(*first, low), end);
    *count = end - *first;
}

/* The fine part has no sign, so a centre left of or above the frame needs a coarse one. */
static void split_centre(float centre, uint32_t *fine, int32_t *coarse)
{
    *coarse = centre < 0 ? (int32_t)floorf(centre / COARSE_STEP) : 0;
    *fine = (uint32_t)((centre - (float)(*coarse * COARSE_STEP)) * FINE_STEPS);
}

static void add_viewport(struct frame_list *list, const struct frame_plan *plan, const struct runtime_draw *draw)
{
    const struct runtime_viewport *viewport = &draw->state.viewport;
    struct v3d_window window = draw->state.scissor;
    narrow(&window.left, &window.width, plan->frame->width, viewport->x, viewport->width);
    narrow(&window.top, &window.height, plan->frame->height, viewport->y, viewport->height);
    FRAME_ADD(list, V3D_PACKET_CLIP_WINDOW, .window = window);

    const struct runtime_draw_uniforms uniforms = frame_draw_uniforms(plan, draw);
    const bool banded = plan->version == QPU_V42 || fabsf(uniforms.depth_scale) >= LEAST_BANDED_DEPTH_SCALE;
    const float near = uniforms.depth_offset, far = near + uniforms.depth_scale;
    FRAME_ADD(list, V3D_PACKET_XY_SCALE, .xy_scale = { uniforms.scale[0], uniforms.scale[1] });
    FRAME_ADD(list, banded ? V3D_PACKET_Z_TRANSFORM : V3D_PACKET_Z_TRANSFORM_NO_BAND,
              .z_transform = { uniforms.depth_scale, uniforms.depth_offset });
    FRAME_ADD(list, V3D_PACKET_Z_PLANES, .range = { fminf(near, far), fmaxf(near, far) });

    struct v3d_viewport_offset offset;
    split_centre(viewport->x + viewport->width / 2, &offset.fine_x, &offset.coarse_x);
    split_centre(viewport->y + viewport->height / 2, &offset.fine_y, &offset.coarse_y);
    FRAME_ADD(list, V3D_PACKET_VIEWPORT_OFFSET, .viewport_offset = offset);
}

static void add_varying_flags(struct frame_list *list, enum v3d_packet_kind zero, enum v3d_packet_kind set,
                              uint64_t flags)
{
    FRAME_ADD(list, zero);
    for (uint32_t group = 0; flags; group++, flags >>= V3D_VARYINGS_PER_FLAGS_PACKET)
        FRAME_ADD(list, set,
                  .flags = { .group = group, .flags = (uint32_t)flags & ((1u << V3D_VARYINGS_PER_FLAGS_PACKET) - 1) });
}

static void add_stencil(struct frame_list *list, const struct runtime_stencil *stencil, bool front)
{
    FRAME_ADD(list, V3D_PACKET_STENCIL,
              .stencil = { .reference = stencil->reference & UINT8_MAX,
                           .test_mask = stencil->test_mask & UINT8_MAX,
                           .write_mask = stencil->write_mask & UINT8_MAX,
                           .function = stencil->compare,
                           .on_stencil_fail = stencil->on_fail,
                           .on_depth_fail = stencil->on_depth_fail,
                           .on_pass = stencil->on_pass,
                           .front = front,
                           .back = !front });
}

static float top_16_bits(float value)
{
    return bits_to_float(float_to_bits(value) & 0xffff0000u);
}

static void add_depth_bias(struct frame_list *list, const struct frame_plan *plan, struct v3d_depth_offset bias)
{
    /* 4.2 counts in steps of 24-bit depth even where there are 16 bits. */
    if (plan->version == QPU_V42 && plan->mode.depth_type == V3D_DEPTH_16)
        bias.units *= 256;
    FRAME_ADD(list, V3D_PACKET_DEPTH_OFFSET,
              .depth_offset = { top_16_bits(bias.factor), top_16_bits(bias.units), bias.limit });
}

/* The tile buffer has an alpha even where the format has none, which Vulkan takes for 1. */
static uint32_t factor_without_alpha(uint32_t factor)
{
    if (factor == V3D_FACTOR_DESTINATION_ALPHA)
        return V3D_FACTOR_ONE;
    const bool zero = factor == V3D_FACTOR_INVERSE_DESTINATION_ALPHA || factor == V3D_FACTOR_SATURATED_SOURCE_ALPHA;
    return zero ? V3D_FACTOR_ZERO : factor;
}

/* Returns whether any target blends. */
static bool add_blending(struct frame_list *list, const struct frame_plan *plan, const struct runtime_draw_state *state)
{
    uint32_t enabled = 0, kept = 0;
    for (uint32_t i = 0; i < (plan->version == QPU_V42 ? V3D_MOST_TARGETS_42 : V3D_MOST_TARGETS); i++) {
        const struct runtime_format *format = plan->frame->targets[i].surface.format;
        const struct runtime_blend *blend = &state->blend[i];
        kept |= (format ? blend->kept_channels & ALL_CHANNELS : ALL_CHANNELS) << RUNTIME_CHANNELS * i;
        if (!blend->enabled || runtime_target_kind(format) != GRAPHICS_TARGET_HALVES)
            continue;
        struct v3d_blend fields = { .colour = blend->colour, .alpha = blend->alpha, .targets = 1u << i };
        if (runtime_format_channel_count(format) < RUNTIME_CHANNELS) {
            fields.colour.source = factor_without_alpha(fields.colour.source);
            fields.colour.destination = factor_without_alpha(fields.colour.destination);
        }
        FRAME_ADD(list, V3D_PACKET_BLEND, .blend = fields);
        enabled |= fields.targets;
    }
    FRAME_ADD(list, V3D_PACKET_WRITE_MASKS, .mask = kept);
    if (!enabled)
        return false;
    struct v3d_packet constant = { .kind = V3D_PACKET_BLEND_CONSTANT };
    for (uint32_t i = 0; i < RUNTIME_CHANNELS; i++)
        constant.halves[i] = half_from_float(state->blend_constant[i]);
    frame_list_add(list, &constant);
    FRAME_ADD(list, V3D_PACKET_BLEND_ENABLES, .mask = enabled);
    return true;
}

void frame_add_state(struct frame_list *list, const struct frame_plan *plan, const struct runtime_draw *draw)
{
    const struct runtime_draw_state *state = &draw->state;
    const struct runtime_format *depth = plan->frame->depth.format;
    const bool tests_depth = depth && state->depth_test;
    const struct v3d_switches switches = {
        .draw_forward = !state->cull_front,
        .draw_reverse = !state->cull_back,
        .clockwise = !state->clockwise_is_front, /* the GPU's y points up, and Vulkan's down */
        .depth_offset = depth && state->depth_bias,
        .line_shape = V3D_LINE_RECTANGLE,
        .oversample = plan->frame->multisampled,
        .wireframe = state->polygon_mode != RUNTIME_POLYGON_FILL,
        .point_fill = state->polygon_mode == RUNTIME_POLYGON_POINTS,
        .depth_function = tests_depth ? state->depth_compare : V3D_ALWAYS,
        .z_updates = tests_depth && state->depth_write,
        .stencil = depth && depth->channels->stencil && state->stencil_test,
        .blend = add_blending(list, plan, state),
        .first_provokes = true,
        .z_clamp = state->depth_clamp,
        .z_clipping = state->depth_clamp ? V3D_Z_CLIP_NONE : V3D_Z_CLIP_FROM_ZERO,
    };
    FRAME_ADD(list, V3D_PACKET_SWITCHES, .switches = switches);
    if (switches.depth_offset)
        add_depth_bias(list, plan, state->bias);
    if (switches.stencil) {
        add_stencil(list, &state->front, true);
        add_stencil(list, &state->back, false);
    }

    const struct graphics_fragment *fragment = &draw->pipeline->fragment;
    add_varying_flags(list, V3D_PACKET_ZERO_FLAT_FLAGS, V3D_PACKET_FLAT_FLAGS, fragment->flat);
    add_varying_flags(list, V3D_PACKET_ZERO_NO_PERSPECTIVE_FLAGS, V3D_PACKET_NO_PERSPECTIVE_FLAGS,
                      fragment->noperspective);
    add_varying_flags(list, V3D_PACKET_ZERO_CENTROID_FLAGS, V3D_PACKET_CENTROID_FLAGS, fragment->centroid);
    add_viewport(list, plan, draw);
    FRAME_ADD(list, V3D_PACKET_OCCLUSION_COUNTER);
    FRAME_ADD(list, V3D_PACKET_POINT_SIZE, .size = 1.0f);
    FRAME_ADD(list, V3D_PACKET_LINE_WIDTH, .size = state->line_width);
    FRAME_ADD(list, V3D_PACKET_SAMPLE_STATE, .samples = { .mask = ALL_SAMPLES, .coverage = 1.0f });
}
