/* Arithmetic on doubles, as pairs of words. Each result is IEEE 754's: rounded to nearest even, with denormals, signed
 * zeros and infinities. A result that is a NaN may be any NaN. */
#ifndef COMPILER_SPIRV_NUMBERS_DOUBLES_H
#define COMPILER_SPIRV_NUMBERS_DOUBLES_H

#include "compiler/spirv/numbers/double_parts.h"

struct spirv_pair spirv_double_negate(struct spirv_reader *reader, struct spirv_pair a);
struct spirv_pair spirv_double_add(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b);
struct spirv_pair spirv_double_multiply(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b);
struct spirv_pair spirv_double_divide(struct spirv_reader *reader, struct spirv_pair a, struct spirv_pair b);
struct spirv_pair spirv_double_root(struct spirv_reader *reader, struct spirv_pair a);

/* IR_FLOAT_EQUAL, IR_FLOAT_LESS or IR_FLOAT_LESS_EQUAL. */
ir_value spirv_double_compare(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a, struct spirv_pair b);

/* IR_FLOAT_MIN or IR_FLOAT_MAX. With one NaN, the other operand; of two zeros, either. */
struct spirv_pair spirv_double_extreme(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a,
                                       struct spirv_pair b);

/* IR_FLOAT_ROUND, IR_FLOAT_TRUNCATE, IR_FLOAT_FLOOR or IR_FLOAT_CEILING. */
struct spirv_pair spirv_double_round(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a);

#endif
