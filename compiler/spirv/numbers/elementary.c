#include "compiler/spirv/numbers/elementary.h"

#define LOG2_E 1.44269504088896f
#define LN_2 0.693147180559945f

static ir_value times(struct spirv_reader *reader, ir_value value, float factor)
{
    return with_real(reader, IR_FLOAT_MULTIPLY, value, factor);
}

static ir_value plus(struct spirv_reader *reader, ir_value value, float term)
{
    return with_real(reader, IR_FLOAT_ADD, value, term);
}

static ir_value taken_from(struct spirv_reader *reader, float whole, ir_value value)
{
    return float_subtract(reader, real(reader, whole), value);
}

static ir_value magnitude_of(struct spirv_reader *reader, ir_value value)
{
    return unary(reader, IR_FLOAT_ABSOLUTE, value);
}

/* Unlike x times its reciprocal root, this is right at 0 and at infinity. */
static ir_value root_of(struct spirv_reader *reader, ir_value value)
{
    return unary(reader, IR_RECIPROCAL, unary(reader, IR_RECIPROCAL_ROOT, value));
}

/* The coefficients run from the highest power down. */
static ir_value polynomial(struct spirv_reader *reader, ir_value x, const float *coefficients, size_t count)
{
    ir_value sum = real(reader, coefficients[0]);
    for (size_t i = 1; i < count; i++)
        sum = plus(reader, float_multiply(reader, sum, x), coefficients[i]);
    return sum;
}

ir_value spirv_with_sign(struct spirv_reader *reader, ir_value magnitude, ir_value source)
{
    return binary(reader, IR_OR, magnitude, with_integer(reader, IR_AND, source, SIGN_BIT));
}

ir_value spirv_square_root(struct spirv_reader *reader, const ir_value *x)
{
    return root_of(reader, x[0]);
}

ir_value spirv_exp(struct spirv_reader *reader, const ir_value *x)
{
    return unary(reader, IR_EXP2, times(reader, x[0], LOG2_E));
}

ir_value spirv_log(struct spirv_reader *reader, const ir_value *x)
{
    return times(reader, unary(reader, IR_LOG2, x[0]), LN_2);
}

ir_value spirv_pow(struct spirv_reader *reader, const ir_value *x)
{
    uint32_t bits;
    if (is_constant(reader, x[1], &bits)) {
        if (bits == float_to_bits(0.5f))
            return root_of(reader, x[0]);
        if (bits == float_to_bits(1.0f))
            return x[0];
        if (bits == float_to_bits(2.0f))
            return float_multiply(reader, x[0], x[0]);
        if (bits == float_to_bits(3.0f) || bits == float_to_bits(4.0f)) {
            const ir_value square = float_multiply(reader, x[0], x[0]);
            return float_multiply(reader, square, bits == float_to_bits(3.0f) ? x[0] : square);
        }
    }
    return unary(reader, IR_EXP2, float_multiply(reader, x[1], unary(reader, IR_LOG2, x[0])));
}

static ir_value past_nearest_whole(struct spirv_reader *reader, ir_value value)
{
    return float_subtract(reader, value, unary(reader, IR_FLOAT_ROUND, value));
}

/* Each half turn changes the sign. */
ir_value spirv_sin(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value half_turns = times(reader, x[0], 1.0f / PI);
    const ir_value sine = unary(reader, IR_SIN_PI, past_nearest_whole(reader, half_turns));
    const ir_value whole = unary(reader, IR_FLOAT_TO_SIGNED_NEAREST, half_turns);
    return binary(reader, IR_XOR, sine, with_integer(reader, IR_SHIFT_LEFT, whole, 31));
}

/* Within half a turn of zero, cos(2 pi t) is sin(pi (1/2 - 2 |t|)). */
ir_value spirv_cos(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value turns = magnitude_of(reader, past_nearest_whole(reader, times(reader, x[0], 0.5f / PI)));
    return unary(reader, IR_SIN_PI, taken_from(reader, 0.5f, float_add(reader, turns, turns)));
}

ir_value spirv_tan(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value half_turns = past_nearest_whole(reader, times(reader, x[0], 1.0f / PI));
    const ir_value cosine = unary(reader, IR_SIN_PI, taken_from(reader, 0.5f, magnitude_of(reader, half_turns)));
    return float_divide(reader, unary(reader, IR_SIN_PI, half_turns), cosine);
}

/* The angle of a point in the first quadrant. The polynomial is formula 4.4.47 of Abramowitz and Stegun; its relative
 * error is 1.4e-4, and Vulkan allows 2.4e-4. */
static ir_value quadrant_angle(struct spirv_reader *reader, ir_value y, ir_value x)
{
    static const float coefficients[] = { 0.0208351f, -0.0851330f, 0.1801410f, -0.3302995f, 0.9998660f };
    const ir_value smaller = binary(reader, IR_FLOAT_MIN, y, x);
    const ir_value slope = float_divide(reader, smaller, binary(reader, IR_FLOAT_MAX, y, x));
    const ir_value square = float_multiply(reader, slope, slope);
    const ir_value angle =
        float_multiply(reader, slope, polynomial(reader, square, coefficients, COUNT_OF(coefficients)));
    const ir_value steep = binary(reader, IR_FLOAT_LESS, x, y);
    return choose(reader, steep, taken_from(reader, PI / 2, angle), angle);
}

static ir_value mirrored_if_negative(struct spirv_reader *reader, ir_value angle, ir_value x)
{
    const ir_value negative = binary(reader, IR_FLOAT_LESS, x, reader->zero);
    return choose(reader, negative, taken_from(reader, PI, angle), angle);
}

ir_value spirv_atan(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value one = real(reader, 1.0f);
    return spirv_with_sign(reader, quadrant_angle(reader, magnitude_of(reader, x[0]), one), x[0]);
}

/* Both sides are scaled, so that the reciprocal of the longer is a normal float. The angle of the origin is undefined;
 * the floor under the width makes it 0 rather than a NaN. */
ir_value spirv_atan2(struct spirv_reader *reader, const ir_value *x)
{
    ir_value height = magnitude_of(reader, x[0]);
    ir_value width = magnitude_of(reader, x[1]);
    const ir_value small = with_real(reader, IR_FLOAT_LESS, binary(reader, IR_FLOAT_MAX, height, width), 1.0f);
    const ir_value up = real(reader, 0x1p48f);
    const ir_value scale = choose(reader, small, up, real(reader, 0.25f));
    height = float_multiply(reader, height, scale);
    width = with_real(reader, IR_FLOAT_MAX, float_multiply(reader, width, scale), 0x1p-126f);
    return spirv_with_sign(reader, mirrored_if_negative(reader, quadrant_angle(reader, height, width), x[1]), x[0]);
}

ir_value spirv_asin(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value sine = magnitude_of(reader, x[0]);
    const ir_value cosine = root_of(reader, taken_from(reader, 1.0f, float_multiply(reader, x[0], x[0])));
    return spirv_with_sign(reader, quadrant_angle(reader, sine, cosine), x[0]);
}

/* Formula 4.4.45 of Abramowitz and Stegun, with a relative error below 1e-4. */
ir_value spirv_acos(struct spirv_reader *reader, const ir_value *x)
{
    static const float coefficients[] = { -0.0187293f, 0.0742610f, -0.2121144f, 1.5707288f };
    const ir_value cosine = magnitude_of(reader, x[0]);
    const ir_value root = root_of(reader, taken_from(reader, 1.0f, cosine));
    const ir_value angle =
        float_multiply(reader, root, polynomial(reader, cosine, coefficients, COUNT_OF(coefficients)));
    return mirrored_if_negative(reader, angle, x[0]);
}

/* The halving is in the exponents, since exp(x) overflows before the mean does. */
static ir_value mean_of_exponentials(struct spirv_reader *reader, ir_value x, enum ir_op combine)
{
    const ir_value power = times(reader, x, LOG2_E);
    const ir_value rising = unary(reader, IR_EXP2, plus(reader, power, -1.0f));
    return binary(reader, combine, rising, unary(reader, IR_EXP2, taken_from(reader, -1.0f, power)));
}

ir_value spirv_sinh(struct spirv_reader *reader, const ir_value *x)
{
    return mean_of_exponentials(reader, x[0], IR_FLOAT_SUBTRACT);
}

ir_value spirv_cosh(struct spirv_reader *reader, const ir_value *x)
{
    return mean_of_exponentials(reader, x[0], IR_FLOAT_ADD);
}

/* As 1 - 2 / (exp(2x) + 1), which stays right when the exponential overflows. */
ir_value spirv_tanh(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value exponential = unary(reader, IR_EXP2, times(reader, x[0], 2 * LOG2_E));
    const ir_value part = unary(reader, IR_RECIPROCAL, plus(reader, exponential, 1.0f));
    return taken_from(reader, 1.0f, float_add(reader, part, part));
}

/* log(x + sqrt(x x + term)). Long before the square overflows, that is log(x) + log(2). */
static ir_value area(struct spirv_reader *reader, ir_value x, float term)
{
    const ir_value sum = float_add(reader, x, root_of(reader, plus(reader, float_multiply(reader, x, x), term)));
    const ir_value modest = with_real(reader, IR_FLOAT_LESS, x, 0x1p32f);
    const ir_value power = unary(reader, IR_LOG2, choose(reader, modest, sum, x));
    return times(reader, choose(reader, modest, power, plus(reader, power, 1.0f)), LN_2);
}

ir_value spirv_asinh(struct spirv_reader *reader, const ir_value *x)
{
    return spirv_with_sign(reader, area(reader, magnitude_of(reader, x[0]), 1.0f), x[0]);
}

ir_value spirv_acosh(struct spirv_reader *reader, const ir_value *x)
{
    return area(reader, x[0], -1.0f);
}

ir_value spirv_atanh(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value above = plus(reader, x[0], 1.0f);
    const ir_value ratio = float_divide(reader, above, taken_from(reader, 1.0f, x[0]));
    return times(reader, unary(reader, IR_LOG2, ratio), LN_2 / 2);
}
