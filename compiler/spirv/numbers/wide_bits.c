#include "compiler/spirv/numbers/wide_bits.h"

#include "compiler/spirv/numbers/bits.h"

/* A word without a set bit gives -1, which stays -1 when 32 is ORed into it. */
struct spirv_pair spirv_wide_highest_bit(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const ir_value above = with_integer(reader, IR_OR, spirv_highest_bit(reader, &x->high), 32);
    return one_word(binary(reader, IR_MAX_SIGNED, above, spirv_highest_bit(reader, &x->low)));
}

struct spirv_pair spirv_wide_lowest_bit(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const ir_value above = with_integer(reader, IR_OR, spirv_lowest_bit(reader, &x->high), 32);
    return one_word(binary(reader, IR_MIN_UNSIGNED, above, spirv_lowest_bit(reader, &x->low)));
}

struct spirv_pair spirv_wide_count_bits(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const ir_value below = spirv_count_bits(reader, &x->low);
    return one_word(binary(reader, IR_ADD, below, spirv_count_bits(reader, &x->high)));
}

struct spirv_pair spirv_wide_reverse_bits(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const ir_value low = spirv_reverse_bits(reader, &x->high);
    return (struct spirv_pair){ low, spirv_reverse_bits(reader, &x->low) };
}

/* The `width` bits from `offset` up, moved down to bit 0 by the shift `down`. */
static struct spirv_pair take_field(struct spirv_reader *reader, struct spirv_pair value, ir_value offset,
                                    ir_value width, enum ir_op down)
{
    const ir_value rest = binary(reader, IR_SUBTRACT, integer(reader, 64), width);
    const struct spirv_pair top =
        spirv_binary(reader, IR_SHIFT_LEFT, value, one_word(binary(reader, IR_SUBTRACT, rest, offset)));
    const struct spirv_pair field = spirv_binary(reader, down, top, one_word(rest));
    return spirv_choose(reader, with_integer(reader, IR_EQUAL, width, 0),
                        (struct spirv_pair){ reader->zero, reader->zero }, field);
}

struct spirv_pair spirv_wide_insert_field(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const struct spirv_pair ones = spirv_integer_like(reader, x[0], -1);
    const struct spirv_pair mask =
        spirv_binary(reader, IR_SHIFT_LEFT, take_field(reader, ones, reader->zero, x[3].low, IR_SHIFT_RIGHT), x[2]);
    const struct spirv_pair kept = spirv_binary(reader, IR_AND, x[0], spirv_binary(reader, IR_XOR, mask, ones));
    return spirv_binary(reader, IR_OR, kept,
                        spirv_binary(reader, IR_AND, spirv_binary(reader, IR_SHIFT_LEFT, x[1], x[2]), mask));
}

struct spirv_pair spirv_wide_extract_unsigned_field(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return take_field(reader, x[0], x[1].low, x[2].low, IR_SHIFT_RIGHT);
}

struct spirv_pair spirv_wide_extract_signed_field(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return take_field(reader, x[0], x[1].low, x[2].low, IR_SHIFT_RIGHT_SIGNED);
}
