/* The instructions of GLSL.std.450 that work component by component. */
#include "compiler/spirv/instructions/componentwise.h"
#include "compiler/spirv/instructions/families.h"
#include "compiler/spirv/memory/access.h"
#include "compiler/spirv/numbers/bits.h"
#include "compiler/spirv/numbers/elementary.h"

#include <spirv/unified1/GLSL.std.450.h>

enum {
    FRACTION_BITS = 23,
    EXPONENT_BIAS = 127,
    EXPONENT_MASK = 0x7f800000,
};

static ir_value integer_absolute(struct spirv_reader *reader, const ir_value *x)
{
    return binary(reader, IR_MAX_SIGNED, x[0], binary(reader, IR_SUBTRACT, reader->zero, x[0]));
}

static ir_value float_sign(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value zero = binary(reader, IR_FLOAT_EQUAL, x[0], reader->zero);
    return choose(reader, zero, x[0], spirv_with_sign(reader, real(reader, 1.0f), x[0]));
}

static ir_value integer_sign(struct spirv_reader *reader, const ir_value *x)
{
    return with_integer(reader, IR_MIN_SIGNED, with_integer(reader, IR_MAX_SIGNED, x[0], UINT32_MAX), 1);
}

static ir_value fraction(struct spirv_reader *reader, const ir_value *x)
{
    return float_subtract(reader, x[0], unary(reader, IR_FLOAT_FLOOR, x[0]));
}

static ir_value radians(struct spirv_reader *reader, const ir_value *x)
{
    return with_real(reader, IR_FLOAT_MULTIPLY, x[0], 0.0174532925199433f);
}

static ir_value degrees(struct spirv_reader *reader, const ir_value *x)
{
    return with_real(reader, IR_FLOAT_MULTIPLY, x[0], 57.2957795130823f);
}

static ir_value float_clamp(struct spirv_reader *reader, const ir_value *x)
{
    return binary(reader, IR_FLOAT_MIN, binary(reader, IR_FLOAT_MAX, x[0], x[1]), x[2]);
}

static ir_value unsigned_clamp(struct spirv_reader *reader, const ir_value *x)
{
    return binary(reader, IR_MIN_UNSIGNED, binary(reader, IR_MAX_UNSIGNED, x[0], x[1]), x[2]);
}

static ir_value signed_clamp(struct spirv_reader *reader, const ir_value *x)
{
    return binary(reader, IR_MIN_SIGNED, binary(reader, IR_MAX_SIGNED, x[0], x[1]), x[2]);
}

/* Not x + (y - x) a, which is shorter but misses y at a = 1 when x is much the larger. */
static ir_value mix(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value first = float_multiply(reader, x[0], float_subtract(reader, real(reader, 1.0f), x[2]));
    return float_add(reader, first, float_multiply(reader, x[1], x[2]));
}

static ir_value step(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value below = binary(reader, IR_FLOAT_LESS, x[1], x[0]);
    return choose(reader, below, reader->zero, real(reader, 1.0f));
}

static ir_value smooth_step(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value width = float_subtract(reader, x[1], x[0]);
    ir_value t = float_divide(reader, float_subtract(reader, x[2], x[0]), width);
    t = with_real(reader, IR_FLOAT_MIN, binary(reader, IR_FLOAT_MAX, t, reader->zero), 1.0f);
    const ir_value twice = float_add(reader, t, t);
    const ir_value square = float_multiply(reader, t, t);
    return float_multiply(reader, square, float_subtract(reader, real(reader, 3.0f), twice));
}

static ir_value multiply_add(struct spirv_reader *reader, const ir_value *x)
{
    return float_add(reader, float_multiply(reader, x[0], x[1]), x[2]);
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

static ir_value highest_signed_bit(struct spirv_reader *reader, const ir_value *x)
{
    const ir_value folded = binary(reader, IR_XOR, x[0], with_integer(reader, IR_SHIFT_RIGHT_SIGNED, x[0], 31));
    return spirv_highest_bit(reader, &folded);
}

static const struct spirv_componentwise rows[GLSLstd450Count] = {
    [GLSLstd450Round] = { "ff", .op = IR_FLOAT_ROUND },
    [GLSLstd450RoundEven] = { "ff", .op = IR_FLOAT_ROUND },
    [GLSLstd450Trunc] = { "ff", .op = IR_FLOAT_TRUNCATE },
    [GLSLstd450FAbs] = { "ff", .op = IR_FLOAT_ABSOLUTE },
    [GLSLstd450SAbs] = { "ii", .expand = integer_absolute },
    [GLSLstd450FSign] = { "ff", .expand = float_sign },
    [GLSLstd450SSign] = { "ii", .expand = integer_sign },
    [GLSLstd450Floor] = { "ff", .op = IR_FLOAT_FLOOR },
    [GLSLstd450Ceil] = { "ff", .op = IR_FLOAT_CEILING },
    [GLSLstd450Fract] = { "ff", .expand = fraction },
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
    [GLSLstd450Sqrt] = { "ff", .expand = spirv_square_root },
    [GLSLstd450InverseSqrt] = { "ff", .op = IR_RECIPROCAL_ROOT },
    [GLSLstd450FMin] = { "fff", .op = IR_FLOAT_MIN },
    [GLSLstd450UMin] = { "iii", .op = IR_MIN_UNSIGNED },
    [GLSLstd450SMin] = { "iii", .op = IR_MIN_SIGNED },
    [GLSLstd450FMax] = { "fff", .op = IR_FLOAT_MAX },
    [GLSLstd450UMax] = { "iii", .op = IR_MAX_UNSIGNED },
    [GLSLstd450SMax] = { "iii", .op = IR_MAX_SIGNED },
    [GLSLstd450FClamp] = { "ffff", .expand = float_clamp },
    [GLSLstd450UClamp] = { "iiii", .expand = unsigned_clamp },
    [GLSLstd450SClamp] = { "iiii", .expand = signed_clamp },
    [GLSLstd450FMix] = { "ffff", .expand = mix },
    [GLSLstd450Step] = { "fff", .expand = step },
    [GLSLstd450SmoothStep] = { "ffff", .expand = smooth_step },
    [GLSLstd450Fma] = { "ffff", .expand = multiply_add },
    [GLSLstd450Ldexp] = { "ffi", .expand = load_exponent },
    [GLSLstd450FindILsb] = { "ii", .expand = spirv_lowest_bit },
    [GLSLstd450FindSMsb] = { "ii", .expand = highest_signed_bit },
    [GLSLstd450FindUMsb] = { "ii", .expand = spirv_highest_bit },
    [GLSLstd450NMin] = { "fff", .op = IR_FLOAT_MIN },
    [GLSLstd450NMax] = { "fff", .op = IR_FLOAT_MAX },
    [GLSLstd450NClamp] = { "ffff", .expand = float_clamp },
};

/* Gives the fraction. Under float controls it keeps the sign of `x` when it is zero, and is zero for an infinity. */
static ir_value split_whole(struct spirv_reader *reader, ir_value x, ir_value *whole)
{
    *whole = unary(reader, IR_FLOAT_TRUNCATE, x);
    const ir_value rest = float_subtract(reader, x, *whole);
    if (!reader->exact)
        return rest;
    const ir_value none = binary(reader, IR_FLOAT_EQUAL, x, *whole);
    return choose(reader, none, with_integer(reader, IR_AND, x, SIGN_BIT), rest);
}

static ir_value is_below_normal(struct spirv_reader *reader, ir_value x)
{
    return with_integer(reader, IR_EQUAL, with_integer(reader, IR_AND, x, EXPONENT_MASK), 0);
}

/* Gives the significand. A denormal counts as zero, except under float controls. */
static ir_value split_exponent(struct spirv_reader *reader, ir_value x, ir_value *exponent)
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

/* The second part goes through a pointer, or follows the first in a structure. */
static void read_split(struct spirv_reader *reader, ir_value (*split)(struct spirv_reader *, ir_value, ir_value *),
                       bool by_pointer)
{
    const struct spirv_value value = operand(reader, FIRST_GLSL_OPERAND);
    const uint32_t count = value.type->words;
    spirv_require_vector(reader, value.type, TYPE_FLOAT, count);
    if (result_type(reader)->words != (by_pointer ? count : 2 * count))
        INVALID(reader, "its result does not match its operand");
    ir_value *words = ARENA_UNINITIALISED(reader->scratch, ir_value, 2 * count);
    for (uint32_t i = 0; i < count; i++)
        words[i] = split(reader, value.words[i], &words[count + i]);
    if (by_pointer) {
        const struct spirv_pointer *pointer = spirv_pointer(reader, word(reader, FIRST_GLSL_OPERAND + 1));
        if (pointer->type->words != count)
            INVALID(reader, "its pointer does not match its operand");
        spirv_store(reader, pointer, (struct spirv_value){ pointer->type, words + count });
    }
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
        read_split(reader, split_whole, number == GLSLstd450Modf);
    else if (number == GLSLstd450Frexp || number == GLSLstd450FrexpStruct)
        read_split(reader, split_exponent, number == GLSLstd450Frexp);
    else if (!spirv_glsl_geometry(reader) && !spirv_glsl_packing(reader))
        INVALID(reader, "GLSL.std.450 has no instruction %u for 32-bit compute kernels", number);
}
