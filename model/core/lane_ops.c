#include "model/core/lane_ops.h"

#include "model/core/floats.h"

#include <math.h>

/* Each defines a model_lane_function from an expression in the inputs `a` and `b`: words, quads or floats. */
#define LANEWISE(name, expression)                                                                                     \
    static void name(uint32_t *result, const uint32_t *first, const uint32_t *second)                                  \
    {                                                                                                                  \
        uint32_t words[QPU_LANES];                                                                                     \
        EACH_LANE(lane) {                                                                                              \
            const uint32_t a = first[lane], b = second[lane];                                                          \
            (void)a;                                                                                                   \
            (void)b;                                                                                                   \
            words[lane] = (uint32_t)(expression);                                                                      \
        }                                                                                                              \
        model_copy_lanes(result, words);                                                                               \
    }

#define QUADWISE(name, expression)                                                                                     \
    static void name(uint32_t *result, const uint32_t *first, const uint32_t *second)                                  \
    {                                                                                                                  \
        EACH_QUAD(quad) {                                                                                              \
            const model_quad a = CONST_QUADS(first)[quad], b = CONST_QUADS(second)[quad];                              \
            (void)b;                                                                                                   \
            QUADS(result)[quad] = (model_quad)(expression);                                                            \
        }                                                                                                              \
    }

/* The vectors of 32-bit ARM flush denormals, so there floats go one at a time. */
#ifdef __arm__
typedef float some_floats __attribute__((may_alias));
#else
typedef float some_floats __attribute__((vector_size(16), aligned(4), may_alias));
#endif

#define FLOATWISE(name, expression)                                                                                    \
    static void name(uint32_t *result, const uint32_t *first, const uint32_t *second)                                  \
    {                                                                                                                  \
        _Pragma("GCC unroll 16") for (size_t i = 0; i < sizeof(float) * QPU_LANES / sizeof(some_floats); i++)          \
        {                                                                                                              \
            const some_floats a = ((const some_floats *)first)[i], b = ((const some_floats *)second)[i];               \
            ((some_floats *)result)[i] = (expression);                                                                 \
        }                                                                                                              \
        make_nans_alike(result);                                                                                       \
    }

/* NaNs are rare, so it is quickest to look for one in all lanes at once. */
static inline void make_nans_alike(uint32_t *words)
{
    model_quad past_infinity = { 0 };
    EACH_QUAD(quad)
        past_infinity |= FLOAT_INFINITY - (QUADS(words)[quad] & ~FLOAT_SIGN);
    if (model_quad_or(past_infinity) & FLOAT_SIGN)
        EACH_LANE(lane)
            words[lane] = is_nan(words[lane]) ? FLOAT_NAN : words[lane];
}

#define LOW_HALF 0xffffu
#define LOW_24 0xffffffu

static uint32_t join(uint32_t low, uint32_t high)
{
    return (low & LOW_HALF) | high << 16;
}

static uint32_t extend(uint32_t bits, uint32_t width)
{
    return (uint32_t)((int32_t)(bits << (32 - width)) >> (32 - width));
}

static uint32_t multiply(uint32_t a, uint32_t b)
{
    return float_result(bits_to_float(a) * bits_to_float(b));
}

static uint32_t on_halves(uint32_t (*op)(uint32_t, uint32_t), uint32_t a, uint32_t b)
{
    return join(model_half_narrow(op(model_half_widen(a), model_half_widen(b))),
                model_half_narrow(op(model_half_widen(a >> 16), model_half_widen(b >> 16))));
}

static uint32_t all_if(uint32_t any)
{
    return -(uint32_t)(any != 0);
}

/* clang-format off */
QUADWISE(move, a)
QUADWISE(add, a + b)
QUADWISE(subtract, a - b)
QUADWISE(negate, -a)
LANEWISE(signed_min, (int32_t)a < (int32_t)b ? a : b)
LANEWISE(signed_max, (int32_t)a > (int32_t)b ? a : b)
LANEWISE(unsigned_min, min_u32(a, b))
LANEWISE(unsigned_max, max_u32(a, b))
LANEWISE(shift_left, a << (b & 31))
LANEWISE(shift_right, a >> (b & 31))
LANEWISE(shift_signed, (int32_t)a >> (b & 31))
LANEWISE(rotate_right, a >> (b & 31) | a << (-b & 31))
QUADWISE(bits_and, a & b)
QUADWISE(bits_or, a | b)
QUADWISE(bits_xor, a ^ b)
QUADWISE(bits_not, ~a)
LANEWISE(leading_zeros, a ? 31 - highest_bit(a) : 32)
LANEWISE(add_halves, join(a + b, (a >> 16) + (b >> 16)))
LANEWISE(subtract_halves, join(a - b, (a >> 16) - (b >> 16)))
QUADWISE(unsigned_product, (a & LOW_24) * (b & LOW_24))
LANEWISE(signed_product, extend(a, 24) * extend(b, 24))
QUADWISE(top_of_product, ((a >> 24) * b + a * (b >> 24)) << 24)
LANEWISE(pop_flag, a >> 2)

FLOATWISE(float_add, a + b)
FLOATWISE(float_subtract, a - b)
FLOATWISE(float_multiply, a * b)
LANEWISE(float_lesser, float_min(a, b))
LANEWISE(float_greater, float_max(a, b))
LANEWISE(round_even, float_result(rintf(bits_to_float(a))))
LANEWISE(round_inward, float_result(truncf(bits_to_float(a))))
LANEWISE(round_downward, float_result(floorf(bits_to_float(a))))
LANEWISE(round_upward, float_result(ceilf(bits_to_float(a))))
LANEWISE(to_nearest_signed, model_float_to_signed(rintf(bits_to_float(a))))
LANEWISE(to_signed, model_float_to_signed(bits_to_float(a)))
LANEWISE(to_unsigned, model_float_to_unsigned(bits_to_float(a)))
LANEWISE(from_signed, float_to_bits((float)(int32_t)a))
LANEWISE(from_unsigned, float_to_bits((float)a))

LANEWISE(pack_floats, join(model_half_narrow(a), model_half_narrow(b)))
LANEWISE(lesser_halves, on_halves(float_min, a, b))
LANEWISE(greater_halves, on_halves(float_max, a, b))
LANEWISE(multiply_halves, on_halves(multiply, a, b))
LANEWISE(pack_16, join(a, b))
LANEWISE(pack_8, (a & 0xff) | (a >> 8 & 0xff00) | (b & 0xff) << 16 | (b >> 16) << 24)
LANEWISE(pack_10, (a & 0x3ff) | (a >> 16 & 0x3ff) << 10 | (b & 0x3ff) << 20 | (b >> 16) << 30)
LANEWISE(pack_11, model_half_to_unsigned(a, 6) | model_half_to_unsigned(a >> 16, 6) << 11 | model_half_to_unsigned(b, 5) << 22)
LANEWISE(unorm_16, model_float_to_unorm(a, 16))
LANEWISE(snorm_16, model_float_to_snorm(a, 16))
LANEWISE(unorm_8, join(model_float_to_unorm(model_half_widen(a), 8), model_float_to_unorm(model_half_widen(a >> 16), 8)))
LANEWISE(snorm_8, join(model_float_to_snorm(model_half_widen(a), 8), model_float_to_snorm(model_half_widen(a >> 16), 8)))
LANEWISE(unorm_10_10, join(model_float_to_unorm(model_half_widen(a), 10), model_float_to_unorm(model_half_widen(a >> 16), 10)))
LANEWISE(unorm_10_2, join(model_float_to_unorm(model_half_widen(a), 10), model_float_to_unorm(model_half_widen(a >> 16), 2)))

LANEWISE(reciprocal, float_result(1 / bits_to_float(a)))
LANEWISE(reciprocal_root, model_sfu_rsqrt(a))
LANEWISE(exponential, model_sfu_exp2(a))
LANEWISE(logarithm, model_sfu_log2(a))
LANEWISE(sine, model_sfu_sin_pi(a))

QUADWISE(absolute, a & ~FLOAT_SIGN)
LANEWISE(widen_low, model_half_widen(a))
LANEWISE(widen_high, model_half_widen(a >> 16))
LANEWISE(saturate, float_min(float_max(a, 0), FLOAT_ONE))
LANEWISE(saturate_signed, float_min(float_max(a, FLOAT_SIGN | FLOAT_ONE), FLOAT_ONE))
LANEWISE(at_least_zero, float_max(a, 0))
LANEWISE(narrow_twice, model_half_narrow(a) * 0x10001)
LANEWISE(low_twice, join(a, a))
LANEWISE(high_twice, join(a >> 16, a >> 16))
LANEWISE(swap_halves, join(a >> 16, a))
QUADWISE(unsigned_low, a & LOW_HALF)
QUADWISE(unsigned_high, a >> 16)
LANEWISE(signed_low, extend(a, 16))
LANEWISE(signed_high, (int32_t)a >> 16)

LANEWISE(beyond_signed, (a & ~FLOAT_SIGN) >= 0x4f000000 && a != 0xcf000000)
LANEWISE(beyond_unsigned, is_nan(a) || (int32_t)a >= 0x4f800000)
LANEWISE(to_coverage, (1u << (model_float_to_unorm(a, 8) + 32) / 64) - 1) /* the lowest round(4a) bits */
LANEWISE(inside_zero_to_one, a - 1 < FLOAT_ONE - 1)
LANEWISE(opposite_zeros, (a | b) == FLOAT_SIGN && a != b)
LANEWISE(not_finite, (a & FLOAT_INFINITY) == FLOAT_INFINITY || (b & FLOAT_INFINITY) == FLOAT_INFINITY)
LANEWISE(negative, a >> 31)
LANEWISE(denormal, is_denormal(a))
LANEWISE(not_positive, (int32_t)a < 0x00800000)

LANEWISE(any_bit, all_if(a | b))
QUADWISE(upward, (a | b) | -(a | b))
LANEWISE(any_bit_to_top, all_if(a | b) << 24)
LANEWISE(any_bit_by_halves, join(all_if((a | b) & LOW_HALF), all_if((a | b) >> 16)))
LANEWISE(any_low_bit, all_if(a & LOW_HALF))
LANEWISE(any_high_bit, all_if(a >> 16))
LANEWISE(any_bit_by_inputs, join(all_if(a), all_if(b)))
/* clang-format on */

enum {
    ZN = FLAG_Z | FLAG_N,
    ZNC = ZN | FLAG_C,
};

const struct model_lane_op model_lane_ops[QPU_OP_COUNT] = {
    [QPU_OP_MOV] = { .compute = move, .spread = SPREAD_MOVED, .known_flags = ZN },
    [QPU_OP_ADD] = { .compute = add, .spread = SPREAD_SUM, .known_flags = ZNC },
    [QPU_OP_SUB] = { .compute = subtract, .spread = SPREAD_DIFFERENCE, .known_flags = ZNC },
    [QPU_OP_NEG] = { .compute = negate, .spread = SPREAD_UPWARD },
    [QPU_OP_MIN] = { .compute = signed_min, .known_flags = FLAG_C },
    [QPU_OP_MAX] = { .compute = signed_max },
    [QPU_OP_UMIN] = { .compute = unsigned_min },
    [QPU_OP_UMAX] = { .compute = unsigned_max },
    [QPU_OP_SHL] = { .compute = shift_left, .spread = SPREAD_SHIFTED },
    [QPU_OP_SHR] = { .compute = shift_right, .spread = SPREAD_SHIFTED },
    [QPU_OP_ASR] = { .compute = shift_signed, .spread = SPREAD_SHIFTED },
    [QPU_OP_ROR] = { .compute = rotate_right, .spread = SPREAD_SHIFTED },
    [QPU_OP_AND] = { .compute = bits_and, .spread = SPREAD_AND, .known_flags = ZN },
    [QPU_OP_OR] = { .compute = bits_or, .spread = SPREAD_OR, .known_flags = ZN },
    [QPU_OP_XOR] = { .compute = bits_xor, .spread = SPREAD_IN_PLACE, .known_flags = ZN },
    [QPU_OP_NOT] = { .compute = bits_not, .spread = SPREAD_IN_PLACE },
    [QPU_OP_CLZ] = { .compute = leading_zeros },
    [QPU_OP_VADD] = { .compute = add_halves, .spread = SPREAD_HALVES },
    [QPU_OP_VSUB] = { .compute = subtract_halves, .spread = SPREAD_HALVES },
    [QPU_OP_UMUL24] = { .compute = unsigned_product, .spread = SPREAD_PRODUCT },
    [QPU_OP_SMUL24] = { .compute = signed_product, .spread = SPREAD_PRODUCT },
    [QPU_OP_MULTOP] = { .compute = top_of_product, .spread = SPREAD_TOP_BYTE, .unknown_bits = UINT32_MAX },
    [QPU_OP_FLPOP] = { .compute = pop_flag, .spread = SPREAD_MOVED, .guessed = negative },
    [QPU_OP_EIDX] = { .known_flags = ZN },
    [QPU_OP_MSF] = { .known_flags = ZN },

    [QPU_OP_FMOV] = { .compute = move, .known_flags = ZN },
    [QPU_OP_FADD] = { .compute = float_add },
    [QPU_OP_FADDNF] = { .compute = float_add, .guessed = not_finite },
    [QPU_OP_FSUB] = { .compute = float_subtract, .known_flags = FLAG_N },
    [QPU_OP_FMUL] = { .compute = float_multiply },
    [QPU_OP_FMIN] = { .compute = float_lesser, .guessed = opposite_zeros },
    [QPU_OP_FMAX] = { .compute = float_greater, .guessed = opposite_zeros },
    [QPU_OP_FCMP] = { .compute = float_subtract, .known_flags = ZNC },
    [QPU_OP_FROUND] = { .compute = round_even },
    [QPU_OP_FTRUNC] = { .compute = round_inward },
    [QPU_OP_FFLOOR] = { .compute = round_downward },
    [QPU_OP_FCEIL] = { .compute = round_upward },
    [QPU_OP_FTOIN] = { .compute = to_nearest_signed, .guessed = beyond_signed },
    [QPU_OP_FTOIZ] = { .compute = to_signed, .guessed = beyond_signed },
    [QPU_OP_FTOUZ] = { .compute = to_unsigned, .guessed = beyond_unsigned },
    [QPU_OP_FTOC] = { .compute = to_coverage, .guessed = inside_zero_to_one },
    [QPU_OP_ITOF] = { .compute = from_signed },
    [QPU_OP_UTOF] = { .compute = from_unsigned },

    [QPU_OP_VFPACK] = { .compute = pack_floats, .spread = SPREAD_PAIR },
    [QPU_OP_VFMIN] = { .compute = lesser_halves, .spread = SPREAD_HALVES },
    [QPU_OP_VFMAX] = { .compute = greater_halves, .spread = SPREAD_HALVES },
    [QPU_OP_VFMUL] = { .compute = multiply_halves, .spread = SPREAD_HALVES },
    [QPU_OP_VPACK] = { .compute = pack_16, .spread = SPREAD_MOVED },
    [QPU_OP_V8PACK] = { .compute = pack_8, .spread = SPREAD_MOVED },
    [QPU_OP_V10PACK] = { .compute = pack_10, .spread = SPREAD_MOVED },
    [QPU_OP_V11FPACK] = { .compute = pack_11 },
    [QPU_OP_FTOUNORM16] = { .compute = unorm_16 },
    [QPU_OP_FTOSNORM16] = { .compute = snorm_16, .unknown_bits = 0xffff0000 },
    [QPU_OP_VFTOUNORM8] = { .compute = unorm_8, .spread = SPREAD_HALVES },
    [QPU_OP_VFTOSNORM8] = { .compute = snorm_8, .spread = SPREAD_HALVES, .unknown_bits = 0xff00ff00 },
    [QPU_OP_VFTOUNORM10LO] = { .compute = unorm_10_10, .spread = SPREAD_HALVES },
    [QPU_OP_VFTOUNORM10HI] = { .compute = unorm_10_2, .spread = SPREAD_HALVES },

    [QPU_OP_RECIP] = { .compute = reciprocal, .guessed = denormal },
    [QPU_OP_RSQRT] = { .compute = reciprocal_root, .guessed = denormal },
    [QPU_OP_EXP] = { .compute = exponential, .guessed = denormal },
    [QPU_OP_LOG] = { .compute = logarithm, .guessed = denormal },
    [QPU_OP_SIN] = { .compute = sine, .guessed = denormal },
    [QPU_OP_RSQRT2] = { .compute = reciprocal_root, .guessed = not_positive },
};

const struct model_lane_op model_lane_unpacks[QPU_UNPACK_COUNT] = {
    [QPU_UNPACK_ABS] = { .compute = absolute, .spread = SPREAD_MOVED },
    [QPU_UNPACK_L] = { .compute = widen_low, .spread = SPREAD_FROM_LOW },
    [QPU_UNPACK_H] = { .compute = widen_high, .spread = SPREAD_FROM_HIGH },
    [QPU_UNPACK_SAT] = { .compute = saturate },
    [QPU_UNPACK_NSAT] = { .compute = saturate_signed },
    [QPU_UNPACK_MAX0] = { .compute = at_least_zero },
    [QPU_UNPACK_FF] = { .compute = narrow_twice },
    [QPU_UNPACK_LL] = { .compute = low_twice, .spread = SPREAD_MOVED },
    [QPU_UNPACK_HH] = { .compute = high_twice, .spread = SPREAD_MOVED },
    [QPU_UNPACK_SWP] = { .compute = swap_halves, .spread = SPREAD_MOVED },
    [QPU_UNPACK_UL] = { .compute = unsigned_low, .spread = SPREAD_MOVED },
    [QPU_UNPACK_UH] = { .compute = unsigned_high, .spread = SPREAD_MOVED },
    [QPU_UNPACK_IL] = { .compute = signed_low, .spread = SPREAD_MOVED },
    [QPU_UNPACK_IH] = { .compute = signed_high, .spread = SPREAD_MOVED },
};

/* With one count for all lanes, which a small immediate gives, every CPU has a vector shift. */
/* clang-format off */
QUADWISE(shift_left_alike, a << (second[0] & 31))
QUADWISE(shift_right_alike, a >> (second[0] & 31))
QUADWISE(shift_signed_alike, (model_signed_quad)a >> (second[0] & 31))
QUADWISE(rotate_right_alike, a >> (second[0] & 31) | a << (-second[0] & 31))
/* clang-format on */

model_lane_function *model_lane_op_with_immediate(enum qpu_op op)
{
    static model_lane_function *const shifts[] = { shift_left_alike, shift_right_alike, shift_signed_alike,
                                                   rotate_right_alike };
    return op >= QPU_OP_SHL && op <= QPU_OP_ROR ? shifts[op - QPU_OP_SHL] : model_lane_ops[op].compute;
}

const struct model_lane_op model_lane_pack = { .compute = narrow_twice };

/* The spreads that depend on the inputs' undefined bits alone. */
static model_lane_function *const plain_spreads[] = {
    [SPREAD_WHOLE] = any_bit,           [SPREAD_IN_PLACE] = bits_or,         [SPREAD_UPWARD] = upward,
    [SPREAD_TOP_BYTE] = any_bit_to_top, [SPREAD_HALVES] = any_bit_by_halves, [SPREAD_FROM_LOW] = any_low_bit,
    [SPREAD_FROM_HIGH] = any_high_bit,  [SPREAD_PAIR] = any_bit_by_inputs,
};

void model_lane_op_spread(const struct model_lane_op *op, const struct model_value *a, const struct model_value *b,
                          struct model_value *result)
{
    const uint32_t *in_a = model_value_undefined(a), *in_b = model_value_undefined(b);
    const uint32_t *from_a = a->state == VALUE_DEFINED ? model_no_bits : a->origins;
    const uint32_t *from_b = b->state == VALUE_DEFINED ? model_no_bits : b->origins;
    uint32_t undefined[QPU_LANES];
    switch (op->spread) {
    case SPREAD_MOVED:
        op->compute(undefined, in_a, in_b);
        break;
    case SPREAD_AND:
        EACH_LANE(i)
            undefined[i] = (in_a[i] | in_b[i]) & (a->bits[i] | in_a[i]) & (b->bits[i] | in_b[i]);
        break;
    case SPREAD_OR:
        EACH_LANE(i)
            undefined[i] = (in_a[i] | in_b[i]) & (~a->bits[i] | in_a[i]) & (~b->bits[i] | in_b[i]);
        break;
    case SPREAD_SUM: /* a carry is known if it is the same with all undefined bits clear and with all set */
        EACH_LANE(i)
            undefined[i] = in_a[i] | in_b[i] |
                           (((a->bits[i] & ~in_a[i]) + (b->bits[i] & ~in_b[i])) ^
                            ((a->bits[i] | in_a[i]) + (b->bits[i] | in_b[i])));
        break;
    case SPREAD_DIFFERENCE:
        EACH_LANE(i)
            undefined[i] = in_a[i] | in_b[i] |
                           (((a->bits[i] & ~in_a[i]) - (b->bits[i] | in_b[i])) ^
                            ((a->bits[i] | in_a[i]) - (b->bits[i] & ~in_b[i])));
        break;
    case SPREAD_SHIFTED:
        op->compute(undefined, in_a, b->bits);
        EACH_LANE(i)
            undefined[i] |= all_if(in_b[i] & 31);
        break;
    case SPREAD_PRODUCT:
        EACH_LANE(i) {
            const uint32_t either = (in_a[i] | in_b[i]) & LOW_24;
            undefined[i] =
                (either | -either) & all_if((a->bits[i] | in_a[i]) & LOW_24) & all_if((b->bits[i] | in_b[i]) & LOW_24);
        }
        break;
    default:
        plain_spreads[op->spread](undefined, in_a, in_b);
    }
    EACH_QUAD(quad) {
        const model_quad first = CONST_QUADS(from_a)[quad], second = CONST_QUADS(from_b)[quad];
        QUADS(result->origins)[quad] = first ^ ((first ^ second) & (model_quad)(CONST_QUADS(in_a)[quad] == 0));
    }
    model_copy_lanes(result->undefined, undefined);
    model_value_close(result);
}
