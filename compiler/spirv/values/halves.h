/* Vectors of halves, two to a register.
 *
 * In a value each half has a word of its own, like any scalar. But the two words of a pair are `x & 0xffff` and
 * `x >> 16` of one word x, and the QPU's float operations read either half of a register at no cost. So those words
 * are seldom computed, and only x is live. A local variable or a phi holds x itself, in the even word of the two:
 *
 *     f16vec4 v          value: v.x  v.y  v.z  v.w          local: v.yx  unused  v.wz  unused
 */
#ifndef COMPILER_SPIRV_VALUES_HALVES_H
#define COMPILER_SPIRV_VALUES_HALVES_H

#include "compiler/spirv/values/values.h"

ir_value spirv_join_halves(struct spirv_reader *reader, ir_value low, ir_value high);
void spirv_split_halves(struct spirv_reader *reader, ir_value pair, ir_value halves[2]);

/* The words of a value as a local holds them; the unused ones are IR_NONE. */
const ir_value *spirv_pack_pairs(struct spirv_reader *reader, struct spirv_value value);

/* The reverse, in place. Returns `words`. */
ir_value *spirv_unpack_pairs(struct spirv_reader *reader, const struct spirv_type *type, ir_value *words);

#endif
