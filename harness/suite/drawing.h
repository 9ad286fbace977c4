/* The parts of a test (test.h) that only graphics has. Buffers and modules are named by their index in the test. */
#ifndef HARNESS_SUITE_DRAWING_H
#define HARNESS_SUITE_DRAWING_H

#include "runtime/graphics.h"

#define TEST_NO_BUFFER UINT32_MAX
#define TEST_NO_MODULE UINT32_MAX

typedef LIST_OF(struct specialization) test_specialization_list;

enum test_stage {
    TEST_VERTEX,
    TEST_GEOMETRY,
    TEST_FRAGMENT,
    TEST_STAGES,
};

struct test_shader {
    uint32_t module;   /* or TEST_NO_MODULE */
    const char *entry; /* empty for the default */
    test_specialization_list specializations;
};

/* Shaders that are compiled together, with the state that their code depends on: see `struct graphics_source`. */
struct test_linkage {
    struct test_shader shaders[TEST_STAGES];
    enum graphics_primitive primitive;
    uint32_t bgra_attributes;
    enum graphics_target targets[GRAPHICS_MAX_TARGETS];
    bool multisampled, unlinked;
};

/* Both may be TEST_NO_BUFFER. The frame's pixels are the first of each buffer, whichever level they stand for. */
struct test_target {
    uint32_t buffer, resolve;
};

struct test_attribute {
    const struct runtime_format *format; /* NULL if the location has none */
    uint32_t buffer, offset, stride;
    bool per_instance;
};

/* What a graphics pipeline has beyond a compute one. */
struct test_drawing {
    uint32_t width, height;
    struct test_target targets[GRAPHICS_MAX_TARGETS];
    uint32_t depth_buffer, index_buffer; /* or TEST_NO_BUFFER */
    struct test_attribute attributes[GRAPHICS_MAX_ATTRIBUTES];
    struct runtime_draw_state state;
};

/* Suites store the numbers of the two enumerations below. */
enum test_draw_shape {
    TEST_DRAW_ARRAY,     /* the pipeline's vertex data */
    TEST_DRAW_RECTANGLE, /* this and the next bring their own, at location 0 */
    TEST_DRAW_GRID,
    TEST_DRAW_SHAPES,
};

struct test_draw {
    uint32_t pipeline;
    bool timed;
    enum test_draw_shape shape;
    enum v3d_primitive_mode topology;
    bool indexed;
    uint32_t first, count, first_instance, instances;
    float x, y, width, height; /* of a rectangle or a grid, in pixels */
    uint32_t columns, rows;
};

/* Each pipeline remembers what it is to clear to. */
enum test_clear_action {
    TEST_CLEAR_NOW,
    TEST_CLEAR_SET_COLOUR,
    TEST_CLEAR_SET_DEPTH,
    TEST_CLEAR_SET_STENCIL,
    TEST_CLEAR_ACTIONS,
};

struct test_clear {
    uint32_t pipeline;
    enum test_clear_action action;
    float values[RUNTIME_CHANNELS]; /* depth or stencil is the first */
};

/* Every pixel of a rectangle has one colour, as `texel_value` gives it. Channels that the format lacks pass. */
struct test_pixels {
    uint32_t buffer;
    uint32_t x, y, width, height;
    uint32_t channels; /* 3 or 4 */
    float wanted[RUNTIME_CHANNELS];
    float tolerance[RUNTIME_CHANNELS];
    uint32_t relative; /* a bit for each channel whose tolerance is a share of the value that is found */
};

#endif
