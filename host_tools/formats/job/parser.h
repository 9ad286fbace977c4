/* What the files of the job parser share. Each `job_read_` function reads the rest of one statement, or a part of it,
 * and fails with "PATH:LINE: cause". */
#ifndef HOST_TOOLS_FORMATS_JOB_PARSER_H
#define HOST_TOOLS_FORMATS_JOB_PARSER_H

#include "hal/v3d/dispatch.h"
#include "harness/suite/codec.h"
#include "host_tools/formats/job/job.h"
#include "host_tools/formats/scanner.h"

/* The test's layouts, in this order. */
enum job_layout {
    JOB_BITS,
    JOB_FLOATS,
    JOB_UNSIGNED,
    JOB_SIGNED,
};

/* A word of a kernel's uniform stream. */
struct job_uniform {
    struct word text; /* as the user wrote it, since the buffer that it names may come later; empty if worked out */
    uint32_t line, bits;
};

struct job_kernel {
    struct word name;
    struct v3d_launch launch; /* but for the workgroups and the uniforms */
    LIST_OF(struct job_uniform) uniforms;
    uint32_t parameter_count; /* the highest $N */
};

struct job_parser {
    struct scanner scanner;
    struct arena *arena;
    struct test *test;
    LIST_OF(byte_list) contents; /* of each region, up to its last byte that was given */
    uint32_t memory_bytes;
    bool movable;       /* it has said so */
    bool has_addresses; /* that it chose itself */
    index_list numbers; /* the uniforms and parameters that are no addresses */
    LIST_OF(struct job_kernel) kernels;
    job_program_list programs;
    uint32_t stream_address, stream_end; /* the free part of the region that the latest `run` has its uniforms in */
};

/* memory.c */
MUST_USE bool job_read_region(struct job_parser *parser);
MUST_USE bool job_read_buffer(struct job_parser *parser);
MUST_USE bool job_read_data(struct job_parser *parser);

/* Adds a region at an address that is free, and fills that in. */
MUST_USE bool job_place_region(struct job_parser *parser, struct test_buffer *region);

/* The region that holds all the bytes, and where in it they start. */
MUST_USE bool job_find_region(struct job_parser *parser, uint32_t address, uint64_t bytes, uint32_t *index,
                              uint32_t *offset);

/* Sets first contents. */
MUST_USE bool job_store(struct job_parser *parser, uint32_t address, const void *bytes, uint64_t size);

/* values.c */

/* A number, or a buffer's NAME, NAME+OFFSET or NAME-OFFSET. */
MUST_USE bool job_read_address(struct job_parser *parser, uint32_t *address);

/* The bits of an integer, of a number with a point or an exponent as a float, or of an address. */
MUST_USE bool job_word_bits(struct job_parser *parser, struct word word, uint32_t *bits);

/* Words of 8 hexadecimal digits, up to the line's end. */
MUST_USE bool job_read_words(struct job_parser *parser, struct test_blob *blob);

/* `values V...`, at most `count` of them; or all `count` from `fill V` or `series FIRST STEP`. */
MUST_USE bool job_read_contents(struct job_parser *parser, enum job_layout layout, uint32_t count,
                                struct test_blob *blob);

/* kernels.c */
MUST_USE bool job_read_code(struct job_parser *parser);
MUST_USE bool job_read_assembly(struct job_parser *parser);
MUST_USE bool job_read_kernel(struct job_parser *parser);
MUST_USE bool job_read_run(struct job_parser *parser);

static inline void job_add_command(struct job_parser *parser, struct test_command command)
{
    command.line = parser->scanner.line;
    LIST_PUSH(parser->arena, &parser->test->commands, command);
}

#endif
