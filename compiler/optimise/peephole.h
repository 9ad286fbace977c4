/* Rewrites that pay only if the instructions that they replace have no other use, which the builder cannot know. */
#ifndef COMPILER_OPTIMISE_PEEPHOLE_H
#define COMPILER_OPTIMISE_PEEPHOLE_H

#include "compiler/optimise/rewrite.h"

/* A cheaper new value for the source's instruction, or IR_NONE. Its operands have been copied. */
ir_value peephole_rewrite(struct rewriter *rewriter, ir_value at);

/* Its parts, with the same contract. */

/* For an AND, OR or XOR. */
ir_value peephole_bitwise(struct rewriter *rewriter, ir_value at);

/* For a float sum or difference: a c + b c = (a + b) c. */
ir_value peephole_factor_sum(struct rewriter *rewriter, ir_value at);

/* For a float product: (x a) y b = (x ab) y, where a and b are constants. A uniform takes a constant in too, since all
 * its products can share the result. */
ir_value peephole_join_factors(struct rewriter *rewriter, ir_value at);

#endif
