/* The depth bounds, stencil and depth tests, in that order (docs/hardware/control-lists.md, section 9). */
#include "model/graphics/tile_buffer.h"

static bool holds(enum v3d_comparison comparison, uint32_t a, uint32_t b)
{
    const enum v3d_comparison unequal = a < b ? V3D_LESS : V3D_GREATER;
    return comparison & (a == b ? V3D_EQUAL : unequal);
}

static uint32_t stencil_result(enum v3d_stencil_op op, uint32_t old, uint32_t reference)
{
    switch (op) {
    case V3D_STENCIL_ZERO:
        return 0;
    case V3D_STENCIL_REPLACE:
        return reference;
    case V3D_STENCIL_INCREMENT:
        return min_u32(old + 1, 0xff);
    case V3D_STENCIL_DECREMENT:
        return max_u32(old, 1) - 1;
    case V3D_STENCIL_INVERT:
        return ~old;
    case V3D_STENCIL_INCREMENT_WRAPPING:
        return old + 1;
    case V3D_STENCIL_DECREMENT_WRAPPING:
        return old - 1;
    default:
        return old;
    }
}

/* Updates the stencil, and returns whether both tests passed. */
static bool test_stencil(const struct v3d_stencil *state, uint8_t *stencil, bool depth_passes)
{
    const bool passes = holds(state->function, state->reference & state->test_mask, *stencil & state->test_mask);
    const uint32_t after_passing = depth_passes ? state->on_pass : state->on_depth_fail;
    const uint32_t result = stencil_result(passes ? after_passing : state->on_stencil_fail, *stencil, state->reference);
    *stencil = (uint8_t)((*stencil & ~state->write_mask) | (result & state->write_mask));
    return passes && depth_passes;
}

bool model_tile_test(struct model_tile_buffer *tile, const struct model_draw *draw, uint32_t sample, float depth,
                     bool is_reverse)
{
    const struct v3d_switches *on = &draw->switches;
    uint32_t *stored = &tile->contents.depths[sample];
    const uint32_t old = (int32_t)*stored < 0 ? 0 : *stored; /* a load can bring -0 in */
    if (on->depth_bounds && (old < model_tile_depth_code(tile, draw->depth_bounds.least) ||
                             old > model_tile_depth_code(tile, draw->depth_bounds.most)))
        return false;
    if (on->z_clamp && depth < draw->z_planes.least)
        depth = draw->z_planes.least;
    if (on->z_clamp && depth > draw->z_planes.most)
        depth = draw->z_planes.most;
    const uint32_t code = model_tile_depth_code(tile, depth);
    bool passes = holds(on->depth_function, code, old);
    if (on->stencil)
        passes = test_stencil(&draw->stencils[is_reverse], &tile->contents.stencils[sample], passes);
    if (passes && on->z_updates)
        *stored = code;
    return passes;
}
