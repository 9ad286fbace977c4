#include "compiler/spirv/numbers/bits.h"

#include "compiler/spirv/values/types.h"

ir_value spirv_extract_part(struct spirv_reader *reader, ir_value value, uint32_t bytes, uint32_t index, bool is_signed)
{
    const uint32_t width = 8 * bytes;
    if (bytes == WORD_BYTES)
        return value;
    if (!is_signed)
        return with_integer(reader, IR_AND, with_integer(reader, IR_SHIFT_RIGHT, value, width * index),
                            scalar_mask(bytes));
    const ir_value top = with_integer(reader, IR_SHIFT_LEFT, value, 32 - width * (index + 1));
    return with_integer(reader, IR_SHIFT_RIGHT_SIGNED, top, 32 - width);
}

ir_value spirv_join_parts(struct spirv_reader *reader, const ir_value *parts, uint32_t count, uint32_t bytes)
{
    ir_value joined = parts[0];
    for (uint32_t i = 1; i < count; i++)
        joined = binary(reader, IR_OR, joined, with_integer(reader, IR_SHIFT_LEFT, parts[i], 8 * bytes * i));
    return joined;
}

ir_value spirv_highest_bit(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value zeros = unary(reader, IR_LEADING_ZEROS, x[0]);
    return binary(reader, IR_SUBTRACT, integer(reader, 31), zeros);
}

ir_value spirv_lowest_bit(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value alone = binary(reader, IR_AND, x[0], binary(reader, IR_SUBTRACT, reader->zero, x[0]));
    return spirv_highest_bit(reader, &alone);
}

static ir_value shifted_and_masked(struct spirv_reader *reader, ir_value value, uint32_t shift, uint32_t mask)
{
    return with_integer(reader, IR_AND, with_integer(reader, IR_SHIFT_RIGHT, value, shift), mask);
}

/* Sums the bits in fields of 2, 4, 8, 16 and 32. */
ir_value spirv_count_bits(struct spirv_reader *reader, const ir_value *x)
{
    const bool wide = ir_at(&reader->builder.program, x[0])->maximum > UINT16_MAX;
    ir_value sums = binary(reader, IR_SUBTRACT, x[0], shifted_and_masked(reader, x[0], 1, 0x55555555));
    const ir_value low_pairs = with_integer(reader, IR_AND, sums, 0x33333333);
    sums = binary(reader, IR_ADD, low_pairs, shifted_and_masked(reader, sums, 2, 0x33333333));
    sums = binary(reader, IR_ADD, sums, with_integer(reader, IR_SHIFT_RIGHT, sums, 4));
    sums = with_integer(reader, IR_AND, sums, 0x0f0f0f0f);
    sums = binary(reader, IR_ADD, sums, with_integer(reader, IR_SHIFT_RIGHT, sums, 8));
    if (wide)
        sums = binary(reader, IR_ADD, sums, with_integer(reader, IR_SHIFT_RIGHT, sums, 16));
    return with_integer(reader, IR_AND, sums, 0x3f);
}

/* Swaps the neighbours among fields of 1, 2, 4, 8 and 16. */
ir_value spirv_reverse_bits(struct spirv_reader *reader, const ir_value *x)
{
    static const uint32_t masks[] = { 0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff };
    ir_value value = x[0];
    for (uint32_t i = 0; i < COUNT_OF(masks); i++) {
        const ir_value up = with_integer(reader, IR_SHIFT_LEFT, with_integer(reader, IR_AND, value, masks[i]), 1u << i);
        value = binary(reader, IR_OR, up, shifted_and_masked(reader, value, 1u << i, masks[i]));
    }
    return with_integer(reader, IR_ROTATE_RIGHT, value, 16);
}

/* Shift counts are taken mod 32, so of the widths 0 and 32 one always needs a select. */
static ir_value unless_empty(struct spirv_reader *reader, ir_value width, ir_value value)
{
    return choose(reader, with_integer(reader, IR_EQUAL, width, 0), reader->zero, value);
}

static ir_value field_mask(struct spirv_reader *reader, ir_value width)
{
    const ir_value rest = binary(reader, IR_SUBTRACT, reader->zero, width);
    return unless_empty(reader, width, binary(reader, IR_SHIFT_RIGHT, integer(reader, UINT32_MAX), rest));
}

ir_value spirv_insert_field(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value mask = binary(reader, IR_SHIFT_LEFT, field_mask(reader, x[3]), x[2]);
    /* The field's old bits take no part, so a word that was never set can be filled field by field. */
    const ir_value kept = binary(reader, IR_AND, x[0], with_integer(reader, IR_XOR, mask, UINT32_MAX));
    return binary(reader, IR_OR, kept, binary(reader, IR_AND, binary(reader, IR_SHIFT_LEFT, x[1], x[2]), mask));
}

ir_value spirv_extract_unsigned_field(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value mask = field_mask(reader, x[2]);
    return binary(reader, IR_AND, binary(reader, IR_SHIFT_RIGHT, x[0], x[1]), mask);
}

ir_value spirv_extract_signed_field(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value rest = binary(reader, IR_SUBTRACT, integer(reader, 32), x[2]);
    const ir_value top = binary(reader, IR_SHIFT_LEFT, x[0], binary(reader, IR_SUBTRACT, rest, x[1]));
    return unless_empty(reader, x[2], binary(reader, IR_SHIFT_RIGHT_SIGNED, top, rest));
}
