/* The routines on pairs of words against C's own 64-bit integers and doubles, bit for bit.
 *
 * Each routine is built once on unknown operands and run on seeded ones, with the special functions off by as much as
 * Vulkan allows, and every claimed range checked. It is also built on constants, which must fold to the same result.
 * QPURIG_SEED_FACTOR=100 tries two million operands for each. */
#include <math.h>

#include "base/random.h"
#include "compiler/ir/fold.h"
#include "compiler/spirv/numbers/pairs.h"
#include "tests/optimise/words.h"
#include "tests/unit.h"

enum {
    SAMPLES = 20000,
    FOLDED_SAMPLES = 100,
};

enum kind {
    LONG,
    DIVISOR, /* a long but 0 and -1 */
    DOUBLE,
    FLOAT,
    HALF,
    WORD,
    EXPONENT,
    WHOLE_DOUBLE, /* its whole part fits in 64 bits, signed or unsigned */
    WHOLE_FLOAT,
};

static double double_of(uint64_t bits)
{
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static uint64_t bits_of(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static uint64_t whole_part(double number)
{
    return number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
}

/* Rounds to a half's precision in doubles, after which the conversion is exact. */
static uint64_t half_of(double number)
{
    const int unit = isfinite(number) && fabs(number) >= 0x1p-14 ? ilogb(number) - 10 : -24;
    const double rounded = ldexp(nearbyint(ldexp(number, -unit)), unit);
    return ir_fold(IR_PACK_HALVES, float_to_bits((float)rounded), 0, 0);
}

/* Of two zeros, a minimum or a maximum may be either, and a signalling NaN counts as any other. */
static uint64_t extreme(double x, double y, bool least)
{
    return bits_of(isnan(x) || (least ? y < x : x < y) ? y : x);
}

static uint64_t fraction_of(double number)
{
    int exponent;
    return bits_of(frexp(number, &exponent));
}

static uint64_t exponent_of(double number)
{
    int exponent = 0;
    if (isfinite(number))
        frexp(number, &exponent);
    return (uint32_t)exponent;
}

static struct spirv_pair one_word(ir_value value)
{
    return (struct spirv_pair){ value, IR_NONE };
}

static struct spirv_pair build_frexp(struct spirv_reader *reader, struct spirv_pair a, bool wants_exponent)
{
    ir_value exponent;
    const struct spirv_pair fraction = spirv_double_frexp(reader, a, &exponent);
    return wants_exponent ? one_word(exponent) : fraction;
}

/* ROW(name, result, first operand, second, the routine on a and b, C). In the C, p and q are the operands' bits, s and
 * t the same as signed numbers, and x and y as doubles. */
/* clang-format off */
#define APPLY(op) spirv_pair_apply(reader, op, a, b)
#define ROUTINES(ROW) \
    ROW(add, LONG, LONG, LONG, APPLY(IR_ADD), p + q) \
    ROW(subtract, LONG, LONG, LONG, APPLY(IR_SUBTRACT), p - q) \
    ROW(multiply, LONG, LONG, LONG, APPLY(IR_MULTIPLY), p * q) \
    ROW(exclusive_or, LONG, LONG, LONG, APPLY(IR_XOR), p ^ q) \
    ROW(shift_left, LONG, LONG, LONG, APPLY(IR_SHIFT_LEFT), p << q % 64) \
    ROW(shift_right, LONG, LONG, LONG, APPLY(IR_SHIFT_RIGHT), p >> q % 64) \
    ROW(shift_signed, LONG, LONG, LONG, APPLY(IR_SHIFT_RIGHT_SIGNED), s >> q % 64) \
    ROW(signed_minimum, LONG, LONG, LONG, APPLY(IR_MIN_SIGNED), s < t ? p : q) \
    ROW(signed_maximum, LONG, LONG, LONG, APPLY(IR_MAX_SIGNED), s < t ? q : p) \
    ROW(minimum, LONG, LONG, LONG, APPLY(IR_MIN_UNSIGNED), p < q ? p : q) \
    ROW(maximum, LONG, LONG, LONG, APPLY(IR_MAX_UNSIGNED), p < q ? q : p) \
    ROW(leading_zeros, WORD, LONG, LONG, APPLY(IR_LEADING_ZEROS), p ? 63 - highest_bit(p) : 64) \
    ROW(equal, WORD, LONG, LONG, APPLY(IR_EQUAL), p == q) \
    ROW(divide, LONG, LONG, DIVISOR, APPLY(IR_DIVIDE), p / q) \
    ROW(remainder, LONG, LONG, DIVISOR, APPLY(IR_REMAINDER), p % q) \
    ROW(signed_divide, LONG, LONG, DIVISOR, APPLY(IR_DIVIDE_SIGNED), s / t) \
    ROW(signed_remainder, LONG, LONG, DIVISOR, APPLY(IR_REMAINDER_SIGNED), s % t) \
    ROW(sum, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_FLOAT_ADD), bits_of(x + y)) \
    ROW(difference, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_FLOAT_SUBTRACT), bits_of(x - y)) \
    ROW(product, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_FLOAT_MULTIPLY), bits_of(x * y)) \
    ROW(quotient, DOUBLE, DOUBLE, DOUBLE, spirv_double_divide(reader, a, b), bits_of(x / y)) \
    ROW(root, DOUBLE, DOUBLE, DOUBLE, spirv_double_root(reader, a), bits_of(sqrt(x))) \
    ROW(reciprocal, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_RECIPROCAL), bits_of(1 / x)) \
    ROW(reciprocal_root, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_RECIPROCAL_ROOT), bits_of(1 / sqrt(x))) \
    ROW(absolute, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_FLOAT_ABSOLUTE), bits_of(fabs(x))) \
    ROW(least, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_FLOAT_MIN), extreme(x, y, true)) \
    ROW(greatest, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_FLOAT_MAX), extreme(x, y, false)) \
    ROW(same, WORD, DOUBLE, DOUBLE, APPLY(IR_FLOAT_EQUAL), x == y) \
    ROW(less, WORD, DOUBLE, DOUBLE, APPLY(IR_FLOAT_LESS), x < y) \
    ROW(at_most, WORD, DOUBLE, DOUBLE, APPLY(IR_FLOAT_LESS_EQUAL), x <= y) \
    ROW(nearest, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_FLOAT_ROUND), bits_of(nearbyint(x))) \
    ROW(truncated, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_FLOAT_TRUNCATE), bits_of(trunc(x))) \
    ROW(floored, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_FLOAT_FLOOR), bits_of(floor(x))) \
    ROW(ceiling, DOUBLE, DOUBLE, DOUBLE, APPLY(IR_FLOAT_CEILING), bits_of(ceil(x))) \
    ROW(scaled, DOUBLE, DOUBLE, EXPONENT, spirv_double_ldexp(reader, a, b.low), bits_of(ldexp(x, (int32_t)q))) \
    ROW(fraction, DOUBLE, DOUBLE, DOUBLE, build_frexp(reader, a, false), fraction_of(x)) \
    ROW(exponent, WORD, DOUBLE, DOUBLE, build_frexp(reader, a, true), exponent_of(x)) \
    ROW(from_float, DOUBLE, FLOAT, LONG, spirv_double_from_float(reader, a.low), bits_of(bits_to_float((uint32_t)p))) \
    ROW(to_float, FLOAT, DOUBLE, LONG, one_word(spirv_double_to_float(reader, a)), float_to_bits((float)x)) \
    ROW(to_half, HALF, DOUBLE, LONG, one_word(spirv_double_to_half(reader, a)), half_of(x)) \
    ROW(from_unsigned, DOUBLE, LONG, LONG, spirv_double_from_long(reader, a, false), bits_of((double)p)) \
    ROW(from_signed, DOUBLE, LONG, LONG, spirv_double_from_long(reader, a, true), bits_of((double)s)) \
    ROW(to_long, LONG, WHOLE_DOUBLE, LONG, spirv_double_to_long(reader, a), whole_part(x)) \
    ROW(float_of_unsigned, FLOAT, LONG, LONG, one_word(spirv_float_from_long(reader, a, false)), float_to_bits((float)p)) \
    ROW(float_of_signed, FLOAT, LONG, LONG, one_word(spirv_float_from_long(reader, a, true)), float_to_bits((float)s)) \
    ROW(float_to_long, LONG, WHOLE_FLOAT, LONG, spirv_long_from_float(reader, a.low), \
        whole_part(bits_to_float((uint32_t)p)))

#define FUNCTIONS(name, result, first, second, routine, c) \
    static struct spirv_pair build_##name(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b) \
    { \
        (void)b; \
        return routine; \
    } \
    static uint64_t want_##name(uint64_t p, uint64_t q) \
    { \
        const int64_t s = (int64_t)p, t = (int64_t)q; \
        const double x = double_of(p), y = double_of(q); \
        (void)s, (void)t, (void)x, (void)y; \
        return (uint64_t)(c); \
    }
#define TABLE_ROW(name, result, first, second, routine, c) { #name, result, { first, second }, build_##name, want_##name },

ROUTINES(FUNCTIONS)

static const struct routine {
    const char *name;
    enum kind result, operands[2];
    struct spirv_pair (*build)(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b);
    uint64_t (*want)(uint64_t p, uint64_t q);
} routines[] = { ROUTINES(TABLE_ROW) };
/* clang-format on */

/* Often with long runs of zeros or ones, which is where carries and ties are. */
static uint64_t random_bits(struct random *random)
{
    uint64_t bits = random_next(random);
    bits = bits << 32 | random_next(random);
    for (uint32_t runs = random_below(random, 4); runs > 0; runs--) {
        const uint64_t low_part = UINT64_MAX >> random_below(random, 64);
        const uint64_t run = random_below(random, 2) ? low_part : ~low_part;
        bits = random_below(random, 3) ? bits & ~run : bits | run;
    }
    return bits + (random_below(random, 4) ? 0 : random_below(random, 3) - UINT64_C(1));
}

/* Its exponent is near an end of some format's range, near that of `other`, or anywhere. */
static uint64_t random_double(struct random *random, uint64_t other)
{
    const uint32_t near_other = other >> 52 & 0x7ff;
    const uint32_t centres[] = {
        0,         0x7ff,      1023,       1023 + 52,         1023 - 126,        1023 + 127,
        1023 - 14, near_other, near_other, 1023 - near_other, 3070 - near_other, random_next(random)
    };
    const uint32_t spread = 1u << random_below(random, 7), centre = centres[random_below(random, COUNT_OF(centres))];
    const uint64_t exponent = (centre + random_below(random, spread) - spread / 2) & 0x7ff;
    const uint64_t sign = (uint64_t)random_below(random, 2) << 63;
    const uint64_t fraction = random_below(random, 8) ? random_bits(random) : other + random_below(random, 3);
    const uint64_t bits = sign | exponent << 52 | (fraction & ((UINT64_C(1) << 52) - 1));
    /* Exact squares and quotients leave no remainder. */
    const double few_bits = double_of(bits >> 27 << 27);
    return random_below(random, 8) ? bits : bits_of(few_bits * (random_below(random, 2) ? few_bits : double_of(other)));
}

static uint64_t random_operand(struct random *random, enum kind kind, uint64_t other)
{
    for (;;) {
        uint64_t bits = kind == DOUBLE || kind == WHOLE_DOUBLE ? random_double(random, other) : random_bits(random);
        if (kind == FLOAT || kind == WHOLE_FLOAT)
            bits >>= 32;
        else if (kind == EXPONENT && random_below(random, 8))
            bits = random_below(random, 4400) - 2200;
        else if (kind <= DIVISOR && random_below(random, 8) == 0)
            bits = other / (1 + random_below(random, 1000)) + random_below(random, 2);
        const double number = kind == WHOLE_FLOAT ? bits_to_float((uint32_t)bits) : double_of(bits);
        if (kind == DIVISOR ? bits + 1 > 1 : kind < WHOLE_DOUBLE || (number >= -0x1p63 && number < 0x1p64))
            return bits;
    }
}

static bool is_nan(enum kind kind, uint64_t bits)
{
    return kind == DOUBLE  ? isnan(double_of(bits))
           : kind == FLOAT ? isnan(bits_to_float((uint32_t)bits))
                           : kind == HALF && (bits & 0x7fff) > 0x7c00;
}

static void compare(const struct routine *routine, const uint64_t operands[2], uint64_t found)
{
    const uint64_t wanted = routine->want(operands[0], operands[1]);
    if (found != wanted && !(is_nan(routine->result, found) && is_nan(routine->result, wanted)))
        fail_msg("%s of %#llx and %#llx is %#llx, wanted %#llx", routine->name, (unsigned long long)operands[0],
                 (unsigned long long)operands[1], (unsigned long long)found, (unsigned long long)wanted);
}

static void start_reader(struct spirv_reader *reader, struct arena *arena)
{
    *reader = (struct spirv_reader){ .arena = arena, .module = ARENA_NEW(arena, struct ir_module) };
    ir_builder_start(&reader->builder, reader->module, 64, arena);
    reader->zero = integer(reader, 0);
}

static void run(const struct ir_program *program, const uint64_t operands[2], int ulps, uint32_t *values)
{
    for (ir_value at = 1; at < program->instructions.count; at++) {
        const struct ir_instruction *instruction = ir_at(program, at);
        const ir_value *from = instruction->operands;
        uint32_t value = instruction->immediate;
        if (instruction->op == IR_UNIFORM)
            value = (uint32_t)(operands[value / 2] >> 32 * (value % 2));
        else if (instruction->op != IR_CONSTANT)
            value = ir_fold(instruction->op, values[from[0]], values[from[1]], values[from[2]]);
        if (instruction->op == IR_RECIPROCAL || instruction->op == IR_RECIPROCAL_ROOT)
            value += (uint32_t)ulps;
        if (value > instruction->maximum || (value && lowest_bit(value) < instruction->low_zeros))
            fail_msg("%%%u is %#x, which is outside its range", at, value);
        values[at] = value;
    }
}

static void check_folding(const struct routine *routine, const uint64_t operands[2])
{
    struct spirv_reader reader;
    start_reader(&reader, arena_create(SIZE_MAX));
    const struct spirv_pair a = spirv_pair_constant(&reader, operands[0]),
                            b = spirv_pair_constant(&reader, operands[1]);
    const struct spirv_pair result = routine->build(&reader, a, b);
    uint32_t low, high = 0;
    assert_true(is_constant(&reader, result.low, &low) && (!result.high || is_constant(&reader, result.high, &high)));
    compare(routine, operands, (uint64_t)high << 32 | low);
    arena_destroy(reader.arena);
}

static void check_routine(const struct routine *routine, struct random *random)
{
    struct spirv_reader reader;
    ir_value inputs[4];
    start_reader(&reader, arena_create(SIZE_MAX));
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++)
        inputs[i] = uniform(&reader, UNIFORM_PUSH_WORD, i);
    const struct spirv_pair result = routine->build(&reader, (struct spirv_pair){ inputs[0], inputs[1] },
                                                    (struct spirv_pair){ inputs[2], inputs[3] });
    uint32_t *values = ARENA_ARRAY(reader.arena, uint32_t, reader.builder.program.instructions.count);
    for (uint32_t sample = 0, samples = seed_count(SAMPLES); sample < samples; sample++) {
        uint64_t operands[2];
        const bool second_first = random_below(random, 2) && routine->operands[1] == DOUBLE;
        operands[second_first] = random_operand(random, routine->operands[second_first], DOUBLE_ONE);
        operands[!second_first] = random_operand(random, routine->operands[!second_first], operands[second_first]);
        run(&reader.builder.program, operands, (int)random_below(random, 7) - 3, values);
        compare(routine, operands, (uint64_t)values[result.high] << 32 | values[result.low]);
        if (sample % (SAMPLES / FOLDED_SAMPLES) == 0)
            check_folding(routine, operands);
    }
    arena_destroy(reader.arena);
}

static void routines_agree_with_c(void **state)
{
    (void)state;
    struct random random = { 17 };
    for (size_t i = 0; i < COUNT_OF(routines); i++)
        check_routine(&routines[i], &random);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(routines_agree_with_c) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
