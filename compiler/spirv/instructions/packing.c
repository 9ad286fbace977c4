/* GLSL.std.450's packing of vectors into words. */
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/numbers/bits.h"
#include "compiler/spirv/values/values.h"

#include <spirv/unified1/GLSL.std.450.h>

struct spirv_normalised {
    enum GLSLstd450 pack, unpack;
    uint32_t bytes;
    bool is_signed;
    float scale;
};

static const struct spirv_normalised normalised_formats[] = {
    { GLSLstd450PackSnorm4x8, GLSLstd450UnpackSnorm4x8, 1, true, 127.0f },
    { GLSLstd450PackUnorm4x8, GLSLstd450UnpackUnorm4x8, 1, false, 255.0f },
    { GLSLstd450PackSnorm2x16, GLSLstd450UnpackSnorm2x16, 2, true, 32767.0f },
    { GLSLstd450PackUnorm2x16, GLSLstd450UnpackUnorm2x16, 2, false, 65535.0f },
};

static void pack_normalised(struct spirv_reader *reader, const struct spirv_normalised *format)
{
    const uint32_t count = WORD_BYTES / format->bytes;
    const ir_value *vector = spirv_vector_operand(reader, FIRST_GLSL_OPERAND, TYPE_FLOAT, count);
    ir_value parts[MAX_COMPONENTS] = { IR_NONE };
    for (uint32_t i = 0; i < count; i++) {
        ir_value x = with_real(reader, IR_FLOAT_MAX, vector[i], format->is_signed ? -1.0f : 0.0f);
        x = with_real(reader, IR_FLOAT_MULTIPLY, with_real(reader, IR_FLOAT_MIN, x, 1.0f), format->scale);
        x = unary(reader, IR_FLOAT_TO_SIGNED_NEAREST, x);
        parts[i] = format->is_signed && i + 1 < count ? with_integer(reader, IR_AND, x, scalar_mask(format->bytes)) : x;
    }
    spirv_set_scalar_result(reader, TYPE_INTEGER, spirv_join_parts(reader, parts, count, format->bytes));
}

static ir_value *new_floats(struct spirv_reader *reader, uint32_t count)
{
    spirv_require_vector(reader, result_type(reader), TYPE_FLOAT, count);
    return spirv_new_words(reader, result_type(reader));
}

static void unpack_normalised(struct spirv_reader *reader, const struct spirv_normalised *format)
{
    const ir_value packed = scalar_operand(reader, FIRST_GLSL_OPERAND, TYPE_INTEGER);
    const uint32_t count = WORD_BYTES / format->bytes;
    ir_value *words = new_floats(reader, count);
    for (uint32_t i = 0; i < count; i++) {
        const ir_value part = spirv_extract_part(reader, packed, format->bytes, i, format->is_signed);
        words[i] = with_real(reader, IR_FLOAT_MULTIPLY, unary(reader, IR_SIGNED_TO_FLOAT, part), 1.0f / format->scale);
        if (format->is_signed)
            words[i] = with_real(reader, IR_FLOAT_MAX, words[i], -1.0f);
    }
    set_result(reader, words);
}

bool spirv_glsl_packing(struct spirv_reader *reader)
{
    const uint32_t number = word(reader, GLSL_NUMBER);
    if (number == GLSLstd450PackDouble2x32 || number == GLSLstd450UnpackDouble2x32) {
        const struct spirv_value value = operand(reader, FIRST_GLSL_OPERAND);
        if (value.type->words != 2 || result_type(reader)->words != 2)
            INVALID(reader, "its operand and result must have 64 bits");
        set_result(reader, value.words);
        return true;
    }
    if (number == GLSLstd450PackHalf2x16) {
        const ir_value *pair = spirv_vector_operand(reader, FIRST_GLSL_OPERAND, TYPE_FLOAT, 2);
        spirv_set_scalar_result(reader, TYPE_INTEGER, binary(reader, IR_PACK_HALVES, pair[0], pair[1]));
        return true;
    }
    if (number == GLSLstd450UnpackHalf2x16) {
        const ir_value packed = scalar_operand(reader, FIRST_GLSL_OPERAND, TYPE_INTEGER);
        ir_value *words = new_floats(reader, 2);
        words[0] = unary(reader, IR_UNPACK_LOW_HALF, packed);
        words[1] = unary(reader, IR_UNPACK_HIGH_HALF, packed);
        set_result(reader, words);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(normalised_formats); i++) {
        const struct spirv_normalised *format = &normalised_formats[i];
        if (number == (uint32_t)format->pack)
            pack_normalised(reader, format);
        else if (number == (uint32_t)format->unpack)
            unpack_normalised(reader, format);
        else
            continue;
        return true;
    }
    return false;
}
