/* The integer instructions that give two words, and the integer dot products. */
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/numbers/bits.h"
#include "compiler/spirv/values/values.h"

static void read_pair(struct spirv_reader *reader)
{
    const SpvOp op = opcode(reader);
    const struct spirv_type *type = result_type(reader);
    const uint32_t count = type->words / 2;
    if (type->kind != TYPE_STRUCT || type->words % 2)
        INVALID(reader, "its result is not a structure of two like members");
    const ir_value *a = spirv_vector_operand(reader, FIRST_OPERAND, TYPE_INTEGER, count);
    const ir_value *b = spirv_vector_operand(reader, FIRST_OPERAND + 1, TYPE_INTEGER, count);
    ir_value *low = spirv_new_words(reader, type);
    ir_value *high = low + count;
    for (uint32_t i = 0; i < count; i++) {
        if (op == SpvOpIAddCarry) {
            low[i] = binary(reader, IR_ADD, a[i], b[i]);
            high[i] = binary(reader, IR_LESS_UNSIGNED, low[i], a[i]);
        } else if (op == SpvOpISubBorrow) {
            low[i] = binary(reader, IR_SUBTRACT, a[i], b[i]);
            high[i] = binary(reader, IR_LESS_UNSIGNED, a[i], b[i]);
        } else {
            low[i] = binary(reader, IR_MULTIPLY, a[i], b[i]);
            high[i] = binary(reader, op == SpvOpUMulExtended ? IR_MULTIPLY_HIGH : IR_MULTIPLY_HIGH_SIGNED, a[i], b[i]);
        }
    }
    set_result(reader, low);
}

static ir_value add_saturating(struct spirv_reader *reader, ir_value a, ir_value b, bool is_signed)
{
    if (!is_signed)
        return binary(reader, IR_ADD, a,
                      binary(reader, IR_MIN_UNSIGNED, b, with_integer(reader, IR_XOR, a, UINT32_MAX)));
    /* Clamps b to the room that a leaves on either side. */
    const ir_value above = with_integer(reader, IR_MAX_SIGNED, a, 0);
    const ir_value below = with_integer(reader, IR_MIN_SIGNED, a, 0);
    b = binary(reader, IR_MIN_SIGNED, b, binary(reader, IR_SUBTRACT, integer(reader, INT32_MAX), above));
    b = binary(reader, IR_MAX_SIGNED, b, binary(reader, IR_SUBTRACT, integer(reader, SIGN_BIT), below));
    return binary(reader, IR_ADD, a, b);
}

/* A scalar operand is four packed bytes. */
static ir_value factor(struct spirv_reader *reader, struct spirv_value value, uint32_t index, bool is_signed)
{
    if (is_scalar(value.type))
        return spirv_extract_part(reader, value.words[0], 1, index, is_signed);
    return spirv_extract_part(reader, value.words[index], value.type->bytes, 0, is_signed);
}

static void read_dot_product(struct spirv_reader *reader, bool first_signed, bool second_signed, bool accumulates)
{
    const struct spirv_value a = operand(reader, FIRST_OPERAND);
    const struct spirv_value b = operand(reader, FIRST_OPERAND + 1);
    if (!is_scalar_or_vector(a.type) || a.type->scalar != TYPE_INTEGER)
        INVALID(reader, "its operands are not integers");
    spirv_require_alike(reader, b.type, a.type);
    ir_value sum = reader->zero;
    for (uint32_t i = 0; i < (is_scalar(a.type) ? WORD_BYTES : a.type->words); i++) {
        const ir_value left = factor(reader, a, i, first_signed);
        sum = binary(reader, IR_ADD, sum, binary(reader, IR_MULTIPLY, left, factor(reader, b, i, second_signed)));
    }
    if (accumulates)
        sum = add_saturating(reader, sum, scalar_operand(reader, FIRST_OPERAND + 2, TYPE_INTEGER), first_signed);
    spirv_set_scalar_result(reader, TYPE_INTEGER, sum);
}

bool spirv_wide_integer(struct spirv_reader *reader)
{
    const SpvOp op = opcode(reader);
    switch (op) {
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
        read_pair(reader);
        return true;
    case SpvOpSDot:
    case SpvOpSDotAccSat:
        read_dot_product(reader, true, true, op == SpvOpSDotAccSat);
        return true;
    case SpvOpUDot:
    case SpvOpUDotAccSat:
        read_dot_product(reader, false, false, op == SpvOpUDotAccSat);
        return true;
    case SpvOpSUDot:
    case SpvOpSUDotAccSat:
        read_dot_product(reader, true, false, op == SpvOpSUDotAccSat);
        return true;
    default:
        return false;
    }
}
