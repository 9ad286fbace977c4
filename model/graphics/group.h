/* A group: some primitives of one draw, whose vertices are shaded together. Both jobs work group by group:
 *
 *     model_group_open
 *     model_group_add          while there is room; a vertex that is in the group already is not shaded again
 *     model_group_shade        until it returns true: the vertex shader, and then any geometry shader
 *     model_group_primitive    for each thing that came out
 *
 * The group is the model's VPM. Each lane's rows lie together, as a column, and each word has a mark for the rules
 * G8 to G10. */
#ifndef MODEL_GRAPHICS_GROUP_H
#define MODEL_GRAPHICS_GROUP_H

#include "model/graphics/assembly.h"
#include "model/graphics/shaders.h"

enum {
    GROUP_MOST_VERTICES = 768,
    GROUP_MOST_INPUTS = 768,
    GROUP_TABLE_PLACES = 2048,
    GRAPHICS_MOST_THREADS = THREAD_SLOTS * MODEL_MAX_QPUS,
};

enum model_mark {
    MARK_EMPTY,
    MARK_SUPPLIED, /* an input */
    MARK_STORED,
    MARK_UNDEFINED, /* stored, but not a defined value */
};

struct model_columns {
    uint32_t *words;
    uint8_t *marks;
    uint32_t stride; /* the words of one column */
    uint32_t rows;   /* those that are the output segment */
    uint32_t first_input, inputs;
    uint32_t room, count, started; /* columns */
};

/* The context of a thread that shades vertices, or runs the geometry shader. */
struct model_vertex_batch {
    struct model_group *group;
    struct model_columns *columns;
    uint32_t first_column;
    bool store_unwaited;
};

struct model_group {
    const struct model_draw *draw;
    const struct model_shaders *shaders;
    struct model_columns vertices, outputs; /* the second has a column for each input, if there is a geometry shader */

    struct {
        uint32_t id, instance;
    } keys[GROUP_MOST_VERTICES];
    uint16_t table[GROUP_TABLE_PLACES]; /* by a key's hash: the column that it probably has */
    struct model_input inputs[GROUP_MOST_INPUTS];
    uint16_t input_columns[GROUP_MOST_INPUTS][GRAPHICS_MOST_INPUT_VERTICES];
    struct model_vertex_batch batches[GRAPHICS_MOST_THREADS];
};

/* A point, line or triangle, as the shaders left it. */
struct model_primitive {
    const uint32_t *rows[3]; /* of each vertex; those that a point or line lacks repeat the first */
    uint32_t provoking;      /* which of them */
    uint32_t layer;
    bool is_undefined; /* in some position */
};

struct model_group *model_group_create(struct model_run *run);

/* Empties the group. Both arguments must outlast its use. */
void model_group_open(struct model_group *group, const struct model_draw *draw, const struct model_shaders *shaders);

bool model_group_has_room(const struct model_group *group);
void model_group_add(struct model_group *group, const struct model_input *input);

/* Starts what threads it can, and returns whether all have ended. No other threads may be running. */
bool model_group_shade(struct model_run *run, struct model_group *group, uint64_t now);

/* An input's primitives are numbered by the vertex that ends each. This gives how many such numbers it has. */
uint32_t model_group_ends(const struct model_group *group, uint32_t input);

/* False if no primitive ends at that vertex. */
bool model_group_primitive(const struct model_group *group, uint32_t input, uint32_t end,
                           struct model_primitive *primitive);

/* Row 0 of a geometry shader's output, and the header of each vertex (docs/hardware/shader-stages.md, section 4). */
struct model_output_header {
    uint32_t vertices, rows;
};

struct model_vertex_header {
    bool starts_strip;
    uint32_t rows, layer;
};

static inline struct model_output_header model_output_header(uint32_t word)
{
    return (struct model_output_header){ .vertices = word >> 16, .rows = word & 0xffff };
}

static inline struct model_vertex_header model_vertex_header(uint32_t word)
{
    return (struct model_vertex_header){ .starts_strip = word & 1,
                                         .rows = (word >> 8) & 0xff,
                                         .layer = (word >> 16) & 0xff };
}

#endif
