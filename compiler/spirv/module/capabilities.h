/* The capabilities that a module declares. One that we lack refuses nothing by itself, since it may serve another
 * entry point: the reading fails where the kernel uses it, and the message then names it. */
#ifndef COMPILER_SPIRV_MODULE_CAPABILITIES_H
#define COMPILER_SPIRV_MODULE_CAPABILITIES_H

#include "compiler/spirv/core/context.h"

/* Records the OpCapability in hand. */
void spirv_read_capability(struct spirv_reader *reader);

/* Adds what the module declares and we lack to an error of the kind ERROR_UNSUPPORTED. */
void spirv_explain_refusal(struct spirv_reader *reader);

/* Adds those that Mesa's driver lacks on this GPU, each after " and " unless it is the text's start. It refuses a
 * module for declaring one, used or not. */
void spirv_list_capabilities_beyond_v3dv(const struct spirv_reader *reader, struct text *needs);

#endif
