/* Loads, stores and atomic accesses through pointers. */
#ifndef COMPILER_SPIRV_ACCESS_H
#define COMPILER_SPIRV_ACCESS_H

#include "compiler/spirv/pointers.h"

struct value spirv_load(struct reader *reader, const struct pointer *pointer);
void spirv_store(struct reader *reader, const struct pointer *pointer, struct value value);

/* On one 32-bit scalar; gives the old word. `comparand` is IR_NONE unless the operation takes one. */
ir_value spirv_atomic(struct reader *reader, const struct pointer *pointer, enum ir_atomic operation, ir_value value,
                      ir_value comparand);

/* Translates the OpLoad, OpStore, OpCopyMemory or OpArrayLength in hand. */
void spirv_memory_instruction(struct reader *reader);

#endif
