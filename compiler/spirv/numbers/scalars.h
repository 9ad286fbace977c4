/* Arithmetic on scalars of any width, so that a formula is written once.
 *
 * A narrow operand is widened first: a half to a float, an integer to 32 bits. The result is narrowed again. A float
 * has more than twice the digits of a half, so the sum or product of halves that this gives is correctly rounded.
 *
 *     int8_t  a / b       ((a << 24 >> 24) / (b << 24 >> 24)) & 0xff
 *     f16vec2 a + b       PACK_HALVES(a.low + b.low, a.high + b.high)
 *     double  a + b       a routine on pairs of words
 */
#ifndef COMPILER_SPIRV_NUMBERS_SCALARS_H
#define COMPILER_SPIRV_NUMBERS_SCALARS_H

#include "compiler/spirv/numbers/pairs.h"
#include "compiler/spirv/values/values.h"

/* A scalar is a pair whose `high` is IR_NONE unless it has 64 bits. */
static inline struct spirv_pair one_word(ir_value value)
{
    return (struct spirv_pair){ value, IR_NONE };
}

/* Scalar `index` of a scalar, vector or matrix, widened. */
struct spirv_pair spirv_widen(struct spirv_reader *reader, struct spirv_value value, uint32_t index, bool is_signed);

/* An integer with as many words as a scalar of `type`. */
struct spirv_pair spirv_resize(struct spirv_reader *reader, struct spirv_pair integer, const struct spirv_type *type,
                               bool is_signed);

/* A float or a double as a double, or else as a float. */
struct spirv_pair spirv_convert_float(struct spirv_reader *reader, struct spirv_pair number, bool to_double);

/* The words of a value of this type, from its widened scalars. */
ir_value *spirv_narrow(struct spirv_reader *reader, const struct spirv_type *type, const struct spirv_pair *scalars);

/* What the IR's op does, at the width of `a`. The count of a shift, and the result of a comparison, are one word. */
struct spirv_pair spirv_binary(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a, struct spirv_pair b);
struct spirv_pair spirv_unary(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a);
struct spirv_pair spirv_choose(struct spirv_reader *reader, ir_value condition, struct spirv_pair if_true,
                               struct spirv_pair if_false);

struct spirv_pair spirv_quotient(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b);
struct spirv_pair spirv_root(struct spirv_reader *reader, struct spirv_pair a);

/* Constants as wide as `like`. */
struct spirv_pair spirv_real_like(struct spirv_reader *reader, struct spirv_pair like, float number);
struct spirv_pair spirv_integer_like(struct spirv_reader *reader, struct spirv_pair like, int32_t number);

static inline struct spirv_pair sum_of(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b)
{
    return spirv_binary(reader, IR_FLOAT_ADD, a, b);
}

static inline struct spirv_pair difference_of(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b)
{
    return spirv_binary(reader, IR_FLOAT_SUBTRACT, a, b);
}

static inline struct spirv_pair product_of(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b)
{
    return spirv_binary(reader, IR_FLOAT_MULTIPLY, a, b);
}

/* The Boolean that a comparison gives. */
static inline ir_value holds(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a, struct spirv_pair b)
{
    return spirv_binary(reader, op, a, b).low;
}

/* The word that has the sign bit. */
static inline ir_value top_word(struct spirv_pair a)
{
    return a.high ? a.high : a.low;
}

#endif
