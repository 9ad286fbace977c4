/* The one scan of the whole module. */
#ifndef COMPILER_SPIRV_MODULE_MODULE_H
#define COMPILER_SPIRV_MODULE_MODULE_H

#include "compiler/spirv/core/context.h"

enum {
    HEADER_WORDS = 5,
    HEADER_BOUND = 3,
};

/* Checks that every instruction is whole, defines all that stands outside functions, finds the functions, counts the
 * writes to each variable, and chooses the entry point. */
void spirv_scan_module(struct spirv_reader *reader);

#endif
