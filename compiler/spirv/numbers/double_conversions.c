#include "compiler/spirv/numbers/double_conversions.h"

#include "compiler/spirv/numbers/double_parts.h"

enum {
    FLOAT_EXPONENT_BITS = 8,
    FLOAT_FRACTION_BITS = 23,
    FLOAT_BIAS = 127,
    HALF_EXPONENT_BITS = 5,
    HALF_FRACTION_BITS = 10,
    FARTHEST_SCALING = 4096, /* takes any double past either end of the range */
};

/* A denormal float is a normal double, so its fraction is first shifted up to where a hidden bit would be. */
struct spirv_pair spirv_double_from_float(struct spirv_reader *reader, ir_value number)
{
    const uint32_t widening = FLOAT_FRACTION_BITS - DOUBLE_HIGH_FRACTION_BITS;
    const ir_value size = with_integer(reader, IR_AND, number, ~SIGN_BIT);
    const ir_value zeros =
        with_integer(reader, IR_MAX_UNSIGNED, unary(reader, IR_LEADING_ZEROS, size), FLOAT_EXPONENT_BITS);
    const ir_value count = with_integer(reader, IR_SUBTRACT, zeros, FLOAT_EXPONENT_BITS);
    const ir_value normal = binary(reader, IR_SHIFT_LEFT, size, count);

    const ir_value is_finite =
        with_integer(reader, IR_LESS_UNSIGNED, size, (2u * FLOAT_BIAS + 1) << FLOAT_FRACTION_BITS);
    const ir_value for_finite = binary(reader, IR_SUBTRACT, integer(reader, DOUBLE_BIAS - FLOAT_BIAS), count);
    const ir_value rebiasing = choose(reader, is_finite, for_finite, integer(reader, 2 * (DOUBLE_BIAS - FLOAT_BIAS)));
    ir_value high = with_integer(reader, IR_SHIFT_RIGHT, normal, widening);
    high = binary(reader, IR_ADD, high, with_integer(reader, IR_SHIFT_LEFT, rebiasing, DOUBLE_HIGH_FRACTION_BITS));
    high = choose(reader, with_integer(reader, IR_EQUAL, size, 0), size, high);
    high = binary(reader, IR_OR, high, with_integer(reader, IR_AND, number, SIGN_BIT));
    return (struct spirv_pair){ with_integer(reader, IR_SHIFT_LEFT, normal, 32 - widening), high };
}

/* The parts of an infinity or a NaN overflow, so a NaN only needs a bit of its fraction set. */
static ir_value narrow(struct spirv_reader *reader, struct spirv_pair a, uint32_t exponent_bits, uint32_t fraction_bits)
{
    const ir_value bits = spirv_double_join_narrow(reader, spirv_double_split(reader, a), exponent_bits, fraction_bits);
    return binary(reader, IR_OR, bits,
                  with_integer(reader, IR_SHIFT_LEFT, spirv_double_class(reader, a).is_nan, fraction_bits - 1));
}

ir_value spirv_double_to_float(struct spirv_reader *reader, struct spirv_pair a)
{
    return narrow(reader, a, FLOAT_EXPONENT_BITS, FLOAT_FRACTION_BITS);
}

ir_value spirv_double_to_half(struct spirv_reader *reader, struct spirv_pair a)
{
    return narrow(reader, a, HALF_EXPONENT_BITS, HALF_FRACTION_BITS);
}

static struct double_parts parts_of_long(struct spirv_reader *reader, struct spirv_pair a, bool is_signed)
{
    struct double_parts parts = { .power = integer(reader, 0) };
    parts.sign = is_signed ? with_integer(reader, IR_AND, a.high, SIGN_BIT) : parts.power;
    parts.significand = spirv_long_with_sign(reader, a, parts.sign);
    return parts;
}

struct spirv_pair spirv_double_from_long(struct spirv_reader *reader, struct spirv_pair a, bool is_signed)
{
    return spirv_double_join(reader, parts_of_long(reader, a, is_signed));
}

ir_value spirv_float_from_long(struct spirv_reader *reader, struct spirv_pair a, bool is_signed)
{
    return spirv_double_join_narrow(reader, parts_of_long(reader, a, is_signed), FLOAT_EXPONENT_BITS,
                                    FLOAT_FRACTION_BITS);
}

struct spirv_pair spirv_double_to_long(struct spirv_reader *reader, struct spirv_pair a)
{
    const uint32_t room = 63 - DOUBLE_FRACTION_BITS;
    const struct double_parts parts = spirv_double_split(reader, a);
    const struct spirv_pair raised = long_shift_by(reader, IR_SHIFT_LEFT, parts.significand, room);
    const ir_value count = binary(reader, IR_SUBTRACT, integer(reader, room), parts.power);
    const struct spirv_pair size = spirv_long_shift(reader, IR_SHIFT_RIGHT, raised, count);
    const ir_value has_whole_part = with_integer(reader, IR_LESS_UNSIGNED, count, 64);
    return spirv_long_with_sign(reader, spirv_pair_choose(reader, has_whole_part, size, spirv_pair_constant(reader, 0)),
                                a.high);
}

struct spirv_pair spirv_double_ldexp(struct spirv_reader *reader, struct spirv_pair a, ir_value exponent)
{
    struct double_parts parts = spirv_double_split(reader, a);
    exponent = with_integer(reader, IR_MIN_SIGNED, exponent, FARTHEST_SCALING);
    exponent = with_integer(reader, IR_MAX_SIGNED, exponent, (uint32_t)-FARTHEST_SCALING);
    parts.power = binary(reader, IR_ADD, parts.power, exponent);
    const struct spirv_pair scaled = spirv_double_join(reader, parts);
    return spirv_pair_choose(reader, spirv_double_class(reader, a).is_special, a, scaled);
}

struct spirv_pair spirv_double_frexp(struct spirv_reader *reader, struct spirv_pair a, ir_value *exponent)
{
    const struct double_parts parts =
        spirv_double_normalise(reader, spirv_double_split(reader, a), DOUBLE_FRACTION_BITS);
    const struct double_class class = spirv_double_class(reader, a);
    const ir_value stays = binary(reader, IR_OR, class.is_zero, class.is_special);
    const ir_value found = with_integer(reader, IR_ADD, parts.power, DOUBLE_FRACTION_BITS + 1);
    *exponent = choose(reader, stays, integer(reader, 0), found);
    /* The hidden bit adds 1 to the exponent's field. */
    const ir_value high =
        with_integer(reader, IR_ADD, parts.significand.high, (DOUBLE_BIAS - 2) << DOUBLE_HIGH_FRACTION_BITS);
    const struct spirv_pair fraction = { parts.significand.low, binary(reader, IR_OR, high, parts.sign) };
    return spirv_pair_choose(reader, stays, a, fraction);
}
