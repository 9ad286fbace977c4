/* The decorations of each id, and of the members of structures. */
#ifndef COMPILER_SPIRV_CORE_DECORATIONS_H
#define COMPILER_SPIRV_CORE_DECORATIONS_H

#include "compiler/spirv/core/context.h"

#define NO_MEMBER UINT32_MAX

/* Records the OpDecorate, OpMemberDecorate, OpGroupDecorate or OpGroupMemberDecorate in hand. */
void spirv_read_decoration(struct spirv_reader *reader);

/* Whether the id itself has the decoration; if so `value`, which may be NULL, gets its first operand. */
bool spirv_decorated(struct spirv_reader *reader, uint32_t id, SpvDecoration kind, uint32_t *value);

#endif
