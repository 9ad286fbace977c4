#include "compiler/spirv/numbers/scalars.h"

#include "compiler/spirv/numbers/bits.h"
#include "compiler/spirv/numbers/elementary.h"
#include "compiler/spirv/values/halves.h"

static void require_same_width(struct spirv_reader *reader, bool first_is_wide, bool second_is_wide)
{
    if (first_is_wide != second_is_wide)
        INVALID(reader, "its operands and result differ in width");
}

struct spirv_pair spirv_widen(struct spirv_reader *reader, struct spirv_value value, uint32_t index, bool is_signed)
{
    if (value.type->bytes == WIDE_BYTES)
        return (struct spirv_pair){ value.words[2 * index], value.words[2 * index + 1] };
    if (is_half(value.type))
        return one_word(unary(reader, IR_UNPACK_LOW_HALF, value.words[index]));
    return one_word(is_signed ? spirv_extract_part(reader, value.words[index], value.type->bytes, 0, true)
                              : value.words[index]);
}

struct spirv_pair spirv_resize(struct spirv_reader *reader, struct spirv_pair integer, const struct spirv_type *type,
                               bool is_signed)
{
    if (type->bytes != WIDE_BYTES)
        integer.high = IR_NONE;
    else if (!integer.high)
        integer.high = is_signed ? with_integer(reader, IR_SHIFT_RIGHT_SIGNED, integer.low, 31) : reader->zero;
    return integer;
}

struct spirv_pair spirv_convert_float(struct spirv_reader *reader, struct spirv_pair number, bool to_double)
{
    if (to_double)
        return number.high ? number : spirv_double_from_float(reader, number.low);
    return number.high ? one_word(spirv_double_to_float(reader, number)) : number;
}

ir_value *spirv_narrow(struct spirv_reader *reader, const struct spirv_type *type, const struct spirv_pair *scalars)
{
    ir_value *words = spirv_new_words(reader, type);
    const uint32_t count = scalar_count(type);
    const uint32_t rows = type->kind == TYPE_MATRIX ? type->element->count : count;
    for (uint32_t i = 0; i < count; i++) {
        require_same_width(reader, scalars[i].high, type->bytes == WIDE_BYTES);
        if (type->bytes == WIDE_BYTES) {
            words[2 * i] = scalars[i].low;
            words[2 * i + 1] = scalars[i].high;
        } else if (type->bytes == WORD_BYTES) {
            words[i] = scalars[i].low;
        } else if (!is_half(type)) {
            words[i] = with_integer(reader, IR_AND, scalars[i].low, scalar_mask(type->bytes));
        } else if (i % rows % 2) {
            spirv_split_halves(reader, binary(reader, IR_PACK_HALVES, scalars[i - 1].low, scalars[i].low),
                               &words[i - 1]);
        } else if (i % rows == rows - 1) {
            words[i] = binary(reader, IR_PACK_HALVES, scalars[i].low, reader->zero);
        }
    }
    return words;
}

/* The upper 64 bits of a product. A negative factor is 2^64 less than its bits, which takes the other factor off. */
static struct spirv_pair multiply_high(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b,
                                       bool is_signed)
{
    const ir_value lowest = spirv_long_product(reader, a.low, b.low).high;
    const struct spirv_pair first = long_add_word(reader, spirv_long_product(reader, a.high, b.low), lowest);
    const struct spirv_pair second = long_add_word(reader, spirv_long_product(reader, a.low, b.high), first.low);
    struct spirv_pair high = long_add_word(reader, spirv_long_product(reader, a.high, b.high), first.high);
    high = long_add_word(reader, high, second.high);
    for (int i = 0; i < 2 && is_signed; i++) {
        const struct spirv_pair negative = long_shift_by(reader, IR_SHIFT_RIGHT_SIGNED, i ? b : a, 63);
        high = spirv_long_subtract(reader, high, spirv_long_bitwise(reader, IR_AND, negative, i ? a : b));
    }
    return high;
}

struct spirv_pair spirv_binary(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a, struct spirv_pair b)
{
    if (b.low && (op < IR_SHIFT_LEFT || op > IR_ROTATE_RIGHT))
        require_same_width(reader, a.high, b.high);
    if (a.high && (op == IR_MULTIPLY_HIGH || op == IR_MULTIPLY_HIGH_SIGNED))
        return multiply_high(reader, a, b, op == IR_MULTIPLY_HIGH_SIGNED);
    return a.high ? spirv_pair_apply(reader, op, a, b) : one_word(binary(reader, op, a.low, b.low));
}

struct spirv_pair spirv_unary(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a)
{
    return spirv_binary(reader, op, a, one_word(IR_NONE));
}

struct spirv_pair spirv_choose(struct spirv_reader *reader, ir_value condition, struct spirv_pair if_true,
                               struct spirv_pair if_false)
{
    require_same_width(reader, if_true.high, if_false.high);
    return if_true.high ? spirv_pair_choose(reader, condition, if_true, if_false)
                        : one_word(choose(reader, condition, if_true.low, if_false.low));
}

struct spirv_pair spirv_quotient(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b)
{
    require_same_width(reader, a.high, b.high);
    return a.high ? spirv_double_divide(reader, a, b) : one_word(float_divide(reader, a.low, b.low));
}

struct spirv_pair spirv_root(struct spirv_reader *reader, struct spirv_pair a)
{
    return a.high ? spirv_double_root(reader, a) : one_word(spirv_square_root(reader, &a.low));
}

struct spirv_pair spirv_real_like(struct spirv_reader *reader, struct spirv_pair like, float number)
{
    const double wide = number;
    uint64_t bits;
    memcpy(&bits, &wide, sizeof bits);
    return like.high ? spirv_pair_constant(reader, bits) : one_word(real(reader, number));
}

struct spirv_pair spirv_integer_like(struct spirv_reader *reader, struct spirv_pair like, int32_t number)
{
    return like.high ? spirv_pair_constant(reader, (uint64_t)(int64_t)number)
                     : one_word(integer(reader, (uint32_t)number));
}
