/* Writes out functions, block by block, with every call inlined. */
#ifndef COMPILER_SPIRV_FLOW_FLOW_H
#define COMPILER_SPIRV_FLOW_FLOW_H

#include "compiler/spirv/core/context.h"

void spirv_inline_entry(struct spirv_reader *reader);

#endif
