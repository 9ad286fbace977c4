/* What the files of the AmberScript parser share. Each `read_` function starts behind its keyword. */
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
struct names {
    const char *kind;
    string_list list;
};

enum standard {
    STD430,
    STD140,
    STANDARD_COUNT,
};

/* A type as it lies in memory. The layout's stride is that of an array of them. */
struct shape {
    struct scalar_layout layout;
    uint32_t size;
    uint32_t alignment; /* 0 if the type cannot be laid out by this standard */
};

struct amber_struct {
    struct shape shapes[STANDARD_COUNT];
};

struct amber_pipeline {
    struct test_pipeline bound;
    struct test_kernel attached; /* its `entry` is NULL until a shader is attached */
    uint32_t inherited_bindings;
};

struct virtual_file {
    const char *text;
    uint32_t first_line;
};

struct parser {
    struct scanner scanner;
    struct arena *arena;
    struct test *test;
    shader_source_list *sources;
    bool reads_files;

    struct names shader_names, buffer_names, pipeline_names, struct_names, file_names;
    LIST_OF(struct amber_pipeline) pipelines;
    LIST_OF(struct amber_struct) structs;
    LIST_OF(struct virtual_file) files;
    uint32_t memory_bytes;
    uint32_t warned_line;
};

/* parser.c */

/* At most one warning is kept for each line. */
void warn(struct parser *parser, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails with ERROR_UNSUPPORTED: "`what` needs `need`". */
bool lacking(struct parser *parser, struct word what, const char *need);

/* The name's index, or the number of names. */
uint32_t find_name(const struct names *names, struct word name);
MUST_USE bool read_new_name(struct parser *parser, struct names *names, const char **name);
MUST_USE bool read_known_name(struct parser *parser, const struct names *names, uint32_t *index);

/* Moves to the first word of the block's next line. Gives false if that is END, which it takes, and also, with `failed`
 * set, at the end of the file. `opening` stands at the block's first line. */
bool block_goes_on(struct parser *parser, const struct scanner *opening, const char *block, bool *failed);

/* Reads a path and then that file, which lies relative to the script. */
MUST_USE bool read_named_file(struct parser *parser, const char **path, struct file_contents *contents);

/* requirements.c */
MUST_USE bool read_device_feature(struct parser *parser);
MUST_USE bool read_device_property(struct parser *parser);
MUST_USE bool read_device_extension(struct parser *parser);
MUST_USE bool read_instance_extension(struct parser *parser);
MUST_USE bool read_set(struct parser *parser);

/* shaders.c */
MUST_USE bool read_shader(struct parser *parser);
MUST_USE bool read_virtual_file(struct parser *parser);

/* types.c */
MUST_USE bool read_struct(struct parser *parser);

/* Reads a type and any STD140 or STD430, and gives its index among the test's layouts. Equal layouts have one index. */
MUST_USE bool read_buffer_type(struct parser *parser, uint32_t *layout);

/* numbers.c */

struct number {
    struct word word;
    bool is_float, hexadecimal, negative;
    uint64_t integer; /* in two's complement */
    double real;      /* the value of an integer too */
};

MUST_USE bool parse_number(struct parser *parser, struct word word, struct number *number);

/* An integer serves for a float, but not the reverse. */
MUST_USE bool number_bits(struct parser *parser, const struct number *number, struct scalar scalar, uint64_t *bits);

/* Scalars in a layout, one after the other. */
struct values {
    const struct scalar_layout *layout;
    LIST_OF(uint8_t) bytes; /* whole elements */
    uint32_t count;
};

MUST_USE bool add_value(struct parser *parser, struct values *values, struct word word);

/* buffers.c */
MUST_USE bool read_buffer(struct parser *parser);

/* pipelines.c */
MUST_USE bool read_pipeline(struct parser *parser);
MUST_USE bool read_derived_pipeline(struct parser *parser);

/* Gives the test its pipelines, and a kernel for each distinct use of a shader. */
void finish_pipelines(struct parser *parser);

/* commands.c */
MUST_USE bool read_run(struct parser *parser);
MUST_USE bool read_expect(struct parser *parser);
MUST_USE bool read_copy(struct parser *parser);
MUST_USE bool read_repeat(struct parser *parser);

#endif
