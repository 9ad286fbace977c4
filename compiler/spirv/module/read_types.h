/* Reads the types that a module declares. */
#ifndef COMPILER_SPIRV_MODULE_READ_TYPES_H
#define COMPILER_SPIRV_MODULE_READ_TYPES_H

#include "compiler/spirv/core/context.h"

/* Defines the type of the OpType instruction in hand. */
void spirv_read_type(struct spirv_reader *reader);

#endif
