/* Constants, specialized. They are kept as bits, and enter the IR only when an instruction uses them. */
#ifndef COMPILER_SPIRV_VALUES_CONSTANTS_H
#define COMPILER_SPIRV_VALUES_CONSTANTS_H

#include "compiler/spirv/core/context.h"

/* The value of `id`, which must be a constant integer. */
uint32_t spirv_constant_integer(struct spirv_reader *reader, uint32_t id);

static inline uint32_t constant_word(const struct spirv_definition *constant, uint32_t index)
{
    return constant->bits ? constant->bits[index] : 0;
}

#endif
