#include "compiler/spirv/numbers/double_parts.h"

struct spirv_pair spirv_double_absolute(struct spirv_reader *reader, struct spirv_pair a)
{
    return (struct spirv_pair){ a.low, with_integer(reader, IR_AND, a.high, ~SIGN_BIT) };
}

struct double_class spirv_double_class(struct spirv_reader *reader, struct spirv_pair a)
{
    const struct spirv_pair size = spirv_double_absolute(reader, a);
    const ir_value with_low = binary(reader, IR_OR, size.high, with_integer(reader, IR_MIN_UNSIGNED, size.low, 1));
    struct double_class class;
    class.is_zero = spirv_long_is_zero(reader, size);
    class.is_special = negation(reader, with_integer(reader, IR_LESS_UNSIGNED, size.high, DOUBLE_HIGH_INFINITY));
    class.is_nan = binary(reader, IR_LESS_UNSIGNED, integer(reader, DOUBLE_HIGH_INFINITY), with_low);
    return class;
}

/* A denormal has the exponent 1 and no hidden bit. So taking the exponent less 1 off the high word leaves that bit
 * just where it belongs. */
struct double_parts spirv_double_split(struct spirv_reader *reader, struct spirv_pair a)
{
    const ir_value size = spirv_double_absolute(reader, a).high;
    const ir_value field = with_integer(reader, IR_SHIFT_RIGHT, size, DOUBLE_HIGH_FRACTION_BITS);
    const ir_value above_least = with_integer(reader, IR_SUBTRACT, with_integer(reader, IR_MAX_UNSIGNED, field, 1), 1);
    const ir_value high =
        binary(reader, IR_SUBTRACT, size, with_integer(reader, IR_SHIFT_LEFT, above_least, DOUBLE_HIGH_FRACTION_BITS));
    struct double_parts parts = { .significand.low = a.low };
    parts.significand.high = with_integer(reader, IR_AND, high, (2u << DOUBLE_HIGH_FRACTION_BITS) - 1);
    parts.sign = with_integer(reader, IR_AND, a.high, SIGN_BIT);
    parts.power = with_integer(reader, IR_SUBTRACT, above_least, DOUBLE_BIAS - 1 + DOUBLE_FRACTION_BITS);
    return parts;
}

struct double_parts spirv_double_normalise(struct spirv_reader *reader, struct double_parts parts, uint32_t top)
{
    const ir_value count =
        with_integer(reader, IR_SUBTRACT, spirv_long_leading_zeros(reader, parts.significand), 63 - top);
    parts.significand = spirv_long_shift(reader, IR_SHIFT_LEFT, parts.significand, count);
    /* This changes nothing, but shows the builder the range, which makes products cheaper. */
    parts.significand.high = with_integer(reader, IR_AND, parts.significand.high, UINT32_MAX >> (63 - top));
    parts.power = binary(reader, IR_SUBTRACT, parts.power, count);
    return parts;
}

static ir_value stick(struct spirv_reader *reader, ir_value word, ir_value rest)
{
    return binary(reader, IR_OR, word, with_integer(reader, IR_MIN_UNSIGNED, rest, 1));
}

struct spirv_pair spirv_double_stick(struct spirv_reader *reader, struct spirv_pair significand, ir_value rest)
{
    return (struct spirv_pair){ stick(reader, significand.low, rest), significand.high };
}

struct spirv_pair spirv_double_shift_out(struct spirv_reader *reader, struct spirv_pair significand, ir_value count)
{
    count = with_integer(reader, IR_MIN_UNSIGNED, count, 63);
    const struct spirv_pair shifted = spirv_long_shift(reader, IR_SHIFT_RIGHT, significand, count);
    const struct spirv_pair lost =
        spirv_long_bitwise(reader, IR_XOR, significand, spirv_long_shift(reader, IR_SHIFT_LEFT, shifted, count));
    return spirv_double_stick(reader, shifted, binary(reader, IR_OR, lost.low, lost.high));
}

/* Whether to add 1 to what is left of `word` without its lowest `dropped` bits. */
static ir_value rounds_up(struct spirv_reader *reader, ir_value word, uint32_t dropped)
{
    const ir_value is_odd = with_integer(reader, IR_AND, with_integer(reader, IR_SHIFT_RIGHT, word, dropped), 1);
    const ir_value rest = binary(reader, IR_ADD, with_integer(reader, IR_AND, word, (1u << dropped) - 1), is_odd);
    return binary(reader, IR_LESS_UNSIGNED, integer(reader, 1u << (dropped - 1)), rest);
}

struct spirv_pair spirv_double_unless(struct spirv_reader *reader, struct spirv_pair a, ir_value condition,
                                      ir_value high)
{
    return spirv_pair_choose(reader, condition, (struct spirv_pair){ integer(reader, 0), high }, a);
}

/* For a number with its highest 1 at bit 63. */
struct exponent_field {
    ir_value less_one; /* adding the significand, with its hidden bit and any carry from rounding, completes it */
    ir_value deficit;  /* by how many places a denormal lies below the least normal number */
};

static struct exponent_field exponent_of(struct spirv_reader *reader, ir_value power, uint32_t bias)
{
    const ir_value wanted = with_integer(reader, IR_ADD, power, 63 + bias - 1);
    const ir_value less_one = with_integer(reader, IR_MAX_SIGNED, wanted, 0);
    return (struct exponent_field){ less_one, binary(reader, IR_SUBTRACT, less_one, wanted) };
}

struct spirv_pair spirv_double_join(struct spirv_reader *reader, struct double_parts parts)
{
    const uint32_t dropped = 63 - DOUBLE_FRACTION_BITS;
    const ir_value is_zero = spirv_long_is_zero(reader, parts.significand);
    parts = spirv_double_normalise(reader, parts, 63);
    const struct exponent_field exponent = exponent_of(reader, parts.power, DOUBLE_BIAS);
    const struct spirv_pair exact = spirv_double_shift_out(reader, parts.significand, exponent.deficit);
    const struct spirv_pair kept = long_shift_by(reader, IR_SHIFT_RIGHT, exact, dropped);
    struct spirv_pair result = long_add_word(reader, kept, rounds_up(reader, exact.low, dropped));
    result.high = binary(reader, IR_ADD, result.high,
                         with_integer(reader, IR_SHIFT_LEFT, exponent.less_one, DOUBLE_HIGH_FRACTION_BITS));
    const ir_value overflows =
        negation(reader, with_integer(reader, IR_LESS_UNSIGNED, exponent.less_one, 2 * DOUBLE_BIAS));
    result = spirv_double_unless(reader, result, overflows, integer(reader, DOUBLE_HIGH_INFINITY));
    result.high = binary(reader, IR_OR, choose(reader, is_zero, integer(reader, 0), result.high), parts.sign);
    return result;
}

ir_value spirv_double_join_narrow(struct spirv_reader *reader, struct double_parts parts, uint32_t exponent_bits,
                                  uint32_t fraction_bits)
{
    const uint32_t dropped = 31 - fraction_bits, special = (1u << exponent_bits) - 1;
    const ir_value is_zero = spirv_long_is_zero(reader, parts.significand);
    parts = spirv_double_normalise(reader, parts, 63);
    const struct exponent_field exponent = exponent_of(reader, parts.power, special / 2);
    const ir_value top = stick(reader, parts.significand.high, parts.significand.low);
    const ir_value count = with_integer(reader, IR_MIN_UNSIGNED, exponent.deficit, 31);
    const ir_value shifted = binary(reader, IR_SHIFT_RIGHT, top, count);
    const ir_value exact =
        stick(reader, shifted, binary(reader, IR_XOR, top, binary(reader, IR_SHIFT_LEFT, shifted, count)));
    const ir_value field = with_integer(
        reader, IR_SHIFT_LEFT, with_integer(reader, IR_MIN_UNSIGNED, exponent.less_one, special), fraction_bits);
    ir_value size = binary(reader, IR_ADD, field, with_integer(reader, IR_SHIFT_RIGHT, exact, dropped));
    size = binary(reader, IR_ADD, size, rounds_up(reader, exact, dropped));
    size = with_integer(reader, IR_MIN_UNSIGNED, size, special << fraction_bits);
    size = choose(reader, is_zero, integer(reader, 0), size);
    return binary(reader, IR_OR, size,
                  with_integer(reader, IR_SHIFT_RIGHT, parts.sign, 31 - exponent_bits - fraction_bits));
}
