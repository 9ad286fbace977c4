/* The built-in variables. */
#ifndef COMPILER_SPIRV_MEMORY_BUILT_INS_H
#define COMPILER_SPIRV_MEMORY_BUILT_INS_H

#include "compiler/spirv/memory/pointers.h"

enum {
    SUBGROUP_LANES = 16,
    ALL_LANES = (1 << SUBGROUP_LANES) - 1,
};

/* The scalar that `pointer` points to, in a VARIABLE_BUILT_IN. */
ir_value spirv_built_in(struct spirv_reader *reader, const struct spirv_pointer *pointer);

/* A bit for each lane before this one, and for this one if `inclusive`. */
ir_value spirv_earlier_lanes(struct spirv_reader *reader, bool inclusive);

#endif
