/* Declares variables, and gives them their first values. */
#ifndef COMPILER_SPIRV_MEMORY_DECLARATIONS_H
#define COMPILER_SPIRV_MEMORY_DECLARATIONS_H

#include "compiler/spirv/memory/variables.h"

/* These define the OpVariable in hand. */
void spirv_declare_global(struct spirv_reader *reader);
void spirv_declare_local(struct spirv_reader *reader);

/* Lays out shared memory, and runs the initialisers. */
void spirv_start_globals(struct spirv_reader *reader);

#endif
