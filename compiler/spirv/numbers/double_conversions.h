/* Between doubles and the other types, and between a double and its exponent. All round to nearest even, unless they
 * say otherwise. For a 32-bit integer, go by way of 64 bits: what that does not need is dropped as dead code. */
#ifndef COMPILER_SPIRV_NUMBERS_DOUBLE_CONVERSIONS_H
#define COMPILER_SPIRV_NUMBERS_DOUBLE_CONVERSIONS_H

#include "compiler/spirv/numbers/long_words.h"

struct spirv_pair spirv_double_from_float(struct spirv_reader *reader, ir_value number);
ir_value spirv_double_to_float(struct spirv_reader *reader, struct spirv_pair a);

/* Gives the 16 bits of a half. Going by way of a float would round twice. */
ir_value spirv_double_to_half(struct spirv_reader *reader, struct spirv_pair a);

struct spirv_pair spirv_double_from_long(struct spirv_reader *reader, struct spirv_pair a, bool is_signed);
ir_value spirv_float_from_long(struct spirv_reader *reader, struct spirv_pair a, bool is_signed);

/* Toward zero, for signed and unsigned alike. A double that the type cannot hold gives some defined pair. */
struct spirv_pair spirv_double_to_long(struct spirv_reader *reader, struct spirv_pair a);

/* a x 2^exponent, for any signed word. */
struct spirv_pair spirv_double_ldexp(struct spirv_reader *reader, struct spirv_pair a, ir_value exponent);

/* The fraction, from 1/2 up to 1 and with a's sign. A zero, an infinity or a NaN is its own, with the exponent 0. */
struct spirv_pair spirv_double_frexp(struct spirv_reader *reader, struct spirv_pair a, ir_value *exponent);

#endif
