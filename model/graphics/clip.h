/* Clipping, in clip coordinates (docs/hardware/control-lists.md, section 8).
 *
 * Depth is clipped at its planes, but x and y only at a guard band far outside the viewport; the clip window does the
 * rest. A new vertex is a blend of the primitive's own, and carries the weights so that varyings can follow. */
#ifndef MODEL_GRAPHICS_CLIP_H
#define MODEL_GRAPHICS_CLIP_H

#include "model/graphics/draw.h"

enum {
    CLIP_MOST_PLANES = 7,
    CLIP_MOST_VERTICES = 3 + CLIP_MOST_PLANES,
    CLIP_NEW_VERTEX = 3,
};

/* A point (x, y, z, w) is kept if its dot product with the first four numbers, plus the fifth, is not negative. */
struct model_clip_volume {
    uint32_t count;
    double planes[CLIP_MOST_PLANES][5];
};

struct model_clip_vertex {
    double position[4], weights[3];
    uint32_t source; /* which of the primitive's own it is, or CLIP_NEW_VERTEX */
};

/* Xs and Ys count this many to a pixel. */
static inline uint32_t model_screen_units(enum qpu_version version)
{
    return version == QPU_V42 ? 256 : 64;
}

/* Points are dropped at the viewport's edge, and so have no guard band. */
void model_clip_volume_set(struct model_clip_volume *volume, enum qpu_version version, const struct model_draw *draw,
                           bool for_points);

/* A bit for each plane that the position is outside of. A NaN is outside them all. */
uint32_t model_clip_outside(const struct model_clip_volume *volume, const float position[4]);

/* Clips a point, a line or a triangle in place, and gives how many vertices are left: none, or enough. */
uint32_t model_clip(const struct model_clip_volume *volume, struct model_clip_vertex vertices[CLIP_MOST_VERTICES],
                    uint32_t count);

#endif
