/* The builder's algebraic rules. Each function gives a value that equals the op on those operands, or IR_NONE if no
 * rule applies. Not all operands are constants, and a constant operand of a commutative op is b.
 *
 * The builder knows nothing of uses, so a rule must not make more instructions than it replaces where the operands
 * stay in use, unless what it makes is all but free. */
#ifndef COMPILER_IR_RULES_H
#define COMPILER_IR_RULES_H

#include "compiler/ir/match.h"

ir_value ir_simplify_arithmetic(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b);
ir_value ir_simplify_bitwise(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b);
ir_value ir_simplify_shift(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b);
ir_value ir_simplify_boolean(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b);
ir_value ir_simplify_comparison(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b);
ir_value ir_simplify_select(struct ir_builder *builder, ir_value condition, ir_value a, ir_value b);
ir_value ir_simplify_float(struct ir_builder *builder, enum ir_op op, ir_value a, ir_value b);

#endif
