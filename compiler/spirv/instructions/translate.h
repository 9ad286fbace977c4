/* Hands the instruction in hand to its family. */
#ifndef COMPILER_SPIRV_INSTRUCTIONS_TRANSLATE_H
#define COMPILER_SPIRV_INSTRUCTIONS_TRANSLATE_H

#include "compiler/spirv/instructions/families.h"

/* Any but a label, phi, call or terminator. */
void spirv_translate(struct spirv_reader *reader);

/* Any whose result depends on its operands alone, but for OpExtInst. */
bool spirv_compute(struct spirv_reader *reader);

#endif
