/* The capabilities that a module declares. One that we lack refuses nothing by itself, since it may serve another
 * entry point: the reading fails where the kernel uses it, and the message then names it. */
#ifndef COMPILER_SPIRV_MODULE_CAPABILITIES_H
#define COMPILER_SPIRV_MODULE_CAPABILITIES_H

#include "compiler/spirv/core/context.h"

/* Records the OpCapability in hand. */
void spirv_read_capability(struct spirv_reader *reader);

/* Adds what the module declares and we lack to an error of the kind ERROR_UNSUPPORTED. */
void spirv_explain_refusal(struct spirv_reader *reader);

#endif
