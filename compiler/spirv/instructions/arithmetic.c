/* The core instructions that work component by component. */
#include "compiler/spirv/instructions/componentwise.h"
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/numbers/bits.h"
#include "compiler/spirv/numbers/wide_bits.h"

#include <math.h>

static struct spirv_pair negate(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return spirv_binary(reader, IR_SUBTRACT, spirv_integer_like(reader, x[0], 0), x[0]);
}

static struct spirv_pair complement(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return spirv_binary(reader, IR_XOR, x[0], spirv_integer_like(reader, x[0], -1));
}

static ir_value logical_not(struct spirv_reader *reader, const ir_value *x)
{
    return negation(reader, x[0]);
}

/* The remainder with the sign of the divisor. */
static ir_value signed_modulo(struct spirv_reader *reader, const ir_value *x)
{
    uint32_t divisor;
    const bool positive = is_constant(reader, x[1], &divisor) && divisor < SIGN_BIT;
    if (positive && is_power_of_two(divisor))
        return with_integer(reader, IR_AND, x[0], divisor - 1);
    const ir_value remainder = binary(reader, IR_REMAINDER_SIGNED, x[0], x[1]);
    /* Negated for a negative divisor, the remainder is below zero exactly when it needs the divisor added. */
    const ir_value sign = with_integer(reader, IR_SHIFT_RIGHT_SIGNED, x[1], 31);
    const ir_value facing = binary(reader, IR_SUBTRACT, binary(reader, IR_XOR, remainder, sign), sign);
    const ir_value correction = binary(reader, IR_AND, with_integer(reader, IR_SHIFT_RIGHT_SIGNED, facing, 31), x[1]);
    return binary(reader, IR_ADD, remainder, correction);
}

static struct spirv_pair wide_signed_modulo(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const struct spirv_pair remainder = spirv_binary(reader, IR_REMAINDER_SIGNED, x[0], x[1]);
    const ir_value none = with_integer(reader, IR_EQUAL, binary(reader, IR_OR, remainder.low, remainder.high), 0);
    const ir_value opposed =
        with_integer(reader, IR_SHIFT_RIGHT, binary(reader, IR_XOR, remainder.high, x[1].high), 31);
    const struct spirv_pair corrected = spirv_binary(reader, IR_ADD, remainder, x[1]);
    return spirv_choose(reader, binary(reader, IR_AND, opposed, negation(reader, none)), corrected, remainder);
}

static struct spirv_pair divide(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return spirv_quotient(reader, x[0], x[1]);
}

static struct spirv_pair remainder_after(struct spirv_reader *reader, enum ir_op rounding, const struct spirv_pair *x)
{
    const struct spirv_pair quotient = spirv_unary(reader, rounding, divide(reader, x));
    return difference_of(reader, x[0], product_of(reader, x[1], quotient));
}

static struct spirv_pair float_remainder(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return remainder_after(reader, IR_FLOAT_TRUNCATE, x);
}

static struct spirv_pair float_modulo(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return remainder_after(reader, IR_FLOAT_FLOOR, x);
}

static struct spirv_pair is_number(struct spirv_reader *reader, const struct spirv_pair *x)
{
    reader->builder.flags = IR_EXACT;
    return spirv_binary(reader, IR_FLOAT_EQUAL, x[0], x[0]);
}

static struct spirv_pair is_infinite(struct spirv_reader *reader, const struct spirv_pair *x)
{
    reader->builder.flags = IR_EXACT;
    const struct spirv_pair magnitude = spirv_unary(reader, IR_FLOAT_ABSOLUTE, x[0]);
    return spirv_binary(reader, IR_FLOAT_EQUAL, magnitude, spirv_real_like(reader, x[0], INFINITY));
}

static struct spirv_pair less_or_greater(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const ir_value less = holds(reader, IR_FLOAT_LESS, x[0], x[1]);
    return one_word(binary(reader, IR_OR, less, holds(reader, IR_FLOAT_LESS, x[1], x[0])));
}

/* What is too small for a normal half becomes a zero of its sign. */
static ir_value quantize(struct spirv_reader *reader, const ir_value *x)
{
    reader->builder.flags = IR_EXACT;
    const ir_value tiny = with_real(reader, IR_FLOAT_LESS, unary(reader, IR_FLOAT_ABSOLUTE, x[0]), 0x1p-14f);
    const ir_value rounded = unary(reader, IR_UNPACK_LOW_HALF, binary(reader, IR_PACK_HALVES, x[0], reader->zero));
    return choose(reader, tiny, with_integer(reader, IR_AND, x[0], SIGN_BIT), rounded);
}

static const struct spirv_componentwise rows[] = {
    [SpvOpQuantizeToF16] = { "ff", .expand = quantize },
    [SpvOpSNegate] = { "ii", .general = negate },
    [SpvOpFNegate] = { "ff", .op = IR_FLOAT_NEGATE },
    [SpvOpIAdd] = { "iii", .op = IR_ADD },
    [SpvOpFAdd] = { "fff", .op = IR_FLOAT_ADD },
    [SpvOpISub] = { "iii", .op = IR_SUBTRACT },
    [SpvOpFSub] = { "fff", .op = IR_FLOAT_SUBTRACT },
    [SpvOpIMul] = { "iii", .op = IR_MULTIPLY },
    [SpvOpFMul] = { "fff", .op = IR_FLOAT_MULTIPLY },
    [SpvOpUDiv] = { "iii", .op = IR_DIVIDE },
    [SpvOpSDiv] = { "iss", .op = IR_DIVIDE_SIGNED },
    [SpvOpFDiv] = { "fff", .general = divide },
    [SpvOpUMod] = { "iii", .op = IR_REMAINDER },
    [SpvOpSRem] = { "iss", .op = IR_REMAINDER_SIGNED },
    [SpvOpSMod] = { "iss", .expand = signed_modulo, .general = wide_signed_modulo },
    [SpvOpFRem] = { "fff", .general = float_remainder },
    [SpvOpFMod] = { "fff", .general = float_modulo },
    [SpvOpVectorTimesScalar] = { "ffF", .op = IR_FLOAT_MULTIPLY },
    [SpvOpIsNan] = { "bf", .general = is_number, .form = FORM_NEGATED },
    [SpvOpIsInf] = { "bf", .general = is_infinite },
    [SpvOpLogicalEqual] = { "bbb", .op = IR_XOR, .form = FORM_NEGATED },
    [SpvOpLogicalNotEqual] = { "bbb", .op = IR_XOR },
    [SpvOpLogicalOr] = { "bbb", .op = IR_OR },
    [SpvOpLogicalAnd] = { "bbb", .op = IR_AND },
    [SpvOpLogicalNot] = { "bb", .expand = logical_not },
    [SpvOpIEqual] = { "bii", .op = IR_EQUAL },
    [SpvOpINotEqual] = { "bii", .op = IR_EQUAL, .form = FORM_NEGATED },
    [SpvOpUGreaterThan] = { "bii", .op = IR_LESS_UNSIGNED, .form = FORM_SWAPPED },
    [SpvOpSGreaterThan] = { "bss", .op = IR_LESS_SIGNED, .form = FORM_SWAPPED },
    [SpvOpUGreaterThanEqual] = { "bii", .op = IR_LESS_UNSIGNED, .form = FORM_NEGATED },
    [SpvOpSGreaterThanEqual] = { "bss", .op = IR_LESS_SIGNED, .form = FORM_NEGATED },
    [SpvOpULessThan] = { "bii", .op = IR_LESS_UNSIGNED },
    [SpvOpSLessThan] = { "bss", .op = IR_LESS_SIGNED },
    [SpvOpULessThanEqual] = { "bii", .op = IR_LESS_UNSIGNED, .form = FORM_SWAPPED | FORM_NEGATED },
    [SpvOpSLessThanEqual] = { "bss", .op = IR_LESS_SIGNED, .form = FORM_SWAPPED | FORM_NEGATED },
    [SpvOpFOrdEqual] = { "bff", .op = IR_FLOAT_EQUAL },
    [SpvOpFUnordEqual] = { "bff", .general = less_or_greater, .form = FORM_NEGATED },
    [SpvOpFOrdNotEqual] = { "bff", .general = less_or_greater },
    [SpvOpFUnordNotEqual] = { "bff", .op = IR_FLOAT_EQUAL, .form = FORM_NEGATED },
    [SpvOpFOrdLessThan] = { "bff", .op = IR_FLOAT_LESS },
    [SpvOpFUnordLessThan] = { "bff", .op = IR_FLOAT_LESS_EQUAL, .form = FORM_SWAPPED | FORM_NEGATED },
    [SpvOpFOrdGreaterThan] = { "bff", .op = IR_FLOAT_LESS, .form = FORM_SWAPPED },
    [SpvOpFUnordGreaterThan] = { "bff", .op = IR_FLOAT_LESS_EQUAL, .form = FORM_NEGATED },
    [SpvOpFOrdLessThanEqual] = { "bff", .op = IR_FLOAT_LESS_EQUAL },
    [SpvOpFUnordLessThanEqual] = { "bff", .op = IR_FLOAT_LESS, .form = FORM_SWAPPED | FORM_NEGATED },
    [SpvOpFOrdGreaterThanEqual] = { "bff", .op = IR_FLOAT_LESS_EQUAL, .form = FORM_SWAPPED },
    [SpvOpFUnordGreaterThanEqual] = { "bff", .op = IR_FLOAT_LESS, .form = FORM_NEGATED },
    [SpvOpShiftRightLogical] = { "iin", .op = IR_SHIFT_RIGHT },
    [SpvOpShiftRightArithmetic] = { "isn", .op = IR_SHIFT_RIGHT_SIGNED },
    [SpvOpShiftLeftLogical] = { "iin", .op = IR_SHIFT_LEFT },
    [SpvOpBitwiseOr] = { "iii", .op = IR_OR },
    [SpvOpBitwiseXor] = { "iii", .op = IR_XOR },
    [SpvOpBitwiseAnd] = { "iii", .op = IR_AND },
    [SpvOpNot] = { "ii", .general = complement },
    [SpvOpBitFieldInsert] = { "iiiNN", .expand = spirv_insert_field, .general = spirv_wide_insert_field },
    [SpvOpBitFieldSExtract] = { "iiNN", .expand = spirv_extract_signed_field,
                                .general = spirv_wide_extract_signed_field },
    [SpvOpBitFieldUExtract] = { "iiNN", .expand = spirv_extract_unsigned_field,
                                .general = spirv_wide_extract_unsigned_field },
    [SpvOpBitReverse] = { "ii", .expand = spirv_reverse_bits, .general = spirv_wide_reverse_bits,
                          .form = FORM_FROM_TOP },
    [SpvOpBitCount] = { "ni", .expand = spirv_count_bits, .general = spirv_wide_count_bits },
};

bool spirv_arithmetic(struct spirv_reader *reader)
{
    const uint32_t op = opcode(reader);
    if (op >= COUNT_OF(rows) || !rows[op].signature)
        return false;
    spirv_componentwise(reader, &rows[op], FIRST_OPERAND);
    return true;
}
