/* The elementary functions, from the hardware's five, to the precision that Vulkan asks for. They take their operands
 * as `struct spirv_componentwise` passes them. */
#ifndef COMPILER_SPIRV_NUMBERS_ELEMENTARY_H
#define COMPILER_SPIRV_NUMBERS_ELEMENTARY_H

#include "compiler/spirv/core/emit.h"

#define PI 3.14159265358979f

ir_value spirv_square_root(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_exp(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_log(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_pow(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_sin(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_cos(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_tan(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_asin(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_acos(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_atan(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_atan2(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_sinh(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_cosh(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_tanh(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_asinh(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_acosh(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_atanh(struct spirv_reader *reader, const ir_value *x);

/* `magnitude`, which is not negative, with the sign of `source`. */
ir_value spirv_with_sign(struct spirv_reader *reader, ir_value magnitude, ir_value source);

#endif
