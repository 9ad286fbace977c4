/* What the files of the AmberScript parser share. Each `amber_read_` function starts behind its keyword. */
#ifndef HOST_TOOLS_FORMATS_AMBER_PARSER_H
#define HOST_TOOLS_FORMATS_AMBER_PARSER_H

#include "host_tools/formats/amber/amber.h"
#include "host_tools/formats/scanner.h"
#include "host_tools/support/files.h"

enum {
    AMBER_MAX_NAMES = 1000,   /* of one kind; also the bindings, and the constants, of one pipeline */
    AMBER_MAX_SCALARS = 4096, /* of one struct */
    AMBER_MAX_WARNINGS = 50,
};

/* The names of one kind of thing. A name's place in the list is the index of its thing. */
struct amber_names {
    const char *kind;
    string_list list;
};

enum amber_standard {
    STD430,
    STD140,
    STANDARD_COUNT,
};

/* A type as it lies in memory. The layout's stride is that of an array of them. */
struct amber_shape {
    struct scalar_layout layout;
    uint32_t size;
    uint32_t alignment; /* 0 if the type cannot be laid out by this standard */
};

struct amber_struct {
    struct amber_shape shapes[STANDARD_COUNT];
};

struct amber_pipeline {
    struct test_pipeline bound;
    uint32_t line, inherited_bindings;
    struct test_shader compute; /* its `entry` is NULL until a shader is attached */

    bool graphics; /* then `shaders` count, and `compute` does not */
    struct test_shader shaders[TEST_STAGES];
    struct test_drawing drawing;
    uint32_t target_levels[GRAPHICS_MAX_TARGETS];
    uint32_t resolve_count;
    uint32_t first_location; /* of the first VERTEX_DATA */
    bool has_vertex_data, has_viewport, multisampled;
};

struct amber_virtual_file {
    const char *text;
    uint32_t first_line;
};

struct amber_parser {
    struct scanner scanner;
    struct arena *arena;
    struct test *test;
    shader_source_list *sources;
    bool reads_files;

    struct amber_names shader_names, buffer_names, sampler_names, pipeline_names, struct_names, file_names;
    LIST_OF(struct amber_pipeline) pipelines;
    LIST_OF(struct amber_struct) structs;
    LIST_OF(struct amber_virtual_file) files;
    index_list shader_stages;            /* an enum kernel_stage for each shader; STAGE_COUNT for `multi` */
    bool is_attachment[AMBER_MAX_NAMES]; /* by buffer */
    bool computes_in_halves;             /* has asked for shaderFloat16 */
    bool has_cut_a_half;                 /* and has warned of it */
    uint32_t memory_bytes;
    uint32_t warned_line;
};

/* amber.c: inside a REPEAT, only commands may stand. */
MUST_USE bool amber_read_statement(struct amber_parser *parser, bool repeated);

/* parser.c */

/* At most one warning is kept for each line. */
void amber_warn(struct amber_parser *parser, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails with ERROR_UNSUPPORTED: "`what` needs `need`". */
bool amber_lacking(struct amber_parser *parser, struct word what, const char *need);

/* The name's index, or the number of names. */
uint32_t amber_find_name(const struct amber_names *names, struct word name);
MUST_USE bool amber_read_new_name(struct amber_parser *parser, struct amber_names *names, const char **name);
MUST_USE bool amber_read_known_name(struct amber_parser *parser, const struct amber_names *names, uint32_t *index);

/* Moves to the first word of the block's next line. Gives false if that is END, which it takes, and also, with `failed`
 * set, at the end of the file. `opening` stands at the block's first line. */
bool amber_block_goes_on(struct amber_parser *parser, const struct scanner *opening, const char *block, bool *failed);

/* One of `choices`, which end with NULL. */
MUST_USE bool amber_read_choice(struct amber_parser *parser, const char *const *choices, uint32_t *index);

/* `on` or `off`; a whole number of at least 1; any finite number. */
MUST_USE bool amber_read_switch(struct amber_parser *parser, bool *on);
MUST_USE bool amber_read_count(struct amber_parser *parser, uint32_t *count);
MUST_USE bool amber_read_real(struct amber_parser *parser, float *real);

/* Reads a path and then that file, which lies relative to the script. */
MUST_USE bool amber_read_named_file(struct amber_parser *parser, const char **path, struct file_contents *contents);

/* requirements.c */
MUST_USE bool amber_read_device_feature(struct amber_parser *parser);
MUST_USE bool amber_read_device_property(struct amber_parser *parser);
MUST_USE bool amber_read_device_extension(struct amber_parser *parser);
MUST_USE bool amber_read_instance_extension(struct amber_parser *parser);
MUST_USE bool amber_read_set(struct amber_parser *parser);

/* shaders.c */
MUST_USE bool amber_read_shader(struct amber_parser *parser);
MUST_USE bool amber_read_virtual_file(struct amber_parser *parser);

/* The word for a type of shader, as `shader_stages` has it. */
MUST_USE bool amber_read_stage(struct amber_parser *parser, enum kernel_stage *stage);

/* types.c */
MUST_USE bool amber_read_struct(struct amber_parser *parser);

/* Reads a type and any STD140 or STD430, and gives its index among the test's layouts. Equal layouts have one index.
 * `format` is NULL unless the type is also a format. */
MUST_USE bool amber_read_buffer_type(struct amber_parser *parser, uint32_t *layout,
                                     const struct runtime_format **format);

/* numbers.c */

struct amber_number {
    struct word word;
    bool is_float, hexadecimal, negative;
    uint64_t integer; /* in two's complement */
    double real;      /* the value of an integer too */
};

MUST_USE bool amber_parse_number(struct amber_parser *parser, struct word word, struct amber_number *number);

/* An integer serves for a float, but not the reverse. */
MUST_USE bool amber_number_bits(struct amber_parser *parser, const struct amber_number *number, struct scalar scalar,
                                uint64_t *bits);

/* The bits that a buffer gets for a number whose nearest scalar has `bits`. They differ only for halves, in a
 * script that has asked for shaderFloat16. */
uint64_t amber_stored_bits(struct amber_parser *parser, struct scalar scalar, double number, uint64_t bits);

/* Scalars in a layout, one after the other. */
struct amber_values {
    const struct scalar_layout *layout;
    bool fills_buffer;      /* else they are expected */
    LIST_OF(uint8_t) bytes; /* whole elements */
    uint32_t count;
};

MUST_USE bool amber_add_value(struct amber_parser *parser, struct amber_values *values, struct word word);

/* buffers.c */
MUST_USE bool amber_read_buffer(struct amber_parser *parser);

/* Reads any initialiser of a buffer whose memory is counted already, and gives the test the buffer. */
MUST_USE bool amber_add_sized_buffer(struct amber_parser *parser, const struct test_buffer *buffer);

/* images.c */
MUST_USE bool amber_read_image(struct amber_parser *parser);
MUST_USE bool amber_read_image_option(struct amber_parser *parser, struct word keyword, struct test_buffer *buffer);
MUST_USE bool amber_read_sampler(struct amber_parser *parser);
MUST_USE bool amber_read_comparison(struct amber_parser *parser, enum v3d_comparison *comparison);

/* Fails with ERROR_GPU_LIMIT on what looks like one of Vulkan's other formats. */
MUST_USE bool amber_format_of_word(struct amber_parser *parser, struct word word, const struct runtime_format **format);

/* Checks the buffer's `image`, and makes the buffer just large enough for it. */
MUST_USE bool amber_size_image(struct amber_parser *parser, struct test_buffer *buffer);

/* pipelines.c */
MUST_USE bool amber_read_pipeline(struct amber_parser *parser);
MUST_USE bool amber_read_derived_pipeline(struct amber_parser *parser);

/* bindings.c */
MUST_USE bool amber_read_bind(struct amber_parser *parser, struct amber_pipeline *pipeline);

/* Any BASE_MIP_LEVEL; else 0. */
MUST_USE bool amber_read_base_level(struct amber_parser *parser, uint32_t buffer, uint32_t *level);

/* graphics.c */
void amber_start_graphics(struct amber_pipeline *pipeline);
MUST_USE bool amber_read_graphics_line(struct amber_parser *parser, struct word keyword,
                                       struct amber_pipeline *pipeline);

/* The rest of a BIND whose `use` is color, depth_stencil or resolve. */
MUST_USE bool amber_read_attachment(struct amber_parser *parser, struct amber_pipeline *pipeline, struct word use,
                                    uint32_t buffer);

/* At the pipeline's END, when its frame's size is known: gives the attachments theirs. */
MUST_USE bool amber_close_graphics(struct amber_parser *parser, struct amber_pipeline *pipeline);

/* A pipeline with no colour attachment draws into the buffer `framebuffer`, which is made if need be. */
MUST_USE bool amber_add_default_attachment(struct amber_parser *parser, struct amber_pipeline *pipeline);

/* draw_state.c */
struct runtime_draw_state amber_default_draw_state(void);
MUST_USE bool amber_read_viewport(struct amber_parser *parser, struct amber_pipeline *pipeline);
MUST_USE bool amber_read_polygon_mode(struct amber_parser *parser, struct amber_pipeline *pipeline);
MUST_USE bool amber_read_depth(struct amber_parser *parser, struct amber_pipeline *pipeline);
MUST_USE bool amber_read_stencil(struct amber_parser *parser, struct amber_pipeline *pipeline);
MUST_USE bool amber_read_blend(struct amber_parser *parser, struct amber_pipeline *pipeline);

/* kernels.c: gives the test its pipelines, and a kernel for each distinct use of shaders. */
MUST_USE bool amber_finish_pipelines(struct amber_parser *parser);

/* commands.c */
MUST_USE bool amber_add_command(struct amber_parser *parser, const struct test_command *command);
MUST_USE bool amber_read_tolerance(struct amber_parser *parser, double *absolute, double *relative);
MUST_USE bool amber_read_run(struct amber_parser *parser);
MUST_USE bool amber_read_expect(struct amber_parser *parser);
MUST_USE bool amber_read_address(struct amber_parser *parser);
MUST_USE bool amber_read_copy(struct amber_parser *parser);
MUST_USE bool amber_read_repeat(struct amber_parser *parser);

/* draws.c */
MUST_USE bool amber_read_draw(struct amber_parser *parser, struct test_draw *draw);
MUST_USE bool amber_read_expected_pixels(struct amber_parser *parser, struct test_pixels *pixels);
MUST_USE bool amber_read_clear(struct amber_parser *parser);
MUST_USE bool amber_read_clear_colour(struct amber_parser *parser);
MUST_USE bool amber_read_clear_depth(struct amber_parser *parser);
MUST_USE bool amber_read_clear_stencil(struct amber_parser *parser);

#endif
