/* The instructions of GLSL.std.450 that work component by component. */
#include "compiler/spirv/instructions/componentwise.h"
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/memory/access.h"
#include "compiler/spirv/numbers/bits.h"
#include "compiler/spirv/numbers/elementary.h"
#include "compiler/spirv/numbers/wide_bits.h"
#include "compiler/spirv/stages/operations.h"

#include <spirv/unified1/GLSL.std.450.h>

enum {
    FRACTION_BITS = 23,
    EXPONENT_BIAS = 127,
    EXPONENT_MASK = 0x7f800000,
};

static struct spirv_pair integer_absolute(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const struct spirv_pair negated = spirv_binary(reader, IR_SUBTRACT, spirv_integer_like(reader, x[0], 0), x[0]);
    return spirv_binary(reader, IR_MAX_SIGNED, x[0], negated);
}

static struct spirv_pair float_sign(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const ir_value zero = holds(reader, IR_FLOAT_EQUAL, x[0], spirv_real_like(reader, x[0], 0));
    struct spirv_pair one = spirv_real_like(reader, x[0], 1);
    *(one.high ? &one.high : &one.low) = spirv_with_sign(reader, top_word(one), top_word(x[0]));
    return spirv_choose(reader, zero, x[0], one);
}

static struct spirv_pair integer_sign(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const struct spirv_pair raised = spirv_binary(reader, IR_MAX_SIGNED, x[0], spirv_integer_like(reader, x[0], -1));
    return spirv_binary(reader, IR_MIN_SIGNED, raised, spirv_integer_like(reader, x[0], 1));
}

static struct spirv_pair fraction(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return difference_of(reader, x[0], spirv_unary(reader, IR_FLOAT_FLOOR, x[0]));
}

static ir_value radians(struct spirv_reader *reader, const ir_value *x)
{
    return with_real(reader, IR_FLOAT_MULTIPLY, x[0], 0.0174532925199433f);
}

static ir_value degrees(struct spirv_reader *reader, const ir_value *x)
{
    return with_real(reader, IR_FLOAT_MULTIPLY, x[0], 57.2957795130823f);
}

static struct spirv_pair float_clamp(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return spirv_binary(reader, IR_FLOAT_MIN, spirv_binary(reader, IR_FLOAT_MAX, x[0], x[1]), x[2]);
}

static struct spirv_pair unsigned_clamp(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return spirv_binary(reader, IR_MIN_UNSIGNED, spirv_binary(reader, IR_MAX_UNSIGNED, x[0], x[1]), x[2]);
}

static struct spirv_pair signed_clamp(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return spirv_binary(reader, IR_MIN_SIGNED, spirv_binary(reader, IR_MAX_SIGNED, x[0], x[1]), x[2]);
}

/* Not x + (y - x) a, which is shorter but misses y at a = 1 when x is much the larger. */
static struct spirv_pair mix(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const struct spirv_pair first =
        product_of(reader, x[0], difference_of(reader, spirv_real_like(reader, x[0], 1), x[2]));
    return sum_of(reader, first, product_of(reader, x[1], x[2]));
}

static struct spirv_pair step(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const ir_value below = holds(reader, IR_FLOAT_LESS, x[1], x[0]);
    const struct spirv_pair zero = spirv_real_like(reader, x[0], 0);
    return spirv_choose(reader, below, zero, spirv_real_like(reader, x[0], 1));
}

static struct spirv_pair smooth_step(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const struct spirv_pair width = difference_of(reader, x[1], x[0]);
    struct spirv_pair t = spirv_quotient(reader, difference_of(reader, x[2], x[0]), width);
    t = spirv_binary(reader, IR_FLOAT_MAX, t, spirv_real_like(reader, t, 0));
    t = spirv_binary(reader, IR_FLOAT_MIN, t, spirv_real_like(reader, t, 1));
    const struct spirv_pair twice = sum_of(reader, t, t);
    const struct spirv_pair square = product_of(reader, t, t);
    return product_of(reader, square, difference_of(reader, spirv_real_like(reader, t, 3), twice));
}

static struct spirv_pair multiply_add(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return sum_of(reader, product_of(reader, x[0], x[1]), x[2]);
}

static ir_value times_power_of_two(struct spirv_reader *reader, ir_value value, ir_value exponent)
{
    const ir_value biased = with_integer(reader, IR_ADD, exponent, EXPONENT_BIAS);
    return float_multiply(reader, value, with_integer(reader, IR_SHIFT_LEFT, biased, FRACTION_BITS));
}

/* The exponent of a normal float that is nearest to `exponent`. */
static ir_value normal_exponent(struct spirv_reader *reader, ir_value exponent)
{
    const ir_value raised = with_integer(reader, IR_MAX_SIGNED, exponent, 0u - (EXPONENT_BIAS - 1));
    return with_integer(reader, IR_MIN_SIGNED, raised, EXPONENT_BIAS);
}

/* The least and the greatest float are 277 powers of two apart, and one factor spans 126. So there are three. The
 * largest comes last, so that a result below the normal range is rounded only once. */
static ir_value load_exponent(struct spirv_reader *reader, const ir_value *x)
{
    uint32_t bits;
    if (is_constant(reader, x[1], &bits) && bits + (EXPONENT_BIAS - 1) < 2 * EXPONENT_BIAS)
        return times_power_of_two(reader, x[0], x[1]);
    reader->builder.flags = IR_EXACT;
    const ir_value last = normal_exponent(reader, x[1]);
    const ir_value rest = binary(reader, IR_SUBTRACT, x[1], last);
    const ir_value middle = normal_exponent(reader, rest);
    const ir_value first = normal_exponent(reader, binary(reader, IR_SUBTRACT, rest, middle));
    return times_power_of_two(reader, times_power_of_two(reader, times_power_of_two(reader, x[0], first), middle),
                              last);
}

static struct spirv_pair highest_signed_bit(struct spirv_reader *reader, const struct spirv_pair *x)
{
    const struct spirv_pair signs =
        spirv_binary(reader, IR_SHIFT_RIGHT_SIGNED, x[0], one_word(integer(reader, x[0].high ? 63 : 31)));
    const struct spirv_pair folded = spirv_binary(reader, IR_XOR, x[0], signs);
    return folded.high ? spirv_wide_highest_bit(reader, &folded) : one_word(spirv_highest_bit(reader, &folded.low));
}

static struct spirv_pair load_wide_exponent(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return spirv_double_ldexp(reader, x[0], x[1].low);
}

static struct spirv_pair root(struct spirv_reader *reader, const struct spirv_pair *x)
{
    return spirv_root(reader, x[0]);
}

static const struct spirv_componentwise rows[GLSLstd450Count] = {
    [GLSLstd450Round] = { "ff", .op = IR_FLOAT_ROUND },
    [GLSLstd450RoundEven] = { "ff", .op = IR_FLOAT_ROUND },
    [GLSLstd450Trunc] = { "ff", .op = IR_FLOAT_TRUNCATE },
    [GLSLstd450FAbs] = { "ff", .op = IR_FLOAT_ABSOLUTE },
    [GLSLstd450SAbs] = { "is", .general = integer_absolute },
    [GLSLstd450FSign] = { "ff", .general = float_sign },
    [GLSLstd450SSign] = { "is", .general = integer_sign },
    [GLSLstd450Floor] = { "ff", .op = IR_FLOAT_FLOOR },
    [GLSLstd450Ceil] = { "ff", .op = IR_FLOAT_CEILING },
    [GLSLstd450Fract] = { "ff", .general = fraction },
    [GLSLstd450Radians] = { "ff", .expand = radians },
    [GLSLstd450Degrees] = { "ff", .expand = degrees },
    [GLSLstd450Sin] = { "ff", .expand = spirv_sin },
    [GLSLstd450Cos] = { "ff", .expand = spirv_cos },
    [GLSLstd450Tan] = { "ff", .expand = spirv_tan },
    [GLSLstd450Asin] = { "ff", .expand = spirv_asin },
    [GLSLstd450Acos] = { "ff", .expand = spirv_acos },
    [GLSLstd450Atan] = { "ff", .expand = spirv_atan },
    [GLSLstd450Sinh] = { "ff", .expand = spirv_sinh },
    [GLSLstd450Cosh] = { "ff", .expand = spirv_cosh },
    [GLSLstd450Tanh] = { "ff", .expand = spirv_tanh },
    [GLSLstd450Asinh] = { "ff", .expand = spirv_asinh },
    [GLSLstd450Acosh] = { "ff", .expand = spirv_acosh },
    [GLSLstd450Atanh] = { "ff", .expand = spirv_atanh },
    [GLSLstd450Atan2] = { "fff", .expand = spirv_atan2 },
    [GLSLstd450Pow] = { "fff", .expand = spirv_pow },
    [GLSLstd450Exp] = { "ff", .expand = spirv_exp },
    [GLSLstd450Log] = { "ff", .expand = spirv_log },
    [GLSLstd450Exp2] = { "ff", .op = IR_EXP2 },
    [GLSLstd450Log2] = { "ff", .op = IR_LOG2 },
    [GLSLstd450Sqrt] = { "ff", .general = root },
    [GLSLstd450InverseSqrt] = { "ff", .op = IR_RECIPROCAL_ROOT },
    [GLSLstd450FMin] = { "fff", .op = IR_FLOAT_MIN },
    [GLSLstd450UMin] = { "iii", .op = IR_MIN_UNSIGNED },
    [GLSLstd450SMin] = { "iss", .op = IR_MIN_SIGNED },
    [GLSLstd450FMax] = { "fff", .op = IR_FLOAT_MAX },
    [GLSLstd450UMax] = { "iii", .op = IR_MAX_UNSIGNED },
    [GLSLstd450SMax] = { "iss", .op = IR_MAX_SIGNED },
    [GLSLstd450FClamp] = { "ffff", .general = float_clamp },
    [GLSLstd450UClamp] = { "iiii", .general = unsigned_clamp },
    [GLSLstd450SClamp] = { "isss", .general = signed_clamp },
    [GLSLstd450FMix] = { "ffff", .general = mix },
    [GLSLstd450Step] = { "fff", .general = step },
    [GLSLstd450SmoothStep] = { "ffff", .general = smooth_step },
    [GLSLstd450Fma] = { "ffff", .general = multiply_add },
    [GLSLstd450Ldexp] = { "ffe", .expand = load_exponent, .general = load_wide_exponent },
    [GLSLstd450FindILsb] = { "ni", .expand = spirv_lowest_bit, .general = spirv_wide_lowest_bit },
    [GLSLstd450FindSMsb] = { "ns", .general = highest_signed_bit },
    [GLSLstd450FindUMsb] = { "ni", .expand = spirv_highest_bit, .general = spirv_wide_highest_bit },
    [GLSLstd450NMin] = { "fff", .op = IR_FLOAT_MIN },
    [GLSLstd450NMax] = { "fff", .op = IR_FLOAT_MAX },
    [GLSLstd450NClamp] = { "ffff", .general = float_clamp },
};

/* Gives the fraction. Under float controls it keeps the sign of `x` when it is zero, and is zero for an infinity. */
static struct spirv_pair split_whole(struct spirv_reader *reader, struct spirv_pair x, struct spirv_pair *whole)
{
    *whole = spirv_unary(reader, IR_FLOAT_TRUNCATE, x);
    const struct spirv_pair rest = difference_of(reader, x, *whole);
    if (!reader->exact)
        return rest;
    const ir_value none = holds(reader, IR_FLOAT_EQUAL, x, *whole);
    const ir_value sign = with_integer(reader, IR_AND, top_word(x), SIGN_BIT);
    return spirv_choose(reader, none, x.high ? (struct spirv_pair){ reader->zero, sign } : one_word(sign), rest);
}

static ir_value is_below_normal(struct spirv_reader *reader, ir_value x)
{
    return with_integer(reader, IR_EQUAL, with_integer(reader, IR_AND, x, EXPONENT_MASK), 0);
}

/* Gives the significand. A denormal counts as zero, except under float controls. */
static ir_value split_float_exponent(struct spirv_reader *reader, ir_value x, ir_value *exponent)
{
    ir_value bias = integer(reader, EXPONENT_BIAS - 1);
    if (reader->exact) {
        const ir_value denormal = is_below_normal(reader, x);
        x = choose(reader, denormal, with_real(reader, IR_FLOAT_MULTIPLY, x, 0x1p23f), x);
        bias = choose(reader, denormal, with_integer(reader, IR_ADD, bias, FRACTION_BITS), bias);
    }
    const ir_value zero = is_below_normal(reader, x);
    const ir_value field =
        with_integer(reader, IR_SHIFT_RIGHT, with_integer(reader, IR_AND, x, EXPONENT_MASK), FRACTION_BITS);
    *exponent = choose(reader, zero, reader->zero, binary(reader, IR_SUBTRACT, field, bias));
    const ir_value significand =
        with_real(reader, IR_OR, with_integer(reader, IR_AND, x, ~(uint32_t)EXPONENT_MASK), 0.5f);
    return choose(reader, zero, with_integer(reader, IR_AND, x, SIGN_BIT), significand);
}

static struct spirv_pair split_exponent(struct spirv_reader *reader, struct spirv_pair x, struct spirv_pair *exponent)
{
    exponent->high = IR_NONE;
    return x.high ? spirv_double_frexp(reader, x, &exponent->low)
                  : one_word(split_float_exponent(reader, x.low, &exponent->low));
}

/* Modf and Frexp. The second part goes through a pointer, or follows the first in a structure. */
static void read_split(struct spirv_reader *reader, bool takes_exponent, bool by_pointer)
{
    const struct spirv_value value = operand(reader, FIRST_GLSL_OPERAND);
    const struct spirv_type *type = result_type(reader);
    const uint32_t count = scalar_count(value.type);
    spirv_require_numbers(reader, value.type, TYPE_FLOAT, count);
    if (!by_pointer && (type->kind != TYPE_STRUCT || type->count != 2))
        INVALID(reader, "its result is not a structure of two members");
    const struct spirv_pointer *pointer =
        by_pointer ? spirv_pointer(reader, word(reader, FIRST_GLSL_OPERAND + 1)) : NULL;
    const struct spirv_type *second = by_pointer ? pointer->type : type->members[1].type;
    spirv_require_alike(reader, by_pointer ? type : type->members[0].type, value.type);
    spirv_require_numbers(reader, second, takes_exponent ? TYPE_INTEGER : TYPE_FLOAT, count);
    struct spirv_pair firsts[MAX_COMPONENTS], seconds[MAX_COMPONENTS];
    for (uint32_t i = 0; i < count; i++) {
        firsts[i] =
            (takes_exponent ? split_exponent : split_whole)(reader, spirv_widen(reader, value, i, false), &seconds[i]);
        if (takes_exponent)
            seconds[i] = spirv_resize(reader, seconds[i], second, true);
    }
    ir_value *words = spirv_new_words(reader, type);
    memcpy(words, spirv_narrow(reader, value.type, firsts), value.type->words * sizeof *words);
    const ir_value *rest = spirv_narrow(reader, second, seconds);
    if (by_pointer)
        spirv_store(reader, pointer, (struct spirv_value){ second, rest });
    else
        memcpy(words + value.type->words, rest, second->words * sizeof *words);
    set_result(reader, words);
}

void spirv_glsl(struct spirv_reader *reader)
{
    const uint32_t number = word(reader, GLSL_NUMBER);
    if (number == GLSLstd450NMin || number == GLSLstd450NMax || number == GLSLstd450NClamp)
        reader->builder.flags = IR_EXACT;
    if (number < COUNT_OF(rows) && rows[number].signature)
        spirv_componentwise(reader, &rows[number], FIRST_GLSL_OPERAND);
    else if (number == GLSLstd450Modf || number == GLSLstd450ModfStruct)
        read_split(reader, false, number == GLSLstd450Modf);
    else if (number == GLSLstd450Frexp || number == GLSLstd450FrexpStruct)
        read_split(reader, true, number == GLSLstd450Frexp);
    else if (!spirv_glsl_geometry(reader) && !spirv_glsl_packing(reader) && !spirv_glsl_interpolation(reader))
        INVALID(reader, "GLSL.std.450 has no instruction %u", number);
}
