/* Reads the constants that a module declares, and specializes them. */
#ifndef COMPILER_SPIRV_MODULE_READ_CONSTANTS_H
#define COMPILER_SPIRV_MODULE_READ_CONSTANTS_H

#include "compiler/spirv/core/context.h"

/* Defines the constant of the OpConstant…, OpSpecConstant… or OpUndef in hand. */
void spirv_read_constant(struct spirv_reader *reader);

#endif
