/* The instructions within a block. Each function here translates the instruction in hand. Those that give a Boolean
 * first say whether it is one of theirs, and if so have defined its result. */
#ifndef COMPILER_SPIRV_INSTRUCTIONS_H
#define COMPILER_SPIRV_INSTRUCTIONS_H

#include "compiler/spirv/context.h"

/* Any but a label, phi, call or terminator. */
void spirv_translate(struct reader *reader);

/* Any whose result depends on its operands alone, but for OpExtInst. */
bool spirv_compute(struct reader *reader);

bool spirv_arithmetic(struct reader *reader);
bool spirv_wide_integer(struct reader *reader);
bool spirv_conversion(struct reader *reader);
bool spirv_composite(struct reader *reader);
bool spirv_linear_algebra(struct reader *reader);
bool spirv_subgroup(struct reader *reader);

/* Atomics and barriers; not all have a result. */
bool spirv_synchronise(struct reader *reader);

/* Any of GLSL.std.450, and then the parts of it. */
void spirv_glsl(struct reader *reader);
bool spirv_glsl_geometry(struct reader *reader);
bool spirv_glsl_packing(struct reader *reader);

enum {
    FIRST_OPERAND = 3,
    GLSL_NUMBER = 4,
    FIRST_GLSL_OPERAND = 5,
};

#endif
