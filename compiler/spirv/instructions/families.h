/* The families of instructions, a file each. Each function here translates the instruction in hand. Those that give
 * a Boolean first say whether it is one of theirs, and if so have defined its result. */
#ifndef COMPILER_SPIRV_INSTRUCTIONS_FAMILIES_H
#define COMPILER_SPIRV_INSTRUCTIONS_FAMILIES_H

#include "compiler/spirv/core/context.h"

bool spirv_arithmetic(struct spirv_reader *reader);
bool spirv_wide_integer(struct spirv_reader *reader);
bool spirv_conversion(struct spirv_reader *reader);
bool spirv_composite(struct spirv_reader *reader);
bool spirv_linear_algebra(struct spirv_reader *reader);
bool spirv_subgroup(struct spirv_reader *reader);

/* OpLoad, OpStore, OpCopyMemory or OpArrayLength. */
void spirv_memory_instruction(struct spirv_reader *reader);

/* Atomics and barriers; not all have a result. */
bool spirv_synchronise(struct spirv_reader *reader);

/* Any of GLSL.std.450, and then the parts of it. */
void spirv_glsl(struct spirv_reader *reader);
bool spirv_glsl_geometry(struct spirv_reader *reader);
bool spirv_glsl_packing(struct spirv_reader *reader);

enum {
    FIRST_OPERAND = 3,
    GLSL_NUMBER = 4,
    FIRST_GLSL_OPERAND = 5,
};

#endif
