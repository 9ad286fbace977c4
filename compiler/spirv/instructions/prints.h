/* Turns a call of debugPrintfEXT into what the report prints. */
#ifndef COMPILER_SPIRV_INSTRUCTIONS_PRINTS_H
#define COMPILER_SPIRV_INSTRUCTIONS_PRINTS_H

#include "compiler/spirv/core/context.h"

/* Translates the OpExtInst in hand, which is of the set NonSemantic.DebugPrintf. */
void spirv_print(struct spirv_reader *reader);

#endif
