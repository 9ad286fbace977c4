/* What bits.h does on one word, on two. They take their operands as `struct spirv_componentwise` passes them. */
#ifndef COMPILER_SPIRV_NUMBERS_WIDE_BITS_H
#define COMPILER_SPIRV_NUMBERS_WIDE_BITS_H

#include "compiler/spirv/numbers/scalars.h"

struct spirv_pair spirv_wide_highest_bit(struct spirv_reader *reader, const struct spirv_pair *x);
struct spirv_pair spirv_wide_lowest_bit(struct spirv_reader *reader, const struct spirv_pair *x);
struct spirv_pair spirv_wide_count_bits(struct spirv_reader *reader, const struct spirv_pair *x);
struct spirv_pair spirv_wide_reverse_bits(struct spirv_reader *reader, const struct spirv_pair *x);
struct spirv_pair spirv_wide_insert_field(struct spirv_reader *reader, const struct spirv_pair *x);
struct spirv_pair spirv_wide_extract_unsigned_field(struct spirv_reader *reader, const struct spirv_pair *x);
struct spirv_pair spirv_wide_extract_signed_field(struct spirv_reader *reader, const struct spirv_pair *x);

#endif
