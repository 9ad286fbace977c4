/* The elementary functions, from the hardware's five, to the precision that Vulkan asks for. They take their operands
 * as `struct componentwise` passes them. */
#ifndef COMPILER_SPIRV_ELEMENTARY_H
#define COMPILER_SPIRV_ELEMENTARY_H

#include "compiler/spirv/emit.h"

#define PI 3.14159265358979f

ir_value spirv_square_root(struct reader *reader, const ir_value *x);
ir_value spirv_exp(struct reader *reader, const ir_value *x);
ir_value spirv_log(struct reader *reader, const ir_value *x);
ir_value spirv_pow(struct reader *reader, const ir_value *x);
ir_value spirv_sin(struct reader *reader, const ir_value *x);
ir_value spirv_cos(struct reader *reader, const ir_value *x);
ir_value spirv_tan(struct reader *reader, const ir_value *x);
ir_value spirv_asin(struct reader *reader, const ir_value *x);
ir_value spirv_acos(struct reader *reader, const ir_value *x);
ir_value spirv_atan(struct reader *reader, const ir_value *x);
ir_value spirv_atan2(struct reader *reader, const ir_value *x);
ir_value spirv_sinh(struct reader *reader, const ir_value *x);
ir_value spirv_cosh(struct reader *reader, const ir_value *x);
ir_value spirv_tanh(struct reader *reader, const ir_value *x);
ir_value spirv_asinh(struct reader *reader, const ir_value *x);
ir_value spirv_acosh(struct reader *reader, const ir_value *x);
ir_value spirv_atanh(struct reader *reader, const ir_value *x);

/* `magnitude`, which is not negative, with the sign of `source`. */
ir_value spirv_with_sign(struct reader *reader, ir_value magnitude, ir_value source);

#endif
