/* The state that a bin list sets and a draw takes (docs/hardware/control-lists.md, section 3). */
#ifndef MODEL_GRAPHICS_DRAW_H
#define MODEL_GRAPHICS_DRAW_H

#include "model/graphics/list.h"

enum {
    GRAPHICS_MOST_VARYINGS = 64,
    GRAPHICS_MOST_INPUT_VERTICES = 6, /* of a triangle with adjacency */
};

/* In the order of their packets. */
enum model_varying_flag {
    VARYING_FLAT,
    VARYING_NO_PERSPECTIVE,
    VARYING_CENTROID,
    VARYING_FLAG_KINDS
};

/* A frame's size and tiles, which its two lists must agree on. */
struct model_frame_size {
    uint32_t width, height;
    uint32_t tile_width, tile_height;
    uint32_t tiles_across, tiles_down;
};

/* From the latest packet, one of the two that set the mode. False after an objection. */
bool model_frame_size_read(const struct model_list *list, struct model_frame_size *size);

/* Each binned primitive points at a copy, which is how state reaches the render job. */
struct model_draw {
    uint64_t packets_seen; /* a bit for each enum v3d_packet_kind */

    uint32_t record_address, attribute_count;
    bool has_geometry;
    uint32_t vertex_cache[V3D_PASSES];

    struct v3d_switches switches;
    struct v3d_window window;
    struct v3d_viewport_offset viewport_offset;
    float xy_scale[2], z_scale, z_offset;
    struct v3d_range z_planes, depth_bounds;
    struct v3d_depth_offset depth_offset;
    struct v3d_stencil stencils[2]; /* front, back */
    struct v3d_blend blends[V3D_MOST_TARGETS];
    uint32_t blend_enables, blend_constant[4]; /* f32 */
    uint32_t write_masks, sample_mask, occlusion_address;
    float point_size, line_width;
    uint64_t varying_flags[VARYING_FLAG_KINDS];

    /* From the draw's own packets. */
    uint32_t input_vertices; /* of one primitive: 1, 2 or 3, and with adjacency 4 or 6 */
    uint32_t base_instance;
    uint32_t earlier_depth_writes; /* the functions under which earlier draws wrote depth, as one enum v3d_comparison */
};

/* Takes the latest packet in. False if it is not one that sets state. */
bool model_draw_set_state(struct model_draw *draw, const struct model_list *list);

/* Objects, at the latest packet, if a draw with this state lacks some or has some that is wrong. */
bool model_draw_check(const struct model_draw *draw, const struct model_list *list,
                      const struct model_frame_size *frame);

static inline bool model_draw_has(const struct model_draw *draw, enum v3d_packet_kind kind)
{
    return (draw->packets_seen >> kind) & 1;
}

#endif
