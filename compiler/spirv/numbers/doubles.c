/* Each operation works out its result for ordinary numbers, exactly or with a sticky bit, and has it rounded. It then
 * selects among the results for zeros, infinities and NaNs. */
#include "compiler/spirv/numbers/doubles.h"

static ir_value either(struct spirv_reader *reader, ir_value a, ir_value b)
{
    return binary(reader, IR_OR, a, b);
}

static ir_value both(struct spirv_reader *reader, ir_value a, ir_value b)
{
    return binary(reader, IR_AND, a, b);
}

static struct double_parts split_normalised(struct spirv_reader *reader, struct spirv_pair a)
{
    return spirv_double_normalise(reader, spirv_double_split(reader, a), DOUBLE_FRACTION_BITS);
}

static struct spirv_pair infinity_if(struct spirv_reader *reader, struct spirv_pair a, ir_value condition,
                                     ir_value sign)
{
    return spirv_double_unless(reader, a, condition, with_integer(reader, IR_OR, sign, DOUBLE_HIGH_INFINITY));
}

/* Any low word will do for a NaN. */
static struct spirv_pair nan_if(struct spirv_reader *reader, struct spirv_pair a, ir_value condition)
{
    return (struct spirv_pair){ a.low, choose(reader, condition, integer(reader, DOUBLE_HIGH_NAN), a.high) };
}

struct spirv_pair spirv_double_negate(struct spirv_reader *reader, struct spirv_pair a)
{
    return (struct spirv_pair){ a.low, with_integer(reader, IR_XOR, a.high, SIGN_BIT) };
}

struct spirv_pair spirv_double_add(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b)
{
    enum {
        EXTRA_BITS = 10 /* leaves room for a carry */
    };
    const struct spirv_pair size_a = spirv_double_absolute(reader, a), size_b = spirv_double_absolute(reader, b);
    const ir_value b_is_larger = spirv_long_compare(reader, IR_LESS_UNSIGNED, size_a, size_b);
    const struct spirv_pair larger = spirv_pair_choose(reader, b_is_larger, b, a);
    struct double_parts sum = spirv_double_split(reader, larger);
    const struct double_parts smaller = spirv_double_split(reader, spirv_pair_choose(reader, b_is_larger, a, b));

    const ir_value signs = binary(reader, IR_XOR, a.high, b.high);
    const ir_value distance = binary(reader, IR_SUBTRACT, sum.power, smaller.power);
    struct spirv_pair term = long_shift_by(reader, IR_SHIFT_LEFT, smaller.significand, EXTRA_BITS);
    term = spirv_long_with_sign(reader, spirv_double_shift_out(reader, term, distance), signs);
    sum.significand = spirv_long_add(reader, long_shift_by(reader, IR_SHIFT_LEFT, sum.significand, EXTRA_BITS), term);
    sum.power = with_integer(reader, IR_SUBTRACT, sum.power, EXTRA_BITS);
    /* x - x is +0, and -0 + -0 is -0. */
    const ir_value is_zero = spirv_long_is_zero(reader, sum.significand);
    sum.sign = choose(reader, is_zero, both(reader, sum.sign, smaller.sign), sum.sign);

    /* A NaN counts as larger than all else. Two infinities that cancel are a NaN too. */
    const ir_value is_special = spirv_double_class(reader, larger).is_special;
    const struct spirv_pair result = spirv_pair_choose(reader, is_special, larger, spirv_double_join(reader, sum));
    return nan_if(reader, result, both(reader, is_special, is_zero));
}

struct spirv_pair spirv_double_multiply(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b)
{
    enum {
        DROPPED_BITS = 2 * 53 - 64
    };
    const struct double_parts first = split_normalised(reader, a), second = split_normalised(reader, b);
    const struct spirv_pair x = first.significand, y = second.significand;
    /* The product's four words are lowest.low, middle.low and the two of `highest`. */
    const struct spirv_pair lowest = spirv_long_product(reader, x.low, y.low);
    struct spirv_pair middle = long_add_word(reader, spirv_long_product(reader, x.low, y.high), lowest.high);
    middle = spirv_long_add(reader, middle, spirv_long_product(reader, x.high, y.low));
    const struct spirv_pair highest = long_add_word(reader, spirv_long_product(reader, x.high, y.high), middle.high);

    struct double_parts product = { .significand = long_shift_by(reader, IR_SHIFT_LEFT, highest, 64 - DROPPED_BITS) };
    product.significand.low =
        either(reader, product.significand.low, with_integer(reader, IR_SHIFT_RIGHT, middle.low, DROPPED_BITS - 32));
    const ir_value rest =
        either(reader, with_integer(reader, IR_SHIFT_LEFT, middle.low, 64 - DROPPED_BITS), lowest.low);
    product.significand = spirv_double_stick(reader, product.significand, rest);
    product.sign = binary(reader, IR_XOR, first.sign, second.sign);
    product.power = with_integer(reader, IR_ADD, binary(reader, IR_ADD, first.power, second.power), DROPPED_BITS);

    const struct double_class class_a = spirv_double_class(reader, a), class_b = spirv_double_class(reader, b);
    const ir_value any_special = either(reader, class_a.is_special, class_b.is_special);
    const ir_value is_invalid = both(reader, any_special, either(reader, class_a.is_zero, class_b.is_zero));
    const ir_value is_nan = either(reader, either(reader, class_a.is_nan, class_b.is_nan), is_invalid);
    return nan_if(reader, infinity_if(reader, spirv_double_join(reader, product), any_special, product.sign), is_nan);
}

/* The next digit of a quotient or a root. The mask changes nothing, but makes products with the digit cheap. */
static struct spirv_pair digit_of(struct spirv_reader *reader, struct spirv_pair remainder, ir_value inverse,
                                  float scale)
{
    const ir_value ratio = float_multiply(reader, spirv_long_estimate(reader, remainder), inverse);
    const ir_value digit = unary(reader, IR_FLOAT_TO_UNSIGNED, with_real(reader, IR_FLOAT_MULTIPLY, ratio, scale));
    return spirv_long_from_word(reader, with_integer(reader, IR_AND, digit, (1u << 20) - 1), false);
}

/* `found` is 1 too low if `step` can still be taken from the remainder. Adds two bits, of which the last is sticky. */
static struct spirv_pair finish_digits(struct spirv_reader *reader, struct spirv_pair found,
                                       struct spirv_pair remainder, struct spirv_pair step)
{
    const ir_value is_right = spirv_long_compare(reader, IR_LESS_UNSIGNED, remainder, step);
    remainder = spirv_pair_choose(reader, is_right, remainder, spirv_long_subtract(reader, remainder, step));
    found = long_shift_by(reader, IR_SHIFT_LEFT, long_add_word(reader, found, negation(reader, is_right)), 2);
    return spirv_double_stick(reader, found, either(reader, remainder.low, remainder.high));
}

/* Long division in three digits of 18 bits. An estimated digit may be 1 too low, which leaves a remainder under twice
 * the divisor, and the next digit makes up for it. The shifted remainder wraps, but the difference is small and exact.
 */
struct spirv_pair spirv_double_divide(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b)
{
    enum {
        DIGITS = 3,
        DIGIT_BITS = 18,
    };
    const struct double_parts dividend = split_normalised(reader, a), divisor = split_normalised(reader, b);
    const ir_value size = with_real(reader, IR_FLOAT_MAX, spirv_long_estimate(reader, divisor.significand), 0x1p52f);
    const ir_value inverse = unary(reader, IR_RECIPROCAL, size);
    struct spirv_pair found = spirv_pair_constant(reader, 0), remainder = dividend.significand;
    for (uint32_t i = 0; i < DIGITS; i++) {
        const struct spirv_pair digit = digit_of(reader, remainder, inverse, SPIRV_ERRS_LOW * (1 << DIGIT_BITS));
        found = spirv_long_add(reader, long_shift_by(reader, IR_SHIFT_LEFT, found, DIGIT_BITS), digit);
        remainder = long_shift_by(reader, IR_SHIFT_LEFT, remainder, DIGIT_BITS);
        remainder = spirv_long_subtract(reader, remainder, spirv_long_multiply(reader, digit, divisor.significand));
    }
    struct double_parts quotient = { .significand = finish_digits(reader, found, remainder, divisor.significand) };
    quotient.sign = binary(reader, IR_XOR, dividend.sign, divisor.sign);
    quotient.power = with_integer(reader, IR_SUBTRACT, binary(reader, IR_SUBTRACT, dividend.power, divisor.power),
                                  DIGITS * DIGIT_BITS + 2);

    const struct double_class class_a = spirv_double_class(reader, a), class_b = spirv_double_class(reader, b);
    struct spirv_pair result =
        spirv_double_unless(reader, spirv_double_join(reader, quotient), class_b.is_special, quotient.sign);
    result = infinity_if(reader, result, either(reader, class_a.is_special, class_b.is_zero), quotient.sign);
    ir_value is_nan = either(reader, class_a.is_nan, class_b.is_nan);
    is_nan = either(reader, is_nan, both(reader, class_a.is_special, class_b.is_special));
    return nan_if(reader, result, either(reader, is_nan, both(reader, class_a.is_zero, class_b.is_zero)));
}

/* The root of the significand m has 27 bits, and floats give 19 of them. With the remainder r = m - s^2, the root s
 * then lacks r / (s + root m), which is a little more than r / (2 root m). Two such digits bring it to 54 bits. */
struct spirv_pair spirv_double_root(struct spirv_reader *reader, struct spirv_pair a)
{
    static const uint32_t digit_bits[] = { 9, 18 };
    struct double_parts parts = split_normalised(reader, a);
    struct spirv_pair remainder =
        spirv_long_shift(reader, IR_SHIFT_LEFT, parts.significand, with_integer(reader, IR_AND, parts.power, 1));
    const ir_value size = with_real(reader, IR_FLOAT_MAX, spirv_long_estimate(reader, remainder), 0x1p52f);
    const ir_value inverse = unary(reader, IR_RECIPROCAL_ROOT, size);
    const ir_value first =
        unary(reader, IR_FLOAT_TO_UNSIGNED,
              with_real(reader, IR_FLOAT_MULTIPLY, float_multiply(reader, size, inverse), SPIRV_ERRS_LOW));
    struct spirv_pair found = spirv_long_from_word(reader, first, false);
    remainder = spirv_long_subtract(reader, remainder, spirv_long_product(reader, first, first));
    uint32_t added = 0;
    for (size_t i = 0; i < COUNT_OF(digit_bits); added += digit_bits[i++]) {
        const float scale = SPIRV_ERRS_LOW * (float)(1u << digit_bits[i]) / (float)(2u << added);
        const struct spirv_pair digit = digit_of(reader, remainder, inverse, scale);
        const struct spirv_pair before = long_shift_by(reader, IR_SHIFT_LEFT, found, digit_bits[i]);
        found = spirv_long_add(reader, before, digit);
        const struct spirv_pair growth = spirv_long_multiply(reader, digit, spirv_long_add(reader, before, found));
        remainder =
            spirv_long_subtract(reader, long_shift_by(reader, IR_SHIFT_LEFT, remainder, 2 * digit_bits[i]), growth);
    }
    struct spirv_pair to_next_square = long_shift_by(reader, IR_SHIFT_LEFT, found, 1);
    to_next_square.low = with_integer(reader, IR_OR, to_next_square.low, 1);
    parts.significand = finish_digits(reader, found, remainder, to_next_square);
    parts.power =
        with_integer(reader, IR_SUBTRACT, with_integer(reader, IR_SHIFT_RIGHT_SIGNED, parts.power, 1), added + 2);

    const struct double_class class = spirv_double_class(reader, a);
    const ir_value is_own_root = either(reader, class.is_zero, class.is_special);
    const struct spirv_pair result = spirv_pair_choose(reader, is_own_root, a, spirv_double_join(reader, parts));
    const ir_value is_negative = with_integer(reader, IR_LESS_SIGNED, a.high, 0);
    return nan_if(reader, result, both(reader, is_negative, negation(reader, class.is_zero)));
}

/* A signed integer that is ordered as the doubles are, and is 0 for both zeros. */
static struct spirv_pair rank_of(struct spirv_reader *reader, struct spirv_pair a)
{
    return spirv_long_with_sign(reader, spirv_double_absolute(reader, a), a.high);
}

ir_value spirv_double_compare(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a, struct spirv_pair b)
{
    const struct spirv_pair rank_a = rank_of(reader, a), rank_b = rank_of(reader, b);
    const ir_value holds =
        op == IR_FLOAT_LESS_EQUAL
            ? negation(reader, spirv_long_compare(reader, IR_LESS_SIGNED, rank_b, rank_a))
            : spirv_long_compare(reader, op == IR_FLOAT_LESS ? IR_LESS_SIGNED : IR_EQUAL, rank_a, rank_b);
    const ir_value a_is_nan = spirv_double_class(reader, a).is_nan;
    return both(reader, holds, negation(reader, either(reader, a_is_nan, spirv_double_class(reader, b).is_nan)));
}

struct spirv_pair spirv_double_extreme(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a,
                                       struct spirv_pair b)
{
    const bool least = op == IR_FLOAT_MIN;
    const ir_value b_wins = spirv_double_compare(reader, IR_FLOAT_LESS, least ? b : a, least ? a : b);
    return spirv_pair_choose(reader, either(reader, b_wins, spirv_double_class(reader, a).is_nan), b, a);
}

/* From 1 on, rounding adds something to the bits below the point and then clears them; a carry runs on into the
 * exponent, as it should. A smaller number becomes 0 or 1. */
struct spirv_pair spirv_double_round(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a)
{
    const struct spirv_pair size = spirv_double_absolute(reader, a), zero = spirv_pair_constant(reader, 0);
    const ir_value whole_bits = with_integer(
        reader, IR_SUBTRACT, with_integer(reader, IR_SHIFT_RIGHT, size.high, DOUBLE_HIGH_FRACTION_BITS), DOUBLE_BIAS);
    const ir_value count = with_integer(reader, IR_MIN_UNSIGNED, whole_bits, DOUBLE_FRACTION_BITS);
    const struct spirv_pair below_point = spirv_long_shift(
        reader, IR_SHIFT_RIGHT, spirv_pair_constant(reader, (UINT64_C(1) << DOUBLE_FRACTION_BITS) - 1), count);

    struct spirv_pair addend = zero;
    ir_value reaches_one = zero.low;
    if (op == IR_FLOAT_ROUND) {
        const struct spirv_pair unit = long_add_word(reader, below_point, integer(reader, 1));
        const ir_value is_odd =
            negation(reader, spirv_long_is_zero(reader, spirv_long_bitwise(reader, IR_AND, a, unit)));
        addend = long_add_word(reader, long_shift_by(reader, IR_SHIFT_RIGHT, below_point, 1), is_odd);
        addend = spirv_long_bitwise(reader, IR_AND, addend, below_point);
        const uint64_t half = DOUBLE_ONE - (UINT64_C(1) << DOUBLE_FRACTION_BITS);
        reaches_one = spirv_long_compare(reader, IR_LESS_UNSIGNED, spirv_pair_constant(reader, half), size);
    } else if (op != IR_FLOAT_TRUNCATE) {
        const ir_value is_negative = with_integer(reader, IR_LESS_SIGNED, a.high, 0);
        const ir_value goes_outward = op == IR_FLOAT_FLOOR ? is_negative : negation(reader, is_negative);
        addend = spirv_pair_choose(reader, goes_outward, below_point, zero);
        reaches_one = both(reader, goes_outward, negation(reader, spirv_long_is_zero(reader, size)));
    }
    const struct spirv_pair raised = spirv_long_add(reader, a, addend);
    const struct spirv_pair whole =
        spirv_long_bitwise(reader, IR_XOR, raised, spirv_long_bitwise(reader, IR_AND, raised, below_point));
    const ir_value sign = with_integer(reader, IR_AND, a.high, SIGN_BIT);
    const ir_value small = choose(reader, reaches_one, with_integer(reader, IR_OR, sign, DOUBLE_ONE >> 32), sign);
    return spirv_double_unless(reader, whole, with_integer(reader, IR_LESS_SIGNED, whole_bits, 0), small);
}
