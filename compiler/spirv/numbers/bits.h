/* Bit operations that the IR lacks, on one word. */
#ifndef COMPILER_SPIRV_NUMBERS_BITS_H
#define COMPILER_SPIRV_NUMBERS_BITS_H

#include "compiler/spirv/core/emit.h"

/* Part `index` of a word that is cut into parts of `bytes` bytes, extended to a word. */
ir_value spirv_extract_part(struct spirv_reader *reader, ir_value value, uint32_t bytes, uint32_t index,
                            bool is_signed);

/* The reverse. Each part has no bits beyond its `bytes`. */
ir_value spirv_join_parts(struct spirv_reader *reader, const ir_value *parts, uint32_t count, uint32_t bytes);

/* The rest take their operands as `struct spirv_componentwise` passes them. Both searches give -1 if no bit is set. */
ir_value spirv_highest_bit(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_lowest_bit(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_count_bits(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_reverse_bits(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_insert_field(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_extract_unsigned_field(struct spirv_reader *reader, const ir_value *x);
ir_value spirv_extract_signed_field(struct spirv_reader *reader, const ir_value *x);

#endif
