/* The objects of the IR that hold variables. */
#ifndef COMPILER_SPIRV_MEMORY_OBJECTS_H
#define COMPILER_SPIRV_MEMORY_OBJECTS_H

#include "compiler/spirv/memory/variables.h"

/* Makes the variable's object when first asked, and counts it against the GPU's limits. */
uint32_t spirv_object_of(struct spirv_reader *reader, struct spirv_variable *variable);

#endif
