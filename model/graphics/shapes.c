#include "model/graphics/shapes.h"

#include <math.h>

enum {
    GRID_UNITS = SHAPE_UNITS / 64, /* vertices snap to 1/64 pixel */
    FARTHEST = 1 << 27,            /* so that an edge's products fit 64 bits */
    COARSE_PIXELS = 64,
    MOST_POINT_SIZE = 512,
    MOST_LINE_WIDTH = 32,
};

/* One primitive on its way. */
struct making {
    const struct model_shaper *shaper;
    const struct model_screen_vertex *vertices;
    bool clips;
    struct model_shapes *shapes;
};

void model_shaper_set(struct model_shaper *shaper, const struct model_run *run, const struct model_draw *draw,
                      enum v3d_primitive_type type)
{
    shaper->version = run->version;
    shaper->other_guesses = run->other_guesses;
    shaper->draw = draw;
    shaper->type = type;
    model_clip_volume_set(&shaper->volume, run->version, draw, false);
    model_clip_volume_set(&shaper->point_volume, run->version, draw, true);
}

bool model_shaper_must_clip(const struct model_shaper *shaper, const struct model_screen_vertex vertices[3])
{
    const struct v3d_switches *on = &shaper->draw->switches;
    const bool as_points = shaper->type == V3D_TYPE_POINTS || (on->wireframe && on->point_fill);
    for (uint32_t i = 0; i <= shaper->type; i++)
        if (model_clip_outside(as_points ? &shaper->point_volume : &shaper->volume, vertices[i].clip))
            return true;
    return false;
}

/* A NaN becomes `least`. */
static double bounded(double value, double least, double most)
{
    if (value > most)
        return most;
    return value > least ? value : least;
}

static int32_t nearest(double value)
{
    return (int32_t)floor(bounded(value, -FARTHEST, FARTHEST) + 0.5);
}

/* From Xs or Ys, which need not be whole. */
static int32_t on_screen(const struct model_shaper *shaper, double from_centre, uint32_t fine, int32_t coarse)
{
    const double steps = from_centre * (64.0 / model_screen_units(shaper->version));
    return GRID_UNITS * nearest(bounded(steps, -FARTHEST / (2.0 * GRID_UNITS), FARTHEST / (2.0 * GRID_UNITS))) +
           (int32_t)fine + coarse * COARSE_PIXELS * SHAPE_UNITS;
}

static struct model_corner corner_at(const struct model_shaper *shaper, double xs, double ys, double depth)
{
    const struct v3d_viewport_offset *offset = &shaper->draw->viewport_offset;
    return (struct model_corner){ .x = on_screen(shaper, xs, offset->fine_x, offset->coarse_x),
                                  .y = on_screen(shaper, ys, offset->fine_y, offset->coarse_y),
                                  .values[CORNER_DEPTH] = depth };
}

static struct model_corner own_corner(const struct making *making, uint32_t source)
{
    const struct model_screen_vertex *vertex = &making->vertices[source];
    struct model_corner corner = corner_at(making->shaper, vertex->xs, vertex->ys, vertex->depth);
    corner.values[CORNER_WEIGHTS + source] = vertex->inverse_w;
    return corner;
}

static struct model_corner projected_corner(const struct model_shaper *shaper, const struct model_clip_vertex *vertex)
{
    const struct model_draw *draw = shaper->draw;
    const double *position = vertex->position, inverse_w = 1 / position[3];
    struct model_corner corner =
        corner_at(shaper, position[0] * draw->xy_scale[0] * inverse_w, position[1] * draw->xy_scale[1] * inverse_w,
                  position[2] * draw->z_scale * inverse_w + draw->z_offset);
    for (uint32_t i = 0; i < 3; i++)
        corner.values[CORNER_WEIGHTS + i] = vertex->weights[i] * inverse_w;
    return corner;
}

/* The corners that clipping leaves of `count` vertices from `first` on. */
static uint32_t find_corners(const struct making *making, uint32_t first, uint32_t count, struct model_corner *corners)
{
    if (!making->clips) {
        for (uint32_t i = 0; i < count; i++)
            corners[i] = own_corner(making, (first + i) % 3);
        return count;
    }
    struct model_clip_vertex vertices[CLIP_MOST_VERTICES];
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t source = (first + i) % 3;
        const float *clip = making->vertices[source].clip;
        if (!isfinite(clip[0]) || !isfinite(clip[1]) || !isfinite(clip[2]) || !isfinite(clip[3]))
            return 0;
        vertices[i] = (struct model_clip_vertex){ { clip[0], clip[1], clip[2], clip[3] }, .source = source };
        vertices[i].weights[source] = 1;
    }
    count = model_clip(count == 1 ? &making->shaper->point_volume : &making->shaper->volume, vertices, count);
    for (uint32_t i = 0; i < count; i++)
        corners[i] = vertices[i].source == CLIP_NEW_VERTEX ? projected_corner(making->shaper, &vertices[i])
                                                           : own_corner(making, vertices[i].source);
    return count;
}

/* Twice the signed area of a triangle. */
static int64_t area_of(const struct model_corner *a, const struct model_corner *b, const struct model_corner *c)
{
    return (int64_t)(b->x - a->x) * (c->y - a->y) - (int64_t)(b->y - a->y) * (c->x - a->x);
}

/* A sample on an edge belongs to the shape if the edge is a left or a top one; by the other guess, if it is not. */
static struct model_edge edge_between(const struct model_corner *from, const struct model_corner *to, int64_t sign,
                                      bool other_guesses)
{
    struct model_edge edge = { .across = sign * (from->y - to->y), .down = sign * (to->x - from->x) };
    const bool is_left_or_top = edge.across > 0 || (edge.across == 0 && edge.down > 0);
    edge.constant = -edge.across * from->x - edge.down * from->y - (is_left_or_top == other_guesses);
    return edge;
}

static uint32_t pixel_within(int32_t units, uint32_t least, uint32_t most)
{
    return min_u32(max_u32(units < 0 ? 0 : (uint32_t)units / SHAPE_UNITS, least), most);
}

/* Keeps the shape after the last, whose corners are written, if it can cover anything. */
static void close_shape(const struct making *making, uint32_t count)
{
    const struct v3d_window *window = &making->shaper->draw->window;
    struct model_shape *shape = &making->shapes->items[making->shapes->count];
    const struct model_corner *corners = shape->corners;
    const int64_t area = area_of(&corners[0], &corners[1], &corners[2]);
    int32_t left = INT32_MAX, top = INT32_MAX, right = INT32_MIN, bottom = INT32_MIN;
    shape->count = count;
    for (uint32_t i = 0; i < count; i++) {
        shape->edges[i] =
            edge_between(&corners[i], &corners[(i + 1) % count], area > 0 ? 1 : -1, making->shaper->other_guesses);
        left = corners[i].x < left ? corners[i].x : left;
        top = corners[i].y < top ? corners[i].y : top;
        right = corners[i].x > right ? corners[i].x : right;
        bottom = corners[i].y > bottom ? corners[i].y : bottom;
    }
    shape->box = (struct model_box){
        .left = pixel_within(left, window->left, window->left + window->width),
        .top = pixel_within(top, window->top, window->top + window->height),
        .right = pixel_within(right + SHAPE_UNITS - 1, window->left, window->left + window->width),
        .bottom = pixel_within(bottom + SHAPE_UNITS - 1, window->top, window->top + window->height),
    };
    making->shapes->count += area != 0 && shape->box.left < shape->box.right && shape->box.top < shape->box.bottom;
}

static void add_point(const struct making *making, uint32_t source)
{
    struct model_corner centre, *corners = making->shapes->items[making->shapes->count].corners;
    if (!find_corners(making, source, 1, &centre))
        return;
    const int32_t half = GRID_UNITS * nearest(32 * bounded(making->vertices[source].point_size, 0, MOST_POINT_SIZE));
    const double inverse_w = centre.values[CORNER_WEIGHTS + source];
    for (uint32_t i = 0; i < 4; i++) {
        const bool on_right = i == 1 || i == 2, below = i >= 2;
        corners[i] = centre;
        corners[i].x += on_right ? half : -half;
        corners[i].y += below ? half : -half;
        corners[i].values[CORNER_IMPLICIT] = on_right ? inverse_w : 0;
        corners[i].values[CORNER_IMPLICIT + 1] = below ? 0 : inverse_w;
    }
    close_shape(making, 4);
}

/* A diamond-exit line is taken as the parallelogram that is as thick as the width along its minor axis. That covers
 * the same pixels, but for at most one at each end. */
static void add_line(const struct making *making, uint32_t first)
{
    const struct model_draw *draw = making->shaper->draw;
    struct model_corner ends[2], *corners = making->shapes->items[making->shapes->count].corners;
    if (!find_corners(making, first, 2, ends))
        return;
    const double dx = ends[1].x - ends[0].x, dy = ends[1].y - ends[0].y, length = sqrt(dx * dx + dy * dy);
    const double half = bounded(draw->line_width, 0, MOST_LINE_WIDTH) * SHAPE_UNITS / 2;
    if (length == 0)
        return;
    int32_t aside_x = nearest(-dy / length * half), aside_y = nearest(dx / length * half);
    if (draw->switches.line_shape == V3D_LINE_DIAMOND_EXIT) {
        aside_x = fabs(dx) >= fabs(dy) ? 0 : nearest(half);
        aside_y = fabs(dx) >= fabs(dy) ? nearest(half) : 0;
    }
    for (uint32_t i = 0; i < 4; i++) {
        const int32_t side = i < 2 ? -1 : 1;
        corners[i] = ends[i == 1 || i == 2];
        corners[i].x += side * aside_x;
        corners[i].y += side * aside_y;
        corners[i].values[CORNER_IMPLICIT] = i < 2 ? -1 : 0;
    }
    close_shape(making, 4);
}

void model_shape_gradients(const struct model_corner corners[3], double across[CORNER_VALUES],
                           double down[CORNER_VALUES])
{
    const double area = (double)area_of(&corners[0], &corners[1], &corners[2]);
    const double x1 = corners[1].x - corners[0].x, y1 = corners[1].y - corners[0].y;
    const double x2 = corners[2].x - corners[0].x, y2 = corners[2].y - corners[0].y;
    for (uint32_t i = 0; i < CORNER_VALUES; i++) {
        const double first = corners[1].values[i] - corners[0].values[i];
        const double second = corners[2].values[i] - corners[0].values[i];
        across[i] = (first * y2 - second * y1) / area;
        down[i] = (second * x1 - first * x2) / area;
    }
}

static void measure_depth(const struct model_corner triangle[3], struct model_shapes *shapes)
{
    double across[CORNER_VALUES], down[CORNER_VALUES];
    model_shape_gradients(triangle, across, down);
    shapes->depth_slope = SHAPE_UNITS * fmax(fabs(across[CORNER_DEPTH]), fabs(down[CORNER_DEPTH]));
    for (uint32_t i = 0; i < 3; i++)
        shapes->most_depth = fmax(shapes->most_depth, fabs(triangle[i].values[CORNER_DEPTH]));
}

static void add_triangle(const struct making *making)
{
    const struct v3d_switches *on = &making->shaper->draw->switches;
    struct model_shapes *shapes = making->shapes;
    struct model_corner corners[CLIP_MOST_VERTICES];
    const uint32_t count = find_corners(making, 0, 3, corners);
    int64_t area = 0, largest = 0;
    for (uint32_t i = 2; i < count; i++)
        area += area_of(&corners[0], &corners[i - 1], &corners[i]);
    shapes->is_reverse = (area < 0) != (on->clockwise != 0);
    if (area == 0 || !(shapes->is_reverse ? on->draw_reverse : on->draw_forward))
        return;
    for (uint32_t i = 2; i < count; i++) {
        const struct model_corner triangle[3] = { corners[0], corners[i - 1], corners[i] };
        const int64_t part = area_of(&triangle[0], &triangle[1], &triangle[2]) * (area < 0 ? -1 : 1);
        if (part > largest && on->depth_offset) {
            largest = part;
            measure_depth(triangle, shapes);
        }
        if (part > 0 && !on->wireframe) { /* snapping can turn a sliver over */
            memcpy(shapes->items[shapes->count].corners, triangle, sizeof triangle);
            close_shape(making, 3);
        }
    }
    for (uint32_t i = 0; i < 3 && on->wireframe; i++)
        (on->point_fill ? add_point : add_line)(making, i);
}

void model_shapes_make(const struct model_shaper *shaper, const struct model_screen_vertex vertices[3], bool clips,
                       struct model_shapes *shapes)
{
    const struct making making = { .shaper = shaper, .vertices = vertices, .clips = clips, .shapes = shapes };
    const struct v3d_switches *on = &shaper->draw->switches;
    shapes->count = 0;
    shapes->is_reverse = false;
    shapes->depth_slope = shapes->most_depth = 0;
    if (shaper->type == V3D_TYPE_TRIANGLES)
        add_triangle(&making);
    else if (on->draw_forward || on->draw_reverse)
        (shaper->type == V3D_TYPE_POINTS ? add_point : add_line)(&making, 0);
}

struct model_box model_shape_span(const struct model_shape *shape, struct model_box rows)
{
    int64_t left = rows.left, right = rows.right;
    for (uint32_t i = 0; i < shape->count; i++) {
        const struct model_edge *edge = &shape->edges[i];
        const int64_t step = SHAPE_UNITS * edge->across; /* from one column to the next */
        const int64_t at_zero = SHAPE_UNITS * edge->down * (edge->down > 0 ? rows.bottom : rows.top) + edge->constant;
        if (step > 0 && at_zero + step * left < 0)
            left = -at_zero / step;
        else if (step < 0 && at_zero + step * right < 0)
            right = at_zero / -step + 1;
        else if (step == 0 && at_zero < 0)
            right = 0;
        if (left >= right)
            return (struct model_box){ 0, rows.top, 0, rows.bottom };
    }
    return (struct model_box){ (uint32_t)left, rows.top, (uint32_t)right, rows.bottom };
}
