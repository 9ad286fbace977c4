/* Scalars of two words across the lanes of a subgroup. The IR shuffles and reduces single words only. */
#ifndef COMPILER_SPIRV_NUMBERS_LANES_H
#define COMPILER_SPIRV_NUMBERS_LANES_H

#include "compiler/spirv/numbers/scalars.h"

/* A scalar of either width, as that lane holds it. */
struct spirv_pair spirv_in_lane(struct spirv_reader *reader, struct spirv_pair own, ir_value lane);

/* `operation` is IR_REDUCE, over each cluster of so many lanes, or one of the scans; `op` combines two scalars. */
struct spirv_pair spirv_reduce_wide(struct spirv_reader *reader, enum ir_op op, enum ir_op operation, uint32_t cluster,
                                    struct spirv_pair own);

#endif
