/* The IR's operations on 64 bits. The headers below have those that the IR lacks. */
#ifndef COMPILER_SPIRV_NUMBERS_PAIRS_H
#define COMPILER_SPIRV_NUMBERS_PAIRS_H

#include "compiler/spirv/numbers/double_conversions.h"
#include "compiler/spirv/numbers/doubles.h"

/* What `op` does, on 64-bit integers or on doubles. It may be
 *  - IR_ADD, IR_SUBTRACT, IR_MULTIPLY, a bitwise op, a minimum or a maximum, or IR_DIVIDE to IR_REMAINDER_SIGNED;
 *  - a shift, by b.low mod 64;
 *  - IR_FLOAT_ADD to IR_FLOAT_CEILING, IR_RECIPROCAL or IR_RECIPROCAL_ROOT, of which the last rounds twice;
 *  - or a comparison or IR_LEADING_ZEROS. These give one word, as `low`, and IR_NONE as `high`.
 * An op with one operand ignores b. */
struct spirv_pair spirv_pair_apply(struct spirv_reader *reader, enum ir_op op, struct spirv_pair a,
                                   struct spirv_pair b);

#endif
