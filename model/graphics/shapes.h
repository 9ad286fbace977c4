/* From a primitive to the convex shapes that cover its samples (docs/hardware/control-lists.md, section 8). The binner
 * and the rasteriser both use this, and so agree on the tiles.
 *
 * A triangle gives itself, or the fan that clipping leaves; a point gives a square, and a line a parallelogram; a
 * wireframe gives three of those. Every corner has six values, and each is linear on the screen across its shape. */
#ifndef MODEL_GRAPHICS_SHAPES_H
#define MODEL_GRAPHICS_SHAPES_H

#include "model/graphics/clip.h"

enum {
    SHAPE_UNITS = 256, /* to a pixel */
    MOST_SHAPES = CLIP_MOST_VERTICES - 2,
};

enum model_corner_value {
    CORNER_DEPTH,
    CORNER_WEIGHTS,                       /* three: each vertex's share in the corner, divided by the corner's w */
    CORNER_IMPLICIT = CORNER_WEIGHTS + 3, /* two: the V of a point's or a line's own varyings */
    CORNER_VALUES = CORNER_IMPLICIT + 2,
};

/* What the shaders say of a vertex. The binner needs neither `depth` nor `inverse_w`. */
struct model_screen_vertex {
    int32_t xs, ys;
    float depth, inverse_w, point_size;
    float clip[4];
};

struct model_corner {
    int32_t x, y; /* in SHAPE_UNITS, from the frame's corner */
    double values[CORNER_VALUES];
};

/* A point lies inside if x * `across` + y * `down` + `constant` is not negative for any edge. */
struct model_edge {
    int64_t across, down, constant;
};

/* Pixels, from the first to just before the second. */
struct model_box {
    uint32_t left, top, right, bottom;
};

struct model_shape {
    uint32_t count; /* of corners and edges: 3 or 4 */
    struct model_corner corners[4];
    struct model_edge edges[4];
    struct model_box box; /* inside the clip window, and not empty */
};

struct model_shapes {
    uint32_t count;
    struct model_shape items[MOST_SHAPES];
    bool is_reverse;
    double depth_slope, most_depth; /* of a triangle, for the depth offset */
};

/* What holds for all primitives of a draw. */
struct model_shaper {
    enum qpu_version version;
    bool other_guesses;
    const struct model_draw *draw;
    enum v3d_primitive_type type;
    struct model_clip_volume volume, point_volume;
};

void model_shaper_set(struct model_shaper *shaper, const struct model_run *run, const struct model_draw *draw,
                      enum v3d_primitive_type type);

/* Whether clipping would change the primitive. */
bool model_shaper_must_clip(const struct model_shaper *shaper, const struct model_screen_vertex vertices[3]);

/* There are no shapes if the primitive is culled, clipped away or outside the window. `clip` is read only if `clips`.
 */
void model_shapes_make(const struct model_shaper *shaper, const struct model_screen_vertex vertices[3], bool clips,
                       struct model_shapes *shapes);

/* Narrows `rows` to the columns in which the shape may cover something; both are 0 if there are none. So a long, thin
 * triangle costs its length, and not the area of its box. */
struct model_box model_shape_span(const struct model_shape *shape, struct model_box rows);

/* How a value changes with each of SHAPE_UNITS, from that of corner 0. */
void model_shape_gradients(const struct model_corner corners[3], double across[CORNER_VALUES],
                           double down[CORNER_VALUES]);

#endif
