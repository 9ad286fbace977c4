/* Loads, stores and atomic accesses through pointers. */
#ifndef COMPILER_SPIRV_MEMORY_ACCESS_H
#define COMPILER_SPIRV_MEMORY_ACCESS_H

#include "compiler/spirv/memory/pointers.h"

struct spirv_value spirv_load(struct spirv_reader *reader, const struct spirv_pointer *pointer);
void spirv_store(struct spirv_reader *reader, const struct spirv_pointer *pointer, struct spirv_value value);

/* On one 32-bit scalar; gives the old word. `comparand` is IR_NONE unless the operation takes one. */
ir_value spirv_atomic(struct spirv_reader *reader, const struct spirv_pointer *pointer, enum ir_atomic operation,
                      ir_value value, ir_value comparand);

/* The size of the range that is bound to the buffer that `pointer` points into. */
ir_value spirv_buffer_bytes(struct spirv_reader *reader, const struct spirv_pointer *pointer);

#endif
