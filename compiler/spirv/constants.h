/* Constants, specialized. They are kept as bits, and enter the IR only when an instruction uses them. */
#ifndef COMPILER_SPIRV_CONSTANTS_H
#define COMPILER_SPIRV_CONSTANTS_H

#include "compiler/spirv/context.h"

/* Defines the constant of the OpConstant…, OpSpecConstant… or OpUndef in hand. */
void spirv_read_constant(struct reader *reader);

/* The value of `id`, which must be a constant integer. */
uint32_t spirv_constant_integer(struct reader *reader, uint32_t id);

static inline uint32_t constant_word(const struct definition *constant, uint32_t index)
{
    return constant->bits ? constant->bits[index] : 0;
}

#endif
