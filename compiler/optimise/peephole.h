/* Rewrites that pay only if the instructions that they replace have no other use, which the builder cannot know. */
#ifndef COMPILER_OPTIMISE_PEEPHOLE_H
#define COMPILER_OPTIMISE_PEEPHOLE_H

#include "compiler/optimise/rewrite.h"

/* A cheaper new value for the source's instruction, or IR_NONE. Its operands have been copied. */
ir_value peephole_rewrite(struct rewriter *rewriter, ir_value at);

#endif
