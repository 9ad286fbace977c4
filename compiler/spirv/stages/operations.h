/* The instructions that only a geometry or a fragment shader may have. */
#ifndef COMPILER_SPIRV_STAGES_OPERATIONS_H
#define COMPILER_SPIRV_STAGES_OPERATIONS_H

#include "compiler/spirv/core/context.h"

/* Says whether the instruction in hand is one of them, and if so has translated it. */
bool spirv_stage_operation(struct spirv_reader *reader);

/* The same for the three of GLSL.std.450 that interpolate an input at another place. */
bool spirv_glsl_interpolation(struct spirv_reader *reader);

#endif
