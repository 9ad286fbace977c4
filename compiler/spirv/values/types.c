#include "compiler/spirv/values/types.h"

uint8_t spirv_qualifier(uint32_t decoration)
{
    switch (decoration) {
    case SpvDecorationNonWritable:
        return QUALIFIER_READ_ONLY;
    case SpvDecorationRestrict:
        return QUALIFIER_RESTRICT;
    case SpvDecorationCoherent:
    case SpvDecorationVolatile:
        return QUALIFIER_VOLATILE;
    default:
        return 0;
    }
}

const struct spirv_type *spirv_part_type(struct spirv_reader *reader, const struct spirv_type *type, uint32_t index,
                                         uint32_t *first_word)
{
    if (index >= type->count)
        INVALID(reader, "index %u is outside a type of %u parts", index, type->count);
    if (type->kind == TYPE_STRUCT) {
        *first_word += type->members[index].first_word;
        return type->members[index].type;
    }
    *first_word += index * type->element->words;
    return type->element;
}
