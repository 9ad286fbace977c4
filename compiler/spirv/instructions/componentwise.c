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

static struct spirv_pair take_operand(struct spirv_reader *reader, struct spirv_value value, uint32_t index,
                                      char letter)
{
    const bool is_count = letter == 'n' || letter == 'N' || letter == 'e';
    const struct spirv_pair x = spirv_widen(reader, value, index, letter == 's' || letter == 'e');
    if (letter != 'e' || !x.high)
        return is_count ? one_word(x.low) : x;
    const ir_value fits = binary(reader, IR_EQUAL, x.high, with_integer(reader, IR_SHIFT_RIGHT_SIGNED, x.low, 31));
    const ir_value extreme =
        with_integer(reader, IR_XOR, with_integer(reader, IR_SHIFT_RIGHT_SIGNED, x.high, 31), INT32_MAX);
    return one_word(choose(reader, fits, x.low, extreme));
}

static struct spirv_pair compute(struct spirv_reader *reader, const struct spirv_componentwise *row,
                                 const struct spirv_pair *x)
{
    const bool swapped = row->form & FORM_SWAPPED;
    if (row->expand && !x[0].high)
        return one_word(row->expand(reader, (const ir_value[MAX_OPERANDS]){ x[0].low, x[1].low, x[2].low, x[3].low }));
    if (row->general)
        return row->general(reader, x);
    if (x[0].high && (row->expand || row->op == IR_EXP2 || row->op == IR_LOG2))
        INVALID(reader, "it is not defined on scalars of 64 bits");
    return spirv_binary(reader, row->op, x[swapped], x[!swapped]);
}

static struct spirv_pair finish(struct spirv_reader *reader, const struct spirv_componentwise *row,
                                const struct spirv_type *type, struct spirv_pair result)
{
    if (row->form & FORM_NEGATED)
        return one_word(negation(reader, result.low));
    if (row->form & FORM_FROM_TOP && type->bytes < WORD_BYTES)
        return one_word(with_integer(reader, IR_SHIFT_RIGHT, result.low, 32 - 8u * type->bytes));
    return row->signature[0] == 'n' ? spirv_resize(reader, result, type, true) : result;
}

void spirv_componentwise(struct spirv_reader *reader, const struct spirv_componentwise *row, uint32_t first)
{
    const struct spirv_type *type = result_type(reader);
    const uint32_t components = scalar_count(type);
    const char *letters = row->signature + 1;
    struct spirv_value operands[MAX_OPERANDS];
    bool broadcast[MAX_OPERANDS];
    uint32_t count = 0;
    spirv_require_numbers(reader, type, scalar_kind(row->signature[0]), components);
    for (; letters[count]; count++) {
        broadcast[count] = letters[count] == 'F' || letters[count] == 'N';
        operands[count] = spirv_numbers_operand(reader, first + count, scalar_kind(letters[count]),
                                                broadcast[count] ? 1 : components);
    }
    struct spirv_pair results[MAX_COMPONENTS];
    for (uint32_t i = 0; i < components; i++) {
        struct spirv_pair x[MAX_OPERANDS] = { { IR_NONE, IR_NONE } };
        for (uint32_t k = 0; k < count; k++)
            x[k] = take_operand(reader, operands[k], broadcast[k] ? 0 : i, letters[k]);
        results[i] = finish(reader, row, type, compute(reader, row, x));
    }
    spirv_define_value(reader, word(reader, 2), type, spirv_narrow(reader, type, results));
}
