/* Modules for the reader's tests: from source, or word by word. */
#ifndef TESTS_SPIRV_MODULES_H
#define TESTS_SPIRV_MODULES_H

#include "compiler/spirv/core/limits.h"
#include "compiler/spirv/reader.h"
#include "tests/unit.h"

#include <spirv/unified1/spirv.h>

struct module {
    struct arena *arena;
    index_list words;
    struct compile_options options;
    struct ir_program program;
    struct error error;
};

/* As cmocka's set-up and tear-down: the state is an empty module. */
int module_create(void **state);
int module_destroy(void **state);

#define MODULE_TEST(function) cmocka_unit_test_setup_teardown(function, module_create, module_destroy)

/* These replace the words. The GLSL gets its #version line here. */
void module_from_glsl(struct module *module, const char *source);
void module_from_assembly(struct module *module, const char *source);

/* The ids that `module_begin` defines. */
enum {
    ID_MAIN = 1,
    ID_VOID,
    ID_MAIN_TYPE,
    ID_BOOL,
    ID_UINT,
    ID_ZERO,
    ID_BUFFER, /* a pointer to a structure of one runtime array of words */
    ID_WORD_POINTER,
    ID_ARRAY,
    ID_BLOCK,
    ID_BLOCK_POINTER,
};

/* Replaces the words by all that comes before a kernel's own types and constants. */
void module_begin(struct module *module);
uint32_t module_new_id(struct module *module);
void module_add(struct module *module, SpvOp op, const uint32_t *operands, size_t count);

#define ADD(module, op, ...)                                                                                           \
    module_add((module), (op), (const uint32_t[]){ __VA_ARGS__ }, sizeof((const uint32_t[]){ __VA_ARGS__ }) / 4)

/* Reads the words. A program that is read must pass the IR's verifier. */
bool module_read(struct module *module);
void module_must_read(struct module *module);
void module_must_refuse(struct module *module, enum error_kind kind, const char *cause);

uint32_t module_count_ops(const struct module *module, enum ir_op op);

#endif
