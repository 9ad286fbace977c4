#include "model/graphics/clip.h"

#include <float.h>
#include <math.h>

#define GUARD_BAND_PIXELS 8192.0
#define LEAST_W 1e-30

/* Keeps `sign` * coordinate <= `limit` * w. */
static void add_plane(struct model_clip_volume *volume, uint32_t axis, double sign, double limit)
{
    double *plane = volume->planes[volume->count++];
    plane[axis] = -sign;
    plane[3] = limit;
}

/* 4.2 has planes for the depth value, which are rounded sums of the scale and the offset. So they are widened by that
 * rounding, or a vertex with z = w could be lost. */
static void add_depth_planes(struct model_clip_volume *volume, const struct model_draw *draw)
{
    const double scale = draw->z_scale, offset = draw->z_offset;
    const double slack = (fabs(scale) + fabs(offset)) * FLT_EPSILON;
    add_plane(volume, 2, -scale, offset - draw->z_planes.least + (draw->z_planes.least == draw->z_offset ? 0 : slack));
    add_plane(volume, 2, scale, draw->z_planes.most - offset + (draw->z_planes.most == draw->z_offset ? 0 : slack));
}

void model_clip_volume_set(struct model_clip_volume *volume, enum qpu_version version, const struct model_draw *draw,
                           bool for_points)
{
    *volume = (struct model_clip_volume){ .count = 1, .planes = { { 0, 0, 0, 1, -LEAST_W } } };
    for (uint32_t axis = 0; axis < 2; axis++) {
        const double half_side = fabs((double)draw->xy_scale[axis]) / model_screen_units(version);
        const double limit = for_points ? 1 : GUARD_BAND_PIXELS / (half_side > 1 ? half_side : 1);
        add_plane(volume, axis, -1, limit);
        add_plane(volume, axis, 1, limit);
    }
    if (version == QPU_V42) {
        add_depth_planes(volume, draw);
    } else if (draw->switches.z_clipping != V3D_Z_CLIP_NONE) {
        add_plane(volume, 2, -1, draw->switches.z_clipping == V3D_Z_CLIP_FROM_MINUS_W);
        add_plane(volume, 2, 1, 1);
    }
}

static double distance(const double plane[5], const double position[4])
{
    return plane[0] * position[0] + plane[1] * position[1] + plane[2] * position[2] + plane[3] * position[3] + plane[4];
}

uint32_t model_clip_outside(const struct model_clip_volume *volume, const float position[4])
{
    const double wide[4] = { position[0], position[1], position[2], position[3] };
    uint32_t outside = 0;
    for (uint32_t i = 0; i < volume->count; i++)
        outside |= distance(volume->planes[i], wide) >= 0 ? 0 : 1u << i;
    return outside;
}

/* Always from the inner end, so that two triangles that share the edge get the same point. */
static struct model_clip_vertex crossing(const double plane[5], const struct model_clip_vertex *inner,
                                         const struct model_clip_vertex *outer)
{
    const double near = distance(plane, inner->position), part = near / (near - distance(plane, outer->position));
    struct model_clip_vertex vertex = { .source = CLIP_NEW_VERTEX };
    for (uint32_t i = 0; i < 4; i++)
        vertex.position[i] = inner->position[i] + part * (outer->position[i] - inner->position[i]);
    for (uint32_t i = 0; i < 3; i++)
        vertex.weights[i] = inner->weights[i] + part * (outer->weights[i] - inner->weights[i]);
    return vertex;
}

static bool is_inside(const double plane[5], const struct model_clip_vertex *vertex)
{
    return distance(plane, vertex->position) >= 0;
}

/* Sutherland and Hodgman's method. */
static uint32_t cut_polygon(const double plane[5], struct model_clip_vertex *vertices, uint32_t count)
{
    struct model_clip_vertex kept[CLIP_MOST_VERTICES];
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct model_clip_vertex *from = &vertices[i], *to = &vertices[(i + 1) % count];
        const bool from_inside = is_inside(plane, from);
        if (from_inside && kept_count < CLIP_MOST_VERTICES)
            kept[kept_count++] = *from;
        if (from_inside != is_inside(plane, to) && kept_count < CLIP_MOST_VERTICES)
            kept[kept_count++] = from_inside ? crossing(plane, from, to) : crossing(plane, to, from);
    }
    memcpy(vertices, kept, kept_count * sizeof *kept);
    return kept_count >= 3 ? kept_count : 0;
}

static uint32_t cut_line(const double plane[5], struct model_clip_vertex *ends)
{
    const bool first_inside = is_inside(plane, &ends[0]);
    if (first_inside == is_inside(plane, &ends[1]))
        return first_inside ? 2 : 0;
    ends[first_inside] = crossing(plane, &ends[!first_inside], &ends[first_inside]);
    return 2;
}

uint32_t model_clip(const struct model_clip_volume *volume, struct model_clip_vertex vertices[CLIP_MOST_VERTICES],
                    uint32_t count)
{
    for (uint32_t i = 0; i < volume->count && count; i++) {
        if (count == 1)
            count = is_inside(volume->planes[i], vertices);
        else if (count == 2)
            count = cut_line(volume->planes[i], vertices);
        else
            count = cut_polygon(volume->planes[i], vertices, count);
    }
    return count;
}
