/* The specification's names for its numbers. */
#ifndef COMPILER_SPIRV_CORE_NAMES_H
#define COMPILER_SPIRV_CORE_NAMES_H

#include <stdint.h>

enum spirv_name_kind {
    NAME_OP, /* without its "Op" */
    NAME_CAPABILITY,
    NAME_BUILT_IN,
    NAME_EXECUTION_MODE,
    NAME_STORAGE_CLASS,
};

/* NULL if the number has none. */
const char *spirv_name(enum spirv_name_kind kind, uint32_t number);

#endif
