#include "compiler/spirv/instructions/componentwise.h"

enum {
    MAX_OPERANDS = 4
};

static enum spirv_type_kind scalar_kind(char letter)
{
    if (letter == 'b')
        return TYPE_BOOL;
    return letter == 'f' || letter == 'F' ? TYPE_FLOAT : TYPE_INTEGER;
}

static ir_value apply(struct spirv_reader *reader, const struct spirv_componentwise *row, const ir_value *x)
{
    const bool swapped = row->form & FORM_SWAPPED;
    const ir_value value = row->expand ? row->expand(reader, x) : binary(reader, row->op, x[swapped], x[!swapped]);
    return row->form & FORM_NEGATED ? negation(reader, value) : value;
}

void spirv_componentwise(struct spirv_reader *reader, const struct spirv_componentwise *row, uint32_t first)
{
    const struct spirv_type *type = result_type(reader);
    const char *letters = row->signature + 1;
    const ir_value *operands[MAX_OPERANDS];
    bool broadcast[MAX_OPERANDS];
    uint32_t count = 0;
    spirv_require_vector(reader, type, scalar_kind(row->signature[0]), type->words);
    for (; letters[count]; count++) {
        broadcast[count] = letters[count] == 'F' || letters[count] == 'I';
        operands[count] = spirv_vector_operand(reader, first + count, scalar_kind(letters[count]),
                                               broadcast[count] ? 1 : type->words);
    }
    ir_value *words = spirv_new_words(reader, type);
    for (uint32_t i = 0; i < type->words; i++) {
        ir_value x[MAX_OPERANDS] = { IR_NONE };
        for (uint32_t k = 0; k < count; k++)
            x[k] = operands[k][broadcast[k] ? 0 : i];
        words[i] = apply(reader, row, x);
    }
    spirv_define_value(reader, word(reader, 2), type, words);
}
