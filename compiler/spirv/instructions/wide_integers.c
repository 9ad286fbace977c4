/* The integer instructions that give two words, and the integer dot products. */
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/numbers/bits.h"
#include "compiler/spirv/numbers/scalars.h"
#include "compiler/spirv/values/values.h"

/* Gives the low part, and sets `high` to the carry, the borrow or the high part of the product. */
static struct spirv_pair compute_pair(struct spirv_reader *reader, const struct spirv_type *type, struct spirv_pair a,
                                      struct spirv_pair b, struct spirv_pair *high)
{
    const SpvOp op = opcode(reader);
    const struct spirv_pair low = spirv_binary(reader,
                                               op == SpvOpIAddCarry    ? IR_ADD
                                               : op == SpvOpISubBorrow ? IR_SUBTRACT
                                                                       : IR_MULTIPLY,
                                               a, b);
    if (op == SpvOpISubBorrow)
        *high = spirv_binary(reader, IR_LESS_UNSIGNED, a, b);
    else if (type->bytes < WORD_BYTES)
        *high = one_word(with_integer(reader, IR_SHIFT_RIGHT, low.low, 8u * type->bytes));
    else if (op == SpvOpIAddCarry)
        *high = spirv_binary(reader, IR_LESS_UNSIGNED, low, a);
    else
        *high = spirv_binary(reader, op == SpvOpUMulExtended ? IR_MULTIPLY_HIGH : IR_MULTIPLY_HIGH_SIGNED, a, b);
    *high = spirv_resize(reader, *high, type, false);
    return low;
}

static void read_pair(struct spirv_reader *reader)
{
    const struct spirv_type *type = result_type(reader);
    const struct spirv_value a = operand(reader, FIRST_OPERAND);
    const uint32_t count = scalar_count(a.type);
    spirv_require_numbers(reader, a.type, TYPE_INTEGER, count);
    const struct spirv_value b = spirv_numbers_operand(reader, FIRST_OPERAND + 1, TYPE_INTEGER, count);
    if (type->kind != TYPE_STRUCT || type->words != 2 * a.type->words)
        INVALID(reader, "its result is not a structure of two like members");
    const bool is_signed = opcode(reader) == SpvOpSMulExtended;
    struct spirv_pair lows[MAX_COMPONENTS], highs[MAX_COMPONENTS];
    for (uint32_t i = 0; i < count; i++) {
        const struct spirv_pair left = spirv_widen(reader, a, i, is_signed);
        lows[i] = compute_pair(reader, a.type, left, spirv_widen(reader, b, i, is_signed), &highs[i]);
    }
    ir_value *words = spirv_new_words(reader, type);
    memcpy(words, spirv_narrow(reader, a.type, lows), a.type->words * sizeof *words);
    memcpy(words + a.type->words, spirv_narrow(reader, a.type, highs), a.type->words * sizeof *words);
    set_result(reader, words);
}

/* The greatest integer of the type, widened. */
static struct spirv_pair greatest(struct spirv_reader *reader, const struct spirv_type *type, bool is_signed)
{
    const ir_value top = integer(reader, scalar_mask(type->bytes) >> is_signed);
    return type->bytes == WIDE_BYTES ? (struct spirv_pair){ integer(reader, UINT32_MAX), top } : one_word(top);
}

static struct spirv_pair add_saturating(struct spirv_reader *reader, const struct spirv_type *type, struct spirv_pair a,
                                        struct spirv_pair b, bool is_signed)
{
    const struct spirv_pair most = greatest(reader, type, is_signed);
    if (!is_signed)
        return spirv_binary(reader, IR_ADD, a,
                            spirv_binary(reader, IR_MIN_UNSIGNED, b, spirv_binary(reader, IR_XOR, a, most)));
    /* Clamps b to the room that a leaves on either side. */
    const struct spirv_pair zero = spirv_integer_like(reader, a, 0);
    const struct spirv_pair above = spirv_binary(reader, IR_MAX_SIGNED, a, zero);
    const struct spirv_pair below = spirv_binary(reader, IR_MIN_SIGNED, a, zero);
    b = spirv_binary(reader, IR_MIN_SIGNED, b, spirv_binary(reader, IR_SUBTRACT, most, above));
    const struct spirv_pair least = spirv_binary(reader, IR_XOR, most, spirv_integer_like(reader, a, -1));
    b = spirv_binary(reader, IR_MAX_SIGNED, b, spirv_binary(reader, IR_SUBTRACT, least, below));
    return spirv_binary(reader, IR_ADD, a, b);
}

/* As wide as the result. A scalar operand is four packed bytes. */
static struct spirv_pair factor(struct spirv_reader *reader, struct spirv_value value, uint32_t index, bool is_signed)
{
    const struct spirv_pair part = is_scalar(value.type)
                                       ? one_word(spirv_extract_part(reader, value.words[0], 1, index, is_signed))
                                       : spirv_widen(reader, value, index, is_signed);
    return spirv_resize(reader, part, result_type(reader), is_signed);
}

static void read_dot_product(struct spirv_reader *reader, bool first_signed, bool second_signed, bool accumulates)
{
    const struct spirv_type *type = result_type(reader);
    const struct spirv_value a = operand(reader, FIRST_OPERAND);
    const struct spirv_value b = operand(reader, FIRST_OPERAND + 1);
    if (!is_scalar_or_vector(a.type) || a.type->scalar != TYPE_INTEGER)
        INVALID(reader, "its operands are not integers");
    spirv_require_alike(reader, b.type, a.type);
    spirv_require_numbers(reader, type, TYPE_INTEGER, 1);
    struct spirv_pair sum = spirv_resize(reader, one_word(reader->zero), type, false);
    for (uint32_t i = 0; i < (is_scalar(a.type) ? WORD_BYTES : a.type->count); i++) {
        const struct spirv_pair left = factor(reader, a, i, first_signed);
        sum = spirv_binary(reader, IR_ADD, sum,
                           spirv_binary(reader, IR_MULTIPLY, left, factor(reader, b, i, second_signed)));
    }
    if (accumulates) {
        const struct spirv_value start = spirv_numbers_operand(reader, FIRST_OPERAND + 2, TYPE_INTEGER, 1);
        sum = add_saturating(reader, type, sum, spirv_widen(reader, start, 0, first_signed), first_signed);
    }
    set_result(reader, spirv_narrow(reader, type, &sum));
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
