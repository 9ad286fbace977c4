/* The strings of the module, and refusals by name. */
#ifndef COMPILER_SPIRV_CORE_STRINGS_H
#define COMPILER_SPIRV_CORE_STRINGS_H

#include "compiler/spirv/core/context.h"
#include "compiler/spirv/core/names.h"

/* Fails with ERROR_UNSUPPORTED, naming the `noun` that has this number. */
_Noreturn void spirv_refuse(struct spirv_reader *reader, const char *noun, enum spirv_name_kind kind, uint32_t number);

/* The string that starts at word `index` of the instruction in hand. */
const char *spirv_string(struct spirv_reader *reader, uint32_t index);

/* A lasting copy of the id's OpName, or NULL. */
const char *spirv_source_name(struct spirv_reader *reader, uint32_t id);

#endif
