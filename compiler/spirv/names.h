/* Text: the specification's names for numbers, and the strings of the module. */
#ifndef COMPILER_SPIRV_NAMES_H
#define COMPILER_SPIRV_NAMES_H

#include "compiler/spirv/context.h"

enum name_kind {
    NAME_OP, /* without its "Op" */
    NAME_CAPABILITY,
    NAME_BUILT_IN,
    NAME_EXECUTION_MODE,
    NAME_STORAGE_CLASS,
};

/* NULL if the number has none. */
const char *spirv_name(enum name_kind kind, uint32_t number);

/* Fails with ERROR_UNSUPPORTED, naming the `noun` that has this number. */
_Noreturn void spirv_refuse(struct reader *reader, const char *noun, enum name_kind kind, uint32_t number);

/* The string that starts at word `index` of the instruction in hand. */
const char *spirv_string(struct reader *reader, uint32_t index);

/* A lasting copy of the id's OpName, or NULL. */
const char *spirv_source_name(struct reader *reader, uint32_t id);

#endif
