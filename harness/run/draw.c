#include "harness/run/draw.h"

#include "harness/run/bulk.h"

enum {
    CELL_VERTICES = 6,
    /* A guess at the overflow memory, which depends on how many tiles each primitive covers. */
    LEAST_OVERFLOW_BYTES = 2 << 20,
    OVERFLOW_BYTES_OF_A_VERTEX = 64,
    MOST_OVERFLOW_BYTES = 64 << 20,
};

struct corner {
    uint8_t right, bottom;
};

/* In Amber's order, which makes both shapes face backwards. */
static const struct corner rectangle_strip[] = { { 0, 1 }, { 0, 0 }, { 1, 1 }, { 1, 0 } };
static const struct corner cell_list[CELL_VERTICES] = { { 1, 1 }, { 0, 1 }, { 0, 0 }, { 1, 1 }, { 0, 0 }, { 1, 0 } };

void draw_set_clear_value(struct draw_clear_values *values, const struct test_clear *clear)
{
    if (clear->action == TEST_CLEAR_SET_COLOUR)
        memcpy(values->colour, clear->values, sizeof values->colour);
    else if (clear->action == TEST_CLEAR_SET_DEPTH)
        values->depth = clear->values[0];
    else
        values->stencil = (uint32_t)clear->values[0];
}

/* The GPU draws plain colour straight into the buffer's rows. Depth and samples need a tiled copy. */
static bool attach(struct binding_set *set, uint32_t index, bool loaded, struct runtime_surface *surface,
                   struct error *error)
{
    if (index == TEST_NO_BUFFER)
        return true;
    const struct runtime_image_shape *shape = &set->test->buffers.items[index].image;
    if (!shape->format->channels->depth && shape->samples == 1) {
        *surface = (struct runtime_surface){ .format = shape->format,
                                             .address = set->buffers[index].address,
                                             .tiling = V3D_MEMORY_RASTER,
                                             .stride = set->pipeline->drawing->width * shape->format->channels->bytes };
        return true;
    }
    struct binding_image *copy;
    if (!binding_copy_image(set, index, loaded, &copy, error))
        return false;
    copy->written = true;
    *surface = runtime_surface_of_image(&copy->image, copy->memory.address, 0, 0);
    return true;
}

/* `clear` is NULL for a frame that loads. */
static bool describe_frame(struct binding_set *set, const struct draw_clear_values *clear, struct runtime_frame *frame,
                           struct error *error)
{
    const struct test_drawing *drawing = set->pipeline->drawing;
    *frame =
        (struct runtime_frame){ .width = drawing->width,
                                .height = drawing->height,
                                .layers = 1,
                                .multisampled = set->test->kernels.items[set->pipeline->kernel].linkage->multisampled,
                                .clear_depth = clear,
                                .depth_value = clear ? clear->depth : 0,
                                .stencil_value = clear ? clear->stencil : 0 };
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++) {
        struct runtime_target *target = &frame->targets[i];
        if (!attach(set, drawing->targets[i].buffer, !clear, &target->surface, error) ||
            !attach(set, drawing->targets[i].resolve, false, &target->resolve, error))
            return false;
        target->clear = clear && target->surface.format;
        /* Amber passes floats whatever the format, so an integer target gets their bits. */
        if (clear)
            memcpy(target->colour, clear->colour, sizeof target->colour);
    }
    return attach(set, drawing->depth_buffer, !clear, &frame->depth, error);
}

bool draw_clear_job(struct binding_set *set, const struct draw_clear_values *values, struct runtime_job *job,
                    struct error *error)
{
    struct runtime_frame frame;
    return describe_frame(set, values, &frame, error) &&
           runtime_frame_job(set->pool, &frame, NULL, 0, job, NULL, error);
}

static uint64_t vertex_count(const struct test_draw *command)
{
    return command->shape == TEST_DRAW_ARRAY       ? command->count
           : command->shape == TEST_DRAW_RECTANGLE ? COUNT_OF(rectangle_strip)
                                                   : (uint64_t)CELL_VERTICES * command->columns * command->rows;
}

/* The clip coordinate of line `index` among those that cut a stretch of the frame into `cells`. */
static float grid_line(float start, float size, uint32_t frame_size, uint32_t cells, uint32_t index)
{
    const float first = start / (float)frame_size * 2 - 1, step = size / (float)frame_size * 2 / (float)cells;
    return first + step * (float)index;
}

static bool make_vertices(struct binding_set *set, const struct test_draw *command, struct runtime_draw *draw,
                          struct error *error)
{
    const struct test_drawing *drawing = set->pipeline->drawing;
    const bool grid = command->shape == TEST_DRAW_GRID;
    const uint32_t columns = grid ? command->columns : 1, rows = grid ? command->rows : 1;
    struct runtime_memory memory = { 0 };
    float position[2];
    if (!runtime_pool_take(set->pool, "vertices", RUNTIME_USE_READ_ONLY, vertex_count(command) * sizeof position,
                           &memory, error))
        return false;
    draw->count = (uint32_t)vertex_count(command);
    for (uint32_t i = 0; i < draw->count; i++) {
        const uint32_t cell = i / CELL_VERTICES;
        const struct corner corner = grid ? cell_list[i % CELL_VERTICES] : rectangle_strip[i];
        position[0] = grid_line(command->x, command->width, drawing->width, columns, cell % columns + corner.right);
        position[1] = grid_line(command->y, command->height, drawing->height, rows, cell / columns + corner.bottom);
        memcpy(memory.data + i * sizeof position, position, sizeof position);
        bulk_step(set->tap, i);
    }
    draw->attributes[0] = (struct runtime_attribute){ .format = runtime_format_of_vector(2, 4, RUNTIME_SFLOAT),
                                                      .address = memory.address,
                                                      .bytes = memory.bytes,
                                                      .stride = sizeof position };
    return true;
}

static void take_vertex_data(const struct binding_set *set, const struct test_draw *command, struct runtime_draw *draw)
{
    const struct test_drawing *drawing = set->pipeline->drawing;
    for (uint32_t location = 0; location < GRAPHICS_MAX_ATTRIBUTES; location++) {
        const struct test_attribute *given = &drawing->attributes[location];
        if (given->format)
            draw->attributes[location] =
                (struct runtime_attribute){ .format = given->format,
                                            .address = set->buffers[given->buffer].address + given->offset,
                                            .bytes = set->buffers[given->buffer].bytes - given->offset,
                                            .stride = given->stride,
                                            .per_instance = given->per_instance };
    }
    if (command->indexed) {
        draw->index_bytes = set->test->buffers.items[drawing->index_buffer].image.format->channels->bytes;
        draw->index_address = set->buffers[drawing->index_buffer].address;
    }
}

bool draw_job(struct binding_set *set, const struct test_draw *command, const struct graphics_pipeline *programs,
              struct runtime_job *job, uint32_t code[STAGE_COUNT], struct error *error)
{
    struct runtime_draw draw = { .pipeline = programs,
                                 .state = set->pipeline->drawing->state,
                                 .topology = command->topology,
                                 .count = command->count,
                                 .first = command->first,
                                 .instances = command->instances,
                                 .first_instance = command->first_instance };
    if (command->shape == TEST_DRAW_ARRAY)
        take_vertex_data(set, command, &draw);
    else if (!make_vertices(set, command, &draw, error))
        return false;
    struct runtime_frame frame;
    return binding_resolve(set, &draw.bindings, error) && describe_frame(set, NULL, &frame, error) &&
           runtime_frame_job(set->pool, &frame, &draw, 1, job, code, error);
}

uint64_t draw_bytes(const struct test_draw *command)
{
    const uint64_t most = MOST_OVERFLOW_BYTES / OVERFLOW_BYTES_OF_A_VERTEX, vertices = vertex_count(command);
    const uint64_t shaded =
        vertices < most && vertices * command->instances < most ? vertices * command->instances : most;
    return (command->shape == TEST_DRAW_ARRAY ? 0 : 2 * sizeof(float) * vertices) + LEAST_OVERFLOW_BYTES +
           OVERFLOW_BYTES_OF_A_VERTEX * shaded;
}
