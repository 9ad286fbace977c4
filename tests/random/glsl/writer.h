/* Writes a random kernel as GLSL. The body comes first, so that only what it uses is declared. */
#ifndef TESTS_RANDOM_GLSL_WRITER_H
#define TESTS_RANDOM_GLSL_WRITER_H

#include "tests/random/program.h"

struct writer {
    const struct program *program;
    struct text *text, functions, lookups;
    uint32_t indent, function_count, lookup_count;
    bool in_function;
    bool uses_variable[MAX_VARIABLES], uses_counter[MAX_LOOP_DEPTH], uses_partly_set[PARTLY_SET_VARIABLES];
    bool uses_operation[OPERATION_COUNT], uses_home[HOME_COUNT], uses_image[IMAGE_COUNT], uses_vector[5],
        uses_subgroups;
    bool *uses_memory;
};

static inline void put(struct writer *writer, const char *string)
{
    text_append(writer->text, string, strlen(string));
}

/* expressions.c */

/* Copies `pattern`, with the node's children from `first_child` on for $0, $1 and so on. */
void glsl_expand_from(struct writer *writer, const char *pattern, const struct node *node, uint32_t first_child);
void glsl_variable(struct writer *writer, uint32_t number);
void glsl_counter(struct writer *writer, uint32_t depth, enum type type);

static inline void glsl_expand(struct writer *writer, const char *pattern, const struct node *node)
{
    glsl_expand_from(writer, pattern, node, 0);
}

/* accesses.c. The first writes a NODE_LOAD or NODE_FIELD, and the second a statement that writes to memory. */
void glsl_load(struct writer *writer, const struct node *node);
void glsl_write(struct writer *writer, const struct node *node);

extern const char *const glsl_atomic_names[ATOMIC_COUNT];

/* images.c */
void glsl_declare_images(struct writer *writer);
void glsl_look_up(struct writer *writer, const struct node *node);
void glsl_write_texel(struct writer *writer, const struct node *node);

/* stages.c, for a vertex or fragment shader. Its main calls the function `body`. */
void glsl_declare_stage(struct writer *writer);
void glsl_write_stage_main(struct writer *writer);

/* statements.c */
void glsl_indented(struct writer *writer, const struct node *block);

#endif
