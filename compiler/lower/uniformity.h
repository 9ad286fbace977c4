/* Finds the values that may differ between the lanes of a batch.
 *
 * Lowering computes every value in all live lanes, active or not, so a value that is not varying is right in all of
 * them, as long as one is active. */
#ifndef COMPILER_LOWER_UNIFORMITY_H
#define COMPILER_LOWER_UNIFORMITY_H

#include "compiler/ir/ir.h"

/* A flag per value; an IF or END_LOOP has that of its condition. With `packed`, a batch may span workgroups. */
const bool *lower_find_varying(const struct ir_program *program, bool packed, bool indexes_stream, struct arena *arena);

#endif
