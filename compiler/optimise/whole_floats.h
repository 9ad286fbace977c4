/* Does in integers the sums, minima and maxima of floats that are known to be small whole numbers, such as pixels:
 *
 *     a = float(x & 255) - 128.0          s = float((x & 255) + (y & 255) - 256)
 *     b = float(y & 255) - 128.0
 *     s = a + b
 *
 * The results are the same, since floats are exact up to 2^24. But an integer sum runs on either ALU, constants gather
 * in one place, and there are often fewer results to convert than inputs. The numbers may all have one constant factor,
 * as bytes that were divided by 255 do; their sums are then joined only where a factor may be taken out. */
#ifndef COMPILER_OPTIMISE_WHOLE_FLOATS_H
#define COMPILER_OPTIMISE_WHOLE_FLOATS_H

#include "compiler/optimise/rewrite.h"

struct whole_floats {
    struct rewriter *rewriter;
    struct whole_float *values; /* by source value; NULL if the program converts no small integer */
};

void whole_floats_start(struct whole_floats *wholes, struct rewriter *rewriter);

/* To be called for each pure instruction, once its operands have been. Returns whether it was done in integers; if so,
 * `result` is its new value, or IR_NONE if only other such instructions use it. */
bool whole_floats_rewrite(struct whole_floats *wholes, ir_value at, ir_value *result);

#endif
