/* Joins 8- and 16-bit accesses that together cover an aligned word into one access of that word. */
#ifndef COMPILER_OPTIMISE_NARROW_H
#define COMPILER_OPTIMISE_NARROW_H

#include "compiler/optimise/forward.h"

/* Adds `access`, the source's narrow load or store `at` with new operands, joined with its neighbours or alone. */
ir_value narrow_add(struct forwarder *forwarder, ir_value at, struct ir_instruction access);

#endif
