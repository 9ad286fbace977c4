#include "compiler/spirv/values/constants.h"

#include "compiler/spirv/values/types.h"

uint32_t spirv_constant_integer(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_definition *constant = defined_as(reader, id, DEFINED_CONSTANT, "a constant");
    if (constant->type->kind != TYPE_INTEGER)
        INVALID(reader, "%%%u is not an integer", id);
    return constant_word(constant, 0);
}
