/* What the pure ops give on known words. The results are the same on every CPU. */
#ifndef COMPILER_IR_FOLD_H
#define COMPILER_IR_FOLD_H

#include "compiler/ir/ir.h"

/* `op` is from IR_ADD to IR_SIN_PI. */
uint32_t ir_fold(enum ir_op op, uint32_t a, uint32_t b, uint32_t c);

#endif
