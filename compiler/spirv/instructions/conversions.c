/* Conversions between types. */
#include "compiler/spirv/core/decorations.h"
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/memory/pointer_values.h"
#include "compiler/spirv/numbers/bits.h"
#include "compiler/spirv/numbers/scalars.h"
#include "compiler/spirv/values/halves.h"
#include "compiler/spirv/values/values.h"

struct spirv_conversion {
    SpvOp opcode;
    enum spirv_type_kind from, to;
    enum ir_op op; /* on 32 bits; IR_NOP if only the width changes */
    bool from_signed;
};

static const struct spirv_conversion conversions[] = {
    { SpvOpConvertFToU, TYPE_FLOAT, TYPE_INTEGER, IR_FLOAT_TO_UNSIGNED, false },
    { SpvOpConvertFToS, TYPE_FLOAT, TYPE_INTEGER, IR_FLOAT_TO_SIGNED, false },
    { SpvOpConvertSToF, TYPE_INTEGER, TYPE_FLOAT, IR_SIGNED_TO_FLOAT, true },
    { SpvOpConvertUToF, TYPE_INTEGER, TYPE_FLOAT, IR_UNSIGNED_TO_FLOAT, false },
    { SpvOpUConvert, TYPE_INTEGER, TYPE_INTEGER, IR_NOP, false },
    { SpvOpSConvert, TYPE_INTEGER, TYPE_INTEGER, IR_NOP, true },
    { SpvOpFConvert, TYPE_FLOAT, TYPE_FLOAT, IR_NOP, false },
};

/* The hardware rounds to nearest; where that went the wrong way, the neighbouring bit pattern is the answer. */
static ir_value to_half(struct spirv_reader *reader, struct spirv_pair value)
{
    uint32_t mode = SpvFPRoundingModeRTE;
    spirv_decorated(reader, word(reader, 2), SpvDecorationFPRoundingMode, &mode);
    const ir_value half =
        value.high ? spirv_double_to_half(reader, value) : binary(reader, IR_PACK_HALVES, value.low, reader->zero);
    if (mode == SpvFPRoundingModeRTE)
        return half;
    if (mode != SpvFPRoundingModeRTZ)
        spirv_fail(reader, ERROR_UNSUPPORTED, "of the rounding modes, only RTE and RTZ are supported");
    reader->builder.flags = IR_EXACT;
    const ir_value rounded = unary(reader, IR_FLOAT_ABSOLUTE, unary(reader, IR_UNPACK_LOW_HALF, half));
    const struct spirv_pair exact = spirv_unary(reader, IR_FLOAT_ABSOLUTE, value);
    const ir_value grew =
        holds(reader, IR_FLOAT_LESS, exact, spirv_convert_float(reader, one_word(rounded), value.high));
    return binary(reader, IR_SUBTRACT, half, grew);
}

static struct spirv_value numbers_operand(struct spirv_reader *reader)
{
    const struct spirv_value value = operand(reader, FIRST_OPERAND);
    const struct spirv_type *type = result_type(reader);
    if (!is_scalar_or_vector(value.type) || !is_scalar_or_vector(type) || value.type->scalar == TYPE_BOOL ||
        type->scalar == TYPE_BOOL)
        INVALID(reader, "its operand and result must be numbers or vectors of them");

    return value;
}

/* Gives a widened scalar of `type`, except that a double stays one on its way to a half, so as to be rounded once. */
static struct spirv_pair convert_scalar(struct spirv_reader *reader, const struct spirv_conversion *conversion,
                                        struct spirv_pair x, const struct spirv_type *type)
{
    const bool to_wide = type->bytes == WIDE_BYTES;
    if (conversion->op == IR_NOP && conversion->to == TYPE_INTEGER)
        return spirv_resize(reader, x, type, conversion->from_signed);
    if (conversion->op == IR_NOP)
        return is_half(type) ? x : spirv_convert_float(reader, x, to_wide);
    if (!x.high && !to_wide)
        return spirv_unary(reader, conversion->op, x);
    if (conversion->to == TYPE_INTEGER)
        return spirv_resize(reader, x.high ? spirv_double_to_long(reader, x) : spirv_long_from_float(reader, x.low),
                            type, false);
    if (!to_wide)
        return one_word(spirv_float_from_long(reader, x, conversion->from_signed));
    return spirv_double_from_long(reader, spirv_resize(reader, x, type, conversion->from_signed),
                                  conversion->from_signed);
}

static void convert(struct spirv_reader *reader, const struct spirv_conversion *conversion)
{
    const struct spirv_value value = numbers_operand(reader);
    const struct spirv_type *type = result_type(reader);
    const uint32_t count = scalar_count(type);
    if (value.type->scalar != conversion->from || type->scalar != conversion->to || scalar_count(value.type) != count)
        INVALID(reader, "it cannot convert between these types");
    ir_value *words = spirv_new_words(reader, type);
    for (uint32_t i = 0; i < count; i++) {
        const struct spirv_pair x =
            convert_scalar(reader, conversion, spirv_widen(reader, value, i, conversion->from_signed), type);
        if (type->bytes == WIDE_BYTES) {
            words[2 * i] = x.low;
            words[2 * i + 1] = x.high;
        } else {
            words[i] = is_half(type) ? to_half(reader, x) : spirv_extract_part(reader, x.low, type->bytes, 0, false);
        }
    }
    set_result(reader, words);
}

/* Between a buffer address and an integer of any width. */
static void convert_address(struct spirv_reader *reader)
{
    const struct spirv_value value = spirv_any_operand(reader, FIRST_OPERAND);
    const struct spirv_type *type = result_type(reader);
    const bool to_pointer = opcode(reader) == SpvOpConvertUToPtr;
    spirv_require_numbers(reader, to_pointer ? value.type : type, TYPE_INTEGER, 1);
    if ((to_pointer ? type : value.type)->storage_class != SpvStorageClassPhysicalStorageBuffer)
        INVALID(reader, "its pointer is not a buffer address");
    const struct spirv_pair address = spirv_resize(reader, spirv_widen(reader, value, 0, false), type, false);
    set_result(reader, spirv_narrow(reader, type, &address));
}

static bool has_bits(const struct spirv_type *type)
{
    return is_scalar_or_vector(type) ? type->scalar != TYPE_BOOL
                                     : type->storage_class == SpvStorageClassPhysicalStorageBuffer;
}

static void bitcast(struct spirv_reader *reader)
{
    const struct spirv_value value = spirv_any_operand(reader, FIRST_OPERAND);
    const struct spirv_type *type = result_type(reader);
    if (!has_bits(value.type) || !has_bits(type))
        INVALID(reader, "its operand and result must be numbers, vectors of them or buffer addresses");
    const uint32_t from = min_u32(value.type->bytes, WORD_BYTES);
    const uint32_t to = min_u32(type->bytes, WORD_BYTES);
    if (value.type->words * from != type->words * to)
        INVALID(reader, "its operand and result differ in size");
    ir_value *words = spirv_new_words(reader, type);
    for (uint32_t i = 0; i < type->words; i++) {
        if (from == to)
            words[i] = value.words[i];
        else if (from > to)
            words[i] = spirv_extract_part(reader, value.words[i * to / from], to, i % (from / to), false);
        else if (is_half(value.type))
            words[i] = spirv_join_halves(reader, value.words[2 * i], value.words[2 * i + 1]);
        else
            words[i] = spirv_join_parts(reader, value.words + i * (to / from), to / from, from);
    }
    set_result(reader, words);
}

bool spirv_conversion(struct spirv_reader *reader)
{
    if (opcode(reader) == SpvOpConvertUToPtr || opcode(reader) == SpvOpConvertPtrToU) {
        convert_address(reader);
        return true;
    }
    if (opcode(reader) == SpvOpBitcast) {
        bitcast(reader);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(conversions); i++) {
        if (conversions[i].opcode == opcode(reader)) {
            convert(reader, &conversions[i]);
            return true;
        }
    }
    return false;
}
